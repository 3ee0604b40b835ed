"""What the XML formats share."""

import re
from collections.abc import Iterable
from typing import Any

from lxml import etree

from collatio.errors import InputError
from collatio.page import Point

Element = etree._Element

XML = "{http://www.w3.org/XML/1998/namespace}"

_XSI = "http://www.w3.org/2001/XMLSchema-instance"
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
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


def writable(text: str) -> str:
    """XML cannot hold control characters. The length stays, and so do all offsets."""
    return _CONTROLS.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def new_root(name: str, namespace: str, schema: str | None = None) -> Element:
    """In a default namespace: some viewers refuse tags with a prefix."""
    prefixes: dict[Any, str] = {None: namespace, "xsi": _XSI} if schema else {None: namespace}
    located = {f"{{{_XSI}}}schemaLocation": f"{namespace} {schema}"} if schema else {}
    return etree.Element(f"{{{namespace}}}{name}", located, prefixes)


def add(parent: Element, name: str, text: str | None = None, /, **attributes: object) -> Element:
    """A child in its parent's namespace. An attribute that is None is left out, and `xml_id` is xml:id."""
    given = {
        key.replace("xml_", XML).rstrip("_"): writable(str(value))
        for key, value in attributes.items()
        if value is not None
    }
    child = etree.SubElement(parent, parent.tag[: parent.tag.rfind("}") + 1] + name, given)
    child.text = text and writable(text)
    return child


def written(points: Iterable[Point], between: str = ",") -> str:
    return " ".join(f"{x}{between}{y}" for x, y in points)


def serialised(root: Element, doctype: str = "") -> bytes:
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}'.rstrip()
    return f"{head}\n{etree.tostring(root, encoding='unicode', pretty_print=True)}".encode()
