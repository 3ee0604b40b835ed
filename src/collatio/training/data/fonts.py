"""The fonts that lines and pages are rendered in."""

import shutil
import subprocess
import tarfile
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont

from collatio.errors import UsageError

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_STYLES = ("latin-400-normal.woff", "latin-400-italic.woff", "latin-700-normal.woff")


@dataclass(frozen=True)
class Font:
    path: Path
    characters: frozenset[str]

    def at(self, x_height: float) -> ImageFont.FreeTypeFont:
        """Sized by its small letters, since the nominal sizes of script fonts differ threefold."""
        top = -_load(self.path, 100).getbbox("anemo", anchor="ls")[1]
        return _load(self.path, round(100 * x_height / top))


@cache
def _load(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


def fonts(style: str, folder: Path) -> list[Font]:
    """The "print" or "hand" fonts, downloaded into `folder` where need be."""
    paths = [path for name in _TABLE["fontsource"][style] for path in _fontsource(name, folder)]
    if style == "print":
        # These are the nearest to 19th-century book and newspaper type, so they count twice.
        paths += 2 * [path for package in _TABLE["debian"] for path in _debian(package)]
    return [Font(path, frozenset(map(chr, TTFont(path).getBestCmap()))) for path in paths]


def _fontsource(name: str, folder: Path) -> list[Path]:
    home = folder / name
    if not home.exists():
        npm = shutil.which("npm")
        if npm is None:
            raise UsageError("The fonts come from npm. Install Node.js.")
        folder.mkdir(parents=True, exist_ok=True)
        command = [npm, "pack", "--silent", f"@fontsource/{name}"]
        packed = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
        with tarfile.open(folder / packed.stdout.strip()) as archive:
            archive.extractall(home, [m for m in archive if m.name.endswith(_STYLES)], filter="data")
    return sorted(home.rglob("*.woff"))


def _debian(package: str) -> list[Path]:
    paths = [path for glob in _TABLE["debian"][package] for path in Path("/usr/share/fonts").rglob(glob)]
    if not paths:
        raise UsageError(f"Fonts are missing. Run: apt-get install {' '.join(_TABLE['debian'])}")
    return sorted(paths)
