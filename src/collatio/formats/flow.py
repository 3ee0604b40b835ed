"""Running text from a tree of elements, as HTML, TEI and Word files hold it."""

import re
from collections.abc import Callable, Iterator

from collatio.formats.xml import Element

# What an element puts before and after its content, or None to leave it out.
Wrap = tuple[str, str] | None

JOIN = "\0"  # no white space here, whatever the source has
PAGE = "\f"
INLINE: Wrap = ("", "")
LINE: Wrap = ("\v", "\v")  # neighbouring ones make a single line break
BREAK: Wrap = ("\n", "")
PARAGRAPH: Wrap = ("\n\n", "\n\n")
CELL: Wrap = ("", "\t")

_SPACE = re.compile(r"[ \t\r\n\f\v]+")


def pages(root: Element, wrap: Callable[[Element], Wrap]) -> list[str]:
    """The text between page breaks: paragraphs apart by a blank line, table cells by a tab."""
    return [_tidy(page) for page in "".join(_pieces(root, wrap)).split(PAGE)]


def _pieces(element: Element, wrap: Callable[[Element], Wrap]) -> Iterator[str]:
    around = wrap(element)
    if around is None:
        return
    text = element.text or ""
    inside = [text if element.tag == "pre" else _SPACE.sub(" ", text)]
    for child in element:
        if isinstance(child.tag, str):
            inside += _pieces(child, wrap)
        inside.append(_SPACE.sub(" ", child.tail or ""))
    yield around[0]
    yield from [_SPACE.sub(" ", "".join(inside))] if around == CELL else inside
    yield around[1]


def _tidy(text: str) -> str:
    text = re.sub(" +", " ", text)
    text = re.sub(f" ?{JOIN} ?", "", text)
    text = re.sub(" ?([\t\n\v]) ?", r"\1", text)
    text = re.sub("\t?([\n\v]+)", lambda run: "\n\n" if run[1].count("\n") > 1 else "\n", text)
    return text.strip()
