"""Markdown, also as olmOCR and Chandra write it."""

import re
from collections.abc import Iterable, Iterator

from collatio.formats.leaf import Leaf
from collatio.page import Reading
from collatio.text.markup import strip_markup

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?:[a-z_]+:.*\n(?:[ -] .*\n)*)+---[ \t]*$", re.MULTILINE)
_PAGE_RULE = re.compile(r"^\d+-{48}$", re.MULTILINE)  # Chandra's --paginate_output
# In a plain text these may be the page's own dashes; in Markdown they are not.
_BULLET_OR_QUOTE = re.compile(r"^[ \t]*(?:> ?)+|^[ \t]*[-*+] +(?![-*+] )", re.MULTILINE)
_BARE_TABLE = re.compile(r"^[^|\n]+\|.*\n *:?-+:? *\|[ |:-]+\n(?:[^|\n]*\|.*\n?)*", re.MULTILINE)
_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")


def read_pages(text: str) -> list[Reading]:
    return [Reading(text=plain(page)) for page in _PAGE_RULE.split(_FRONT_MATTER.sub("", text))]


def plain(text: str) -> str:
    text = _BARE_TABLE.sub(lambda table: "".join(f"|{row}|\n" for row in table[0].splitlines()), text)
    return re.sub(r"\n{3,}", "\n\n", strip_markup(_BULLET_OR_QUOTE.sub("", text))).strip()


def write(leaves: Iterable[Leaf], headed: bool) -> bytes:
    """`headed` puts the document's title first, and each page's label before it."""
    parts: list[str] = []
    for leaf in leaves:
        if headed:
            parts += [f"# {_escaped(leaf.title)}"] * (not parts) + [f"## {_escaped(leaf.heading)}"]
        parts += [f"*{leaf.gap}*"] if leaf.gap else _paragraphs(leaf)
    return "".join(f"{part}\n\n" for part in parts).removesuffix("\n").encode()


def _paragraphs(leaf: Leaf) -> Iterator[str]:
    for block in leaf.blocks:
        if block.cells:
            rows = [[_escaped(cell) for cell in row] for row in block.table]
            rows.insert(1, ["---"] * len(rows[0]))
            yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
        else:  # two spaces keep a line's end
            yield "  \n".join(_escaped(placed.line.text) for placed in block.lines)


def _escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))
