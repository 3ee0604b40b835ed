"""Asking an image service for its best size, and keeping the answer."""

import hashlib
import json
import math
import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from collatio.errors import InputError, WorkspaceError
from collatio.imaging import Picture, decode, is_image
from collatio.sources import files
from collatio.sources.folders import head
from collatio.sources.iiif import web
from collatio.sources.iiif.values import Json, objects, positive, size_of

MAX_IMAGE_BYTES = 10**9
MAX_INFO_BYTES = 10**7
MAX_AREA = 100_000_000  # no larger image is asked of a service that can scale
OTHER_IMAGE_STARTS = (b"GIF8", b"BM")


@dataclass(frozen=True, slots=True)
class RemoteImage:
    cache: Path
    url: str  # as the manifest gives it, which is often a small copy
    service: str = ""
    version: int = 2  # of the Image API

    @property
    def address(self) -> str:
        """The full image's address, as far as the manifest alone tells."""
        return self._sized(self.version, _whole(self.version)) if self.service else self.url

    def digest(self) -> str:
        return files.digest(self.file())

    def load(self, grey: bool, max_pixels: int) -> Picture:
        file = self.file()
        try:
            return decode(file, self.address, grey=grey, max_pixels=max_pixels)
        except InputError:
            with suppress(OSError):
                file.unlink()  # so that the next run asks again
            raise

    def file(self) -> Path:
        """Its copy in the cache, which is downloaded if need be."""
        file = self.cache / hashlib.sha256(self.address.encode()).hexdigest()[:32]
        part = file.with_suffix(f".{uuid.uuid4().hex[:8]}.part")
        try:
            if not file.exists():
                self.cache.mkdir(parents=True, exist_ok=True)
                self._download(part)
                part.replace(file)
        except OSError as error:
            if not file.exists():  # on Windows, a second run may hold its own copy open
                raise WorkspaceError(f"{self.cache}: cannot be written: {error.strerror}") from error
        finally:
            with suppress(OSError):
                part.unlink()
        return file

    def _download(self, file: Path) -> None:
        refusals = []
        for url in self._candidates():
            try:
                with file.open("wb") as stream:
                    web.download(url, stream, MAX_IMAGE_BYTES, self.cache)
            except web.NotOffered as error:
                refusals.append(error)
                continue
            start = head(file)
            if not (is_image(start) or start.startswith(OTHER_IMAGE_STARTS)):
                raise InputError(f"{url}: the server sent no image; it may have sent a login page instead")
            return
        raise InputError(str(refusals[0]))

    def _candidates(self) -> Iterator[str]:
        urls = []
        if self.service:
            info = self._info()
            version = api_version(info) or self.version
            urls = [self._sized(version, size) for size in sizes_to_ask(info, version)]
        yield from filter(None, dict.fromkeys([*urls, self.url]))

    def _info(self) -> Json:
        try:
            info = json.loads(web.read(f"{self.service}/info.json", MAX_INFO_BYTES, self.cache))
        except (web.NotOffered, web.Forbidden, ValueError, RecursionError):
            return {}  # static hosts often serve the image without it
        return info if isinstance(info, dict) else {}

    def _sized(self, version: int, size: str) -> str:
        return f"{self.service}/full/{size}/0/{'native' if version == 1 else 'default'}.jpg"


def api_version(service: Json) -> int | None:
    """The Image API version of a service or its info.json; None for any other kind of service."""
    signs = " ".join(str(service.get(key, "")) for key in ("type", "@type", "@context", "profile"))
    if found := re.search(r"(?:ImageService|api/image/|image-api/)([123])", signs):
        return int(found[1])
    if "image-api" in signs:
        return 1
    if "level" in signs:
        return 3 if "id" in service else 2
    return None


def sizes_to_ask(info: Json, version: int) -> list[str]:
    """Values for the request's size, best first, within the limits that `info` states."""
    full = size_of(info)
    if full is None:
        return [_whole(version)]
    width, height = full
    # Version 3 states its limits at the top, version 2 inside the profile.
    limits = {key: value for part in [*objects(info.get("profile")), info] for key, value in part.items()}
    max_width = positive(limits.get("maxWidth"))
    max_height = positive(limits.get("maxHeight")) or max_width
    max_area = positive(limits.get("maxArea")) or width * height
    allowed = min(
        width,
        max_width or width,
        (max_height or height) * width // height,
        _width_for_area(full, max_area),
    )
    wanted = max(1, min(allowed, _width_for_area(full, MAX_AREA)))
    offered = [size for size in map(size_of, objects(info.get("sizes"))) if size and size[0] <= allowed + 1]
    can_scale = "level0" not in str(info.get("profile"))

    def spell(size: tuple[int, int]) -> str:
        return f"{size[0]},{size[1]}" if version == 3 else f"{size[0]},"

    sizes = []
    # In version 3 the server itself keeps `max` within its limits; in version 2 `full` is an error.
    if (wanted == allowed or not can_scale) and (version == 3 or allowed == width):
        sizes.append(_whole(version))
    if can_scale:
        sizes.append(spell((wanted, max(1, wanted * height // width))))
    if offered:
        sizes.append(spell(max(offered)))
    return list(dict.fromkeys(sizes)) or [_whole(version)]


def _whole(version: int) -> str:
    return "max" if version == 3 else "full"


def _width_for_area(size: tuple[int, int], area: int) -> int:
    """The greatest width within `area`, even if the server rounds the height up."""
    width, height = size
    fit = math.isqrt(area * width // height)
    return fit if fit * -(-fit * height // width) <= area else (area // -(-fit * height // width))
