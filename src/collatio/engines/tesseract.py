"""Tesseract as an engine: `tesseract[:MODE][,FILE.traineddata]`."""

import csv
import hashlib
import io
import itertools
import os
import shutil
import subprocess
import sys

from collatio.engines.protocol import Options
from collatio.engines.scaling import in_source
from collatio.errors import EngineError, UsageError
from collatio.imaging import Picture
from collatio.page import Box, Line, Reading, Region, Word, bounds, corners, join_lines
from collatio.sources import Scan
from collatio.text.language_codes import language
from collatio.text.paths import path_of

_MODES = {"page": "3", "block": "6", "line": "7"}
_TIME_LIMIT = 900  # seconds for one page
_PACKS = {"zho": "chi_sim", "nob": "nor", "arb": "ara"}  # where a pack is not named by its ISO code
_WINDOWS_HOME = r"C:\Program Files\Tesseract-OCR"  # its installer leaves PATH alone
_INSTALL = {"darwin": "brew install tesseract", "win32": "winget install UB-Mannheim.TesseractOCR"}


class Tesseract:
    @staticmethod
    def lacks() -> str | None:
        install = _INSTALL.get(sys.platform, "sudo apt install tesseract-ocr")
        return None if _program() else f"Tesseract is not installed. Install it with: {install}"

    def __init__(self, argument: str, options: Options) -> None:
        if not (program := _program()):
            raise UsageError(self.lacks())
        self._program = program
        mode, _, model = argument.partition(",")
        if mode not in _MODES:
            mode, model = "line" if options.lines else "page", argument
        packs, content = _own_model(model) if model else (self._packs(options.languages), "")
        self._arguments = [*packs, "--psm", _MODES[mode], "-c", "tessedit_create_tsv=1"]
        version = self._run(["--version"]).partition("\n")[0]
        self._settings = f"{version} {mode} {content or packs}"
        self.about = f"{version}, {mode} mode, {'a model of its own' if model else packs[-1]}"

    def settings(self, scan: Scan) -> str:
        return self._settings

    def read(self, scan: Scan) -> Reading:
        picture = scan.load()
        height, width = picture.pixels.shape
        image = f"P5 {width} {height} 255\n".encode() + picture.pixels.tobytes()
        try:
            return _reading(self._run(["stdin", "stdout", *self._arguments], image), picture)
        except EngineError as error:
            raise EngineError(f"{scan.source.location}: {error}") from error

    def _packs(self, codes: tuple[str, ...]) -> list[str]:
        installed = self._run(["--list-langs"]).split("\n", 1)[-1].split()
        packs = []
        for code in codes or ("eng",):
            # Tesseract's own names, such as frk and chi_tra, pass as they are.
            pack = code if code in installed or "_" in code else language(code).to_alpha3()
            packs.append(pack := _PACKS.get(pack, pack))
            if pack not in installed:
                raise UsageError(f"Tesseract has no language pack {pack!r}. {_install_pack(pack)}")
        return ["-l", "+".join(packs)]

    def _run(self, arguments: list[str], image: bytes = b"") -> str:
        # Tesseract's own threads cost far more processor time than they save.
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        try:
            done = subprocess.run(
                [self._program, *arguments],
                input=image,
                capture_output=True,
                env=environment,
                timeout=_TIME_LIMIT,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise EngineError(f"Tesseract did not finish ({error})") from error
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())[-300:]
            raise EngineError(f"Tesseract failed with status {done.returncode}: {cause}")
        return done.stdout.decode(errors="replace")


def _program() -> str | None:
    return shutil.which("tesseract") or shutil.which("tesseract", path=_WINDOWS_HOME)


def _own_model(name: str) -> tuple[list[str], str]:
    path = path_of(name).resolve()
    if path.suffix != ".traineddata":
        raise UsageError(f"tesseract:{name}: expected {', '.join(_MODES)} or a .traineddata file")
    if not path.is_file():
        raise UsageError(f"{path}: no such file")
    content = hashlib.sha256(path.read_bytes()).hexdigest()
    return ["--tessdata-dir", str(path.parent), "-l", path.stem], content


def _install_pack(pack: str) -> str:
    if sys.platform == "win32":
        return f"Put {pack}.traineddata from github.com/tesseract-ocr/tessdata_fast in its tessdata folder."
    if sys.platform == "darwin":
        return "Install it with: brew install tesseract-lang"
    return f"Install it with: sudo apt install tesseract-ocr-{pack.replace('_', '-')}"


def _reading(tsv: str, picture: Picture) -> Reading:
    def box(row: dict[str, str]) -> Box:
        x, y, width, height = (int(row[name]) for name in ("left", "top", "width", "height"))
        return bounds(in_source([(x, y), (x + width, y + height)], picture))

    table = csv.DictReader(io.StringIO(tsv), delimiter="\t", quoting=csv.QUOTE_NONE)
    rows = [row for row in table if (row["text"] or "").strip()]
    lines, regions = list[Line](), list[Region]()
    for _, block in itertools.groupby(rows, lambda row: row["block_num"]):
        outline = []
        for _, group in itertools.groupby(block, lambda row: (row["par_num"], row["line_num"])):
            found = [(row["text"].strip(), box(row), max(0, float(row["conf"])) / 100) for row in group]
            line = Line(
                text=" ".join(text for text, _, _ in found),
                polygon=corners(bounds([point for _, place, _ in found for point in corners(place)])),
                confidence=round(sum(sure for _, _, sure in found) / len(found), 3),
                words=[Word(text=text, box=place, confidence=round(sure, 3)) for text, place, sure in found],
                region=len(regions),
            )
            lines.append(line)
            outline += line.polygon
        regions.append(Region(polygon=corners(bounds(outline))))
    return Reading(text=join_lines(lines), lines=lines, regions=regions, size=picture.size)
