"""Writing IIIF Presentation 3: each line as an annotation on its canvas."""

import json
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from collatio.formats.leaf import Leaf
from collatio.page import Box, bounds

_CONTEXT = {"@context": "http://iiif.io/api/presentation/3/context.json"}


def write_page(leaf: Leaf, address: str) -> bytes:
    """An annotation page. `address` is where the file will be."""
    return _serialised(_annotations(leaf, address, _canvas_id(leaf, address)))


def write_manifest(leaves: Iterable[Leaf], address: str) -> bytes:
    """A manifest with the annotations inside it. A leaf's image may be given relative to `address`."""
    manifest: dict[str, Any] = {"id": address, "type": "Manifest", "items": []}
    for number, leaf in enumerate(leaves, 1):
        home = f"{address}/{number}"
        canvas, (width, height) = _canvas_id(leaf, home), _canvas_size(leaf)
        image = leaf.image if "://" in leaf.image else f"{address.rpartition('/')[0]}/{quote(leaf.image)}"
        body = {"id": image, "type": "Image"}
        painting = {"id": f"{home}/image", "type": "Annotation", "motivation": "painting", "body": body}
        manifest["items"].append(
            {
                "id": canvas,
                "type": "Canvas",
                "label": {"none": [leaf.heading]},
                "width": width,
                "height": height,
                "items": [
                    {"id": f"{home}/page", "type": "AnnotationPage", "items": [painting | {"target": canvas}]}
                ],
                "annotations": [_annotations(leaf, f"{home}/text", canvas)],
                **({"summary": {"en": [leaf.gap]}} if leaf.gap else {}),
            }
        )
        manifest["label"] = {"none": [leaf.title]}
        if leaf.page.document and leaf.page.document.rights:
            rights = {"label": {"en": ["Rights"]}, "value": {"none": [leaf.page.document.rights]}}
            manifest["requiredStatement"] = rights
        if leaf.lines and number == 1 and leaf.lines[0].line.direction == "rtl":
            manifest["viewingDirection"] = "right-to-left"
    return _serialised(manifest)


def _annotations(leaf: Leaf, address: str, canvas: str) -> dict[str, Any]:
    items = [
        {
            "id": f"{address}/line{number}",
            "type": "Annotation",
            "motivation": "supplementing",
            "body": {
                "type": "TextualBody",
                "format": "text/plain",
                "value": line.text,
                "textDirection": line.direction,
            },
            "target": canvas
            if start in leaf.guessed
            else f"{canvas}#xywh={_on_canvas(leaf, bounds(line.polygon))}",
        }
        for number, (line, start, _, _) in enumerate(leaf.lines, 1)
    ]
    return {"id": address, "type": "AnnotationPage", "items": items}


def _is_served(leaf: Leaf) -> bool:
    return bool(leaf.page.source and leaf.page.source.image_url)


def _canvas_id(leaf: Leaf, home: str) -> str:
    return leaf.page.source.location if leaf.page.source and _is_served(leaf) else f"{home}/canvas"


def _canvas_size(leaf: Leaf) -> tuple[int, int]:
    if leaf.page.source and leaf.page.source.canvas_size:
        return leaf.page.source.canvas_size
    return (leaf.size[1], leaf.size[0]) if _is_served(leaf) and leaf.page.rotation % 180 else leaf.size


def _on_canvas(leaf: Leaf, box: Box) -> str:
    """A library's canvas has a size of its own, and was not turned upright."""
    left, top, right, bottom = (value / side for value, side in zip(box, leaf.size * 2, strict=True))
    for _ in range(leaf.page.rotation // 90 * _is_served(leaf)):
        left, top, right, bottom = top, 1 - right, bottom, 1 - left
    shares = left, top, right - left, bottom - top
    return ",".join(
        str(round(share * side)) for share, side in zip(shares, _canvas_size(leaf) * 2, strict=True)
    )


def _serialised(resource: dict[str, Any]) -> bytes:
    return json.dumps(_CONTEXT | resource, ensure_ascii=False).encode()
