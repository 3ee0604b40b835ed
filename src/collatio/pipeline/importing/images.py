"""Which image a transcription is of."""

from collections import defaultdict
from pathlib import Path

from collatio.errors import InputError
from collatio.formats.names import page_name
from collatio.page import numbered
from collatio.sources import Scan, find
from collatio.sources.folders import contents_of
from collatio.sources.recorded import origin_of
from collatio.workspace import Workspace


class Images:
    def __init__(self, paths: list[Path], workspace: Workspace) -> None:
        self._workspace, self._cache = workspace, workspace.private / "iiif"
        self._given = _by_stem(find(paths, cache=self._cache, ignore=workspace.private).scans)
        self._folders: dict[Path, dict[str, list[Scan]]] = {}
        self._pages = defaultdict(list)
        for name in workspace.names():
            self._pages[_stem(name)].append(name)

    def of(self, file: Path, stems: list[str]) -> Scan:
        folders = [file.parent, *[file.parent.parent] * (file.parent.name.lower() in ("page", "alto"))]
        keys = [_stem(stem) for stem in stems]
        given = [scan for key in keys for scan in self._given.get(key, [])]
        near = [scan for scan in given if Path(scan.source.location).parent in folders]
        near = near or [
            scan for key in keys for folder in folders for scan in self._beside(folder).get(key, [])
        ]
        if near:  # such as a TIFF and a JPEG of one page
            return near[0]
        found = given or [scan for key in keys for name in self._pages[key] if (scan := self._known(name))]
        # Names repeat from box to box, and then the folders above them must tell.
        path = "/" + str(file.with_name(stems[0]).as_posix()).casefold()
        found = [scan for scan in found if path.endswith("/" + scan.name.casefold())] or found
        if len(found) > 1:
            raise InputError(
                f"{file}: could be of {found[0].source.location} or of {found[1].source.location}"
            )
        if not found:
            raise InputError(
                f"{file}: no image is named {' or '.join(stems)}; give its folder as an input too"
            )
        return found[0]

    def _beside(self, folder: Path) -> dict[str, list[Scan]]:
        if folder not in self._folders:
            images = [
                folder / name for name, kind in contents_of(folder).items() if kind not in (None, "folder")
            ]
            self._folders[folder] = _by_stem(find(images, cache=self._cache).scans)
        return self._folders[folder]

    def _known(self, name: str) -> Scan | None:
        page = self._workspace.page(name)
        if not (page and page.source and page.document):
            return None
        return Scan(
            name=name,
            input_name="",
            suffix="",
            source=page.source,
            document=page.document,
            label=page.label,
            order=page.order,
            stamp=page.stamp or "",
            origin=origin_of(page.source, self._cache),
        )


def _stem(name: str) -> str:
    return page_name(name).rpartition("/")[2].casefold().removesuffix(numbered("", 1))


def _by_stem(scans: list[Scan]) -> dict[str, list[Scan]]:
    found = defaultdict(list)
    for scan in scans:
        found[_stem(scan.name)].append(scan)
    return found
