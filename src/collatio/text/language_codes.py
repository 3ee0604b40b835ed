"""Languages as users name them. `langcodes` is imported late, as most runs name none."""

from typing import TYPE_CHECKING

from collatio.errors import UsageError

if TYPE_CHECKING:
    from langcodes import Language


def language(given: str, option: str = "--lang") -> "Language":
    """Any ISO 639 code or a name: de, deu, ger and German are the same."""
    from langcodes import Language, find, tag_is_valid

    try:
        found = Language.get(given) if tag_is_valid(given) else find(given)
    except LookupError:
        found = None
    if not (found and found.language):
        raise UsageError(
            f"{option} {given}: not a language's ISO 639 code or name, such as lat, ara or French"
        )
    return found


def code_of(given: str, option: str = "--lang") -> str:
    """The shortest code."""
    return language(given, option).to_tag()


def name_of(code: str | None) -> str:
    return language(code).display_name() if code else "its original language"
