"""The built-in reader as an engine: `builtin`, or `builtin:FOLDER` for other weights."""

import re
from functools import cache

from collatio.engines.protocol import Options
from collatio.errors import UsageError
from collatio.page import Reading
from collatio.reader.models import Models, session
from collatio.reader.scripts import SCRIPTS, Script
from collatio.sources import Scan
from collatio.text.language_codes import language
from collatio.text.paths import path_of

_REVISION = 4  # raise when a change to the reader's code alters its readings
_FIRST_RELEASE = "builtin 1 434bea6c75700bc0 "


class Builtin:
    ink_check = False  # it is the witness

    def __init__(self, argument: str, options: Options) -> None:
        self._scripts = tuple(dict.fromkeys(map(_script, options.languages))) or SCRIPTS
        self._models = Models(path_of(argument).resolve()) if argument else Models()
        if argument:
            for model in self._models.folder.glob("*.onnx"):
                session(model)  # a bad model should stop the run, not fail every page
        self._lines = options.lines
        scripts = sorted(script.name for script in self._scripts)
        codes = {language(code).to_alpha3() for code in options.languages}
        self._language = codes.pop() if len(codes) == 1 else None
        release = _release(self._models) if argument else _shipped()
        self._settings = f"{release}{scripts} {options.lines} spelling={self._language}"
        self.about = f"weights {release.split()[-1][:8]}, for {'/'.join(scripts).title()} script"

    def settings(self, scan: Scan) -> str:
        return self._settings

    def read(self, scan: Scan) -> Reading:
        from collatio.reader.forced import pack
        from collatio.reader.reading import Reader

        reader = Reader(self._models, self._scripts, self._language)
        reading = reader.line(scan.load()) if self._lines else reader.page(scan.load())
        pack(reading)
        return reading


def lasting(settings: str) -> str:
    """Settings that name the shipped reader, put so that they stay the same from release to release."""
    return re.sub(r" spelling=\w+", "", settings.replace(_shipped(), _FIRST_RELEASE))


def _release(models: Models) -> str:
    return f"builtin {_REVISION} {models.fingerprint()} "


@cache
def _shipped() -> str:
    return _release(Models())


def _script(code: str) -> Script:
    written_in = language(code).maximize().script or "Latn"
    for script in SCRIPTS:
        if script.code[:3] == written_in[:3]:  # Latf is Fraktur and Aran is Nastaliq
            return script
    raise UsageError(
        f"--lang {code}: the built-in reader knows only the Latin and Arabic scripts. "
        f"Use --engine tesseract --lang {code}"
    )
