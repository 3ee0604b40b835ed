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
_CUTS = ("400-normal.woff", "400-italic.woff", "700-normal.woff")


@dataclass(frozen=True)
class Font:
    path: Path
    characters: frozenset[str]

    def at(self, height: float, letters: str = "anemo") -> ImageFont.FreeTypeFont:
        """Sized by the height of some letters, since the nominal sizes of script fonts differ threefold."""
        top = -_load(self.path, 100).getbbox(letters, anchor="ls")[1]
        return _load(self.path, round(100 * height / top))


@cache
def _load(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


def fonts(style: str, folder: Path) -> list[Font]:
    """The "print", "hand", "arabic" or "foreign" fonts, downloaded into `folder` where need be."""
    subset, packages = "arabic" if style == "arabic" else "latin", _TABLE[style].get("debian", {})
    paths = [path for name in _TABLE[style]["fontsource"] for path in _fontsource(name, subset, folder)]
    paths += 2 * [path for package in packages for path in _debian(package, packages)]
    return [Font(path, frozenset(map(chr, TTFont(path, fontNumber=0).getBestCmap()))) for path in paths]


def _fontsource(name: str, subset: str, folder: Path) -> list[Path]:
    home = folder / name
    if not home.exists():
        npm = shutil.which("npm")
        if npm is None:
            raise UsageError("The fonts come from npm. Install Node.js.")
        folder.mkdir(parents=True, exist_ok=True)
        command = [npm, "pack", "--silent", f"@fontsource/{name}"]
        packed = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
        with tarfile.open(folder / packed.stdout.strip()) as archive:
            wanted = [m for m in archive if m.name.endswith(tuple(f"{subset}-{cut}" for cut in _CUTS))]
            archive.extractall(home, wanted, filter="data")
    return sorted(home.rglob("*.woff"))


def _debian(package: str, packages: dict[str, list[str]]) -> list[Path]:
    paths = [path for glob in packages[package] for path in Path("/usr/share/fonts").rglob(glob)]
    if not paths:
        raise UsageError(f"Fonts are missing. Run: apt-get install {' '.join(packages)}")
    return sorted(paths)
