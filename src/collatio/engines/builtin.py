"""The built-in reader as an engine: `builtin`, or `builtin:FOLDER` for other weights."""

from pathlib import Path

from collatio.engines.languages import language
from collatio.engines.protocol import Options
from collatio.errors import UsageError
from collatio.page import Reading
from collatio.reader.models import fingerprint, model_files, session
from collatio.sources import Scan

_REVISION = 1  # raise when a change to the reader's code alters its readings


class Builtin:
    def __init__(self, argument: str, options: Options) -> None:
        for code in options.languages:
            if not (language(code).maximize().script or "Latn").startswith("Lat"):
                raise UsageError(
                    f"--lang {code}: the built-in reader knows only the Latin script. "
                    f"Use --engine tesseract --lang {code}"
                )
        self._models = model_files(Path(argument).expanduser().resolve() if argument else None)
        if argument:
            for model in self._models:
                session(model)  # a bad model should stop the run, not fail every page
        self._lines = options.lines
        self._settings = f"builtin {_REVISION} {fingerprint(self._models)} {options.lines}"

    def settings(self, scan: Scan) -> str:
        return self._settings

    def read(self, scan: Scan) -> Reading:
        from collatio.reader.reading import read_line, read_page

        layout, line = self._models
        return read_line(scan.load(), line) if self._lines else read_page(scan.load(), layout, line)
