"""A manifest to one Scan for each canvas."""

import json
import math
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from collatio.errors import InputError
from collatio.page import Document, Source, numbered
from collatio.sources import files
from collatio.sources.iiif import web
from collatio.sources.iiif.images import RemoteImage, api_version
from collatio.sources.iiif.values import (
    Json,
    by_language,
    identifier,
    listed,
    objects,
    size_of,
    text,
    type_of,
    web_address,
)
from collatio.sources.scan import Scan, Unreadable

MAX_BYTES = 200 * 10**6
SHELFMARK = re.compile(
    r"shelf ?(mark|locator|number)s?|class ?mark|call ?(number|no)|signatura?|segnatura|cote|reference code"
)
RIGHTS = re.compile(r"rights( statement)?|licen[cs]e|terms of use|droits|lizenz")
GENERIC_SEGMENT = re.compile(r"manifests?|iiif|presentation|info|index|json|v[23]|[23](\.\d)?", re.IGNORECASE)


class NotAManifest(InputError):
    """Sound JSON that holds something else."""


def manifest_scans(address: str | Path, cache: Path) -> list[Scan]:
    """`address` is a URL if it is a string."""
    location = files.printable(address)
    manifest = _parse(_read(address), location)
    canvases = _canvases(manifest, location)
    if isinstance(address, Path):
        stem, input_name = files.printable(address.stem), files.printable(address.parent.name)
    else:
        stem, input_name = _stem(location), urlsplit(location).hostname or ""
    document = Document(
        location=location,
        title=text(manifest.get("label")) or stem,
        shelfmark=_metadata(manifest, SHELFMARK),
        rights=_rights(manifest),
    )
    scans = []
    for number, canvas in enumerate(canvases, 1):
        image = _image(canvas, cache)
        label = text(canvas.get("label"))
        missing = Unreadable(f"{location}, page {number}: the canvas has no image with an http(s) address")
        source = Source(
            location=identifier(canvas) or f"{location}#{number}",
            frame=number,
            image_url=image.address if image else None,
            canvas_size=size_of(canvas),
        )
        scans.append(
            Scan(
                name=numbered(stem, number),
                input_name=input_name,
                suffix="",
                source=source,
                document=document,
                label="" if label == "-" else label,
                order=number,
                stamp=source.image_url or "",
                origin=image or missing,
            )
        )
    return scans


def _read(address: str | Path) -> bytes:
    if isinstance(address, str):
        return web.read(address, MAX_BYTES, cache=None)
    try:
        if address.stat().st_size > MAX_BYTES:
            raise NotAManifest(
                f"{files.printable(address)}: over {MAX_BYTES // 10**6} MB, too large a manifest"
            )
        return address.read_bytes()
    except OSError as error:
        raise files.unreadable(address, error) from error


def _parse(data: bytes, location: str) -> Any:
    try:
        return json.loads(data)
    except UnicodeDecodeError as error:
        raise InputError(f"{location}: not a IIIF manifest, which is JSON in UTF-8 ({error})") from error
    except (ValueError, RecursionError) as error:
        if data.lstrip().startswith(b"<"):
            cause = "a web page, not a IIIF manifest; look on it for a link named IIIF or Manifest"
        else:
            cause = f"not a IIIF manifest: its JSON is invalid ({error})"
        raise InputError(f"{location}: {cause}") from error


def _canvases(manifest: Any, location: str) -> list[Json]:
    kind = type_of(manifest) if isinstance(manifest, dict) else ""
    if kind == "collection":
        members = objects(manifest.get("items") or manifest.get("manifests") or manifest.get("members"))
        example = f", such as {identifier(members[0])}" if members else ""
        raise InputError(f"{location}: a IIIF collection; give the manifests in it{example}")
    if kind != "manifest":
        raise NotAManifest(f"{location}: not a IIIF manifest: its type is not Manifest")
    # Further sequences are other orders of the same pages.
    sequences = objects(manifest.get("sequences"))
    canvases = listed(sequences[0].get("canvases") if sequences else manifest.get("items"))
    if not canvases:
        raise InputError(f"{location}: the manifest has no pages")
    return [canvas if isinstance(canvas, dict) else {} for canvas in canvases]


def _stem(url: str) -> str:
    """The last part of the address that is particular to this manifest: 123 in /iiif/123/manifest.json."""
    parts = urlsplit(url)
    segments = [re.sub(r"\.json(ld)?$", "", unquote(part)) for part in parts.path.split("/") if part]
    names = [
        part for part in [*segments, unquote(parts.query)] if part and not GENERIC_SEGMENT.fullmatch(part)
    ]
    # A query is often a key or a version, so it names the manifest only if the path does not.
    if len(names) > 1 and parts.query:
        names.pop()
    return re.sub(r"[/\\]", "-", names[-1])[:80] if names else "manifest"


def _metadata(manifest: Json, wanted: re.Pattern[str]) -> str:
    for entry in objects(manifest.get("metadata")):
        labels = [label for labels in by_language(entry.get("label")).values() for label in labels]
        if any(wanted.fullmatch(label.lower().rstrip(".: ")) for label in labels):
            return text(entry.get("value"))
    return ""


def _rights(manifest: Json) -> str:
    """The licence, and the credit that IIIF obliges whoever shows the pages to show too."""
    licence = text(manifest.get("rights") or manifest.get("license")) or _metadata(manifest, RIGHTS)
    credits = [statement.get("value") for statement in objects(manifest.get("requiredStatement"))]
    parts = [licence, *map(text, credits), text(manifest.get("attribution"))]
    return "; ".join(dict.fromkeys(filter(None, parts)))


def _image(canvas: Json, cache: Path) -> RemoteImage | None:
    """The canvas's largest image, or the first among equals."""
    annotations = objects(canvas.get("images")) + [
        annotation for page in objects(canvas.get("items")) for annotation in objects(page.get("items"))
    ]
    bodies = [
        _default(body)
        for annotation in annotations
        if "painting" in str(annotation.get("motivation", "painting"))
        for body in listed(annotation.get("body") or annotation.get("resource"))
    ]
    for body in sorted(bodies, key=lambda body: -math.prod(size_of(body) or (0,))):
        if type_of(body) in ("sound", "video", "text", "textualbody", "model"):
            continue
        for service in objects(body.get("service")):
            if web_address(service) and (version := api_version(service)):
                base = web_address(service).removesuffix("/info.json").rstrip("/")
                return RemoteImage(cache, web_address(body), base, version)
        if web_address(body):
            return RemoteImage(cache, web_address(body))
    return None


def _default(body: Any) -> Json:
    """The image itself: the first of a Choice, or the source of a SpecificResource."""
    while isinstance(body, dict) and type_of(body) in ("choice", "specificresource"):
        keys = ("default", "items", "item", "source", "full")
        body = next((inner for key in keys for inner in listed(body.get(key)) if inner != "rdf:nil"), None)
    return body if isinstance(body, dict) else {"id": body}
