"""Markdown, also as olmOCR and Chandra write it."""

import re

from collatio.page import Reading
from collatio.text.markup import strip_markup

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?:[a-z_]+:.*\n(?:[ -] .*\n)*)+---[ \t]*$", re.MULTILINE)
_PAGE_RULE = re.compile(r"^\d+-{48}$", re.MULTILINE)  # Chandra's --paginate_output
# In a plain text these may be the page's own dashes; in Markdown they are not.
_BULLET_OR_QUOTE = re.compile(r"^[ \t]*(?:> ?)+|^[ \t]*[-*+] +(?![-*+] )", re.MULTILINE)
_BARE_TABLE = re.compile(r"^[^|\n]+\|.*\n *:?-+:? *\|[ |:-]+\n(?:[^|\n]*\|.*\n?)*", re.MULTILINE)


def read_pages(text: str) -> list[Reading]:
    return [Reading(text=plain(page)) for page in _PAGE_RULE.split(_FRONT_MATTER.sub("", text))]


def plain(text: str) -> str:
    text = _BARE_TABLE.sub(lambda table: "".join(f"|{row}|\n" for row in table[0].splitlines()), text)
    return re.sub(r"\n{3,}", "\n\n", strip_markup(_BULLET_OR_QUOTE.sub("", text))).strip()
