"""The languages that are translated from and into."""

from langcodes import Language, find, tag_is_valid

from collatio.errors import UsageError


def code_of(given: str, option: str) -> str:
    """The shortest code for a code or a name: "de" for deu, ger and German."""
    try:
        found = Language.get(given) if tag_is_valid(given) else find(given)
    except LookupError:
        found = None
    if not (found and found.language):
        raise UsageError(
            f"{option} {given}: not a language's ISO 639 code or name, such as en, ara or French"
        )
    return found.to_tag()


def name_of(code: str | None) -> str:
    return Language.get(code).display_name() if code else "its original language"
