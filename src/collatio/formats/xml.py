"""What the XML formats share."""

import re
from collections.abc import Iterable

from lxml import etree

from collatio.errors import InputError
from collatio.page import Point

Element = etree._Element

_NUMBER = re.compile(r"-?\d{1,9}(?:\.\d+)?")


def parse(data: bytes, name: str) -> Element:
    """Entities that the file defines are expanded; no other file or address is ever opened."""
    parser = etree.XMLParser(
        resolve_entities="internal",  # type: ignore[arg-type]
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name}: not well-formed XML ({error.msg})") from error


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def points(value: str | None) -> list[Point]:
    """Read "x,y x,y" or "x y x y". Negative values, which some editors write, become 0."""
    numbers = [max(0, round(float(number))) for number in _NUMBER.findall(value or "")]
    return list(zip(numbers[::2], numbers[1::2], strict=False))


def number(value: str | None) -> float | None:
    found = _NUMBER.search(value or "")
    return float(found[0]) if found else None


def in_order(elements: Iterable[Element], ids: list[str], attribute: str) -> tuple[list[Element], list[str]]:
    """Sort by a reading order. An element takes its own place or its container's; those with none go last."""
    places = {name: place for place, name in enumerate(dict.fromkeys(ids))}

    def place(element: Element) -> int:
        names = (holder.get(attribute, "") for holder in (element, *element.iterancestors()))
        return next((places[name] for name in names if name in places), len(places))

    ordered = sorted(elements, key=place)
    unlisted = sum(place(element) == len(places) for element in ordered) if places else 0
    return ordered, [f"{unlisted} region(s) missing from the reading order were put last"] if unlisted else []
