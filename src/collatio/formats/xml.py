"""What the XML formats share."""

import re

from lxml import etree

from collatio.errors import InputError
from collatio.page import Point

Element = etree._Element

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def parse(data: bytes, name: str) -> Element:
    try:
        return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name}: not well-formed XML ({error})") from error


def points(value: str | None) -> list[Point]:
    """Read "x,y x,y" or "x y x y". Negative values, which some editors write, become 0."""
    numbers = [max(0, round(float(number))) for number in _NUMBER.findall(value or "")]
    return list(zip(numbers[::2], numbers[1::2], strict=False))
