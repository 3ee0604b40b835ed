"""Lenient readers for IIIF's JSON, where any value may be absent, single, a list or of the wrong type."""

from typing import Any

from lxml import etree, html

Json = dict[str, Any]


def listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def objects(value: Any) -> list[Json]:
    return [item for item in listed(value) if isinstance(item, dict)]


def identifier(node: Json) -> str:
    value = node.get("id") or node.get("@id")
    return _encodable(value).strip() if isinstance(value, str) else ""


def web_address(node: Json) -> str:
    """The node's id if it may be fetched. A manifest must not be able to name a local file."""
    address = identifier(node)
    return address if address.lower().startswith(("http://", "https://")) else ""


def type_of(node: Json) -> str:
    """The type without its version 2 prefix, in lower case."""
    types = listed(node.get("type") or node.get("@type"))
    return str(types[0]).rpartition(":")[2].lower() if types else ""


def positive(value: Any) -> int | None:
    try:
        number = int(float(value))
    except (TypeError, ValueError, OverflowError):
        return None
    return number if number > 0 else None


def size_of(node: Json) -> tuple[int, int] | None:
    width, height = positive(node.get("width")), positive(node.get("height"))
    return (width, height) if width and height else None


def by_language(value: Any) -> dict[str, list[str]]:
    """Plain strings by language, from a version 3 language map or version 2's @value lists."""
    found: dict[str, list[str]] = {}
    for item in listed(value):
        if not isinstance(item, dict):
            item = {"none": item}
        elif "@value" in item:
            item = {str(item.get("@language", "none")): item["@value"]}
        elif address := identifier(item):
            item = {"none": address}
        for language, strings in item.items():
            for string in listed(strings):
                if isinstance(string, str | int) and (plain := _plain(str(string))):
                    found.setdefault(language.partition("-")[0].lower(), []).append(plain)
    return found


def text(value: Any) -> str:
    """In English if there is any, else in no language, else in the first."""
    found = by_language(value)
    return "; ".join(found.get("en") or found.get("none") or next(iter(found.values()), []))


def _plain(string: str) -> str:
    string = _encodable(string).strip()
    if string.startswith("<") and string.endswith(">"):  # how the specification marks HTML
        try:
            markup = html.fromstring(string.replace("<br", " <br").replace("</p>", " </p>"))
            string = str(markup.xpath("string()")).strip() or string
        except (etree.LxmlError, ValueError):
            pass
    return " ".join(string.split())


def _encodable(string: str) -> str:
    return string.encode(errors="replace").decode()  # JSON can spell half a surrogate pair
