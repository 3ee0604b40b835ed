"""The language codes that users give."""

from typing import TYPE_CHECKING

from collatio.errors import UsageError

if TYPE_CHECKING:
    from langcodes import Language


def language(code: str) -> "Language":
    """Any ISO 639 code: de, deu and ger are the same."""
    from langcodes import Language, tag_is_valid

    if not tag_is_valid(code):
        raise UsageError(f"--lang {code}: not an ISO 639 language code, such as lat, fr or ara")
    return Language.get(code)
