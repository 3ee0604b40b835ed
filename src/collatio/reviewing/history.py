"""The earlier states of a page's correction, one file for each."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from collatio.page import Correction, Page
from collatio.workspace import Workspace
from collatio.workspace.disk import Disk
from collatio.workspace.record import text_hash

Kind = Literal["edited", "checked", "restored", "merged", "found"]  # "found": made outside the app

_SITTING = 60  # seconds for which one tab's saves replace each other


class Version(BaseModel):
    format: Literal[1] = 1
    begun: int  # nanoseconds since 1970
    kind: Kind
    tab: str = ""
    correction: Correction
    size: tuple[int, int] | None = None  # with `rotation`, the frame of its lines
    rotation: int = 0

    def continues(self, last: "Version") -> bool:
        """Whether it may replace `last`. A deleted line can always be had back."""
        return (
            (last.kind, self.kind, last.tab) == ("edited", "edited", self.tab)
            and self.begun - last.begun < _SITTING * 10**9
            and len(self.correction.lines) >= len(last.correction.lines)
        )


class History:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self._folder = workspace.private / "history" / text_hash(name)
        self._disk = Disk(workspace.private)

    def versions(self) -> list[Version]:
        """The latest first."""
        return [version for file in self._files() if (version := _read(file))]

    def keep(self, page: Page, kind: Kind, tab: str = "") -> None:
        """Keep the page's correction. Call with the workspace's lock held."""
        last = next(filter(None, map(_read, self._files())), None)
        if not page.correction or (kind == "found" and last and last.correction.text == page.correction.text):
            return
        begun = max(time.time_ns(), last.begun + 1 if last else 0)  # a clock may be coarse, or put back
        version = Version(
            begun=begun,
            kind=kind,
            tab=tab,
            correction=page.correction,
            size=page.size,
            rotation=page.rotation,
        )
        if last and version.continues(last):
            version.begun = last.begun
        self._disk.write(self._folder / f"{version.begun:020d}.json", version.model_dump_json())

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("*.json"), reverse=True)


def _read(file: Path) -> Version | None:
    with suppress(OSError, ValidationError):  # one damaged version must not stop the editing
        return Version.model_validate_json(file.read_bytes())
    return None
