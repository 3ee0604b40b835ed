"""Checking text that was made elsewhere against the scans."""

import os
from pathlib import Path
from typing import Any

from collatio.engines.registry import AS_IT_IS
from collatio.errors import UsageError
from collatio.formats.folder import entries
from collatio.pipeline.run import Run
from collatio.pipeline.transcription import transcribe
from collatio.settings.values import several
from collatio.text.paths import Several, Where, path_of


def verify(inputs: Several, out: Where, *, text: Where, **options: Any) -> Run:
    """Check the transcriptions in `text` against the pages of `inputs`, into the workspace `out`.

    `text` is a folder, or one file, in any format that Collatio reads; pages are matched by name. No word is
    changed: each gets its place on the page and a verdict, and each page its flags and `expected_cer`.
    `options` are those of `transcribe` that name no engine, such as `lang`, `pages` and `jobs`.
    """
    source, workspace = (path_of(each).resolve() for each in (text, out))
    if not source.exists():
        raise UsageError(f"--text {os.fspath(text)}: no such file or folder")
    if workspace in (source, source.parent if source.is_file() else None):
        raise UsageError(
            f"{os.fspath(out)}: holds the text to be checked; give another folder for the results"
        )
    given = several(inputs)
    if source.is_file() and len(entries(source)) == 1 and (len(given) != 1 or Path(given[0]).is_dir()):
        raise UsageError(f"--text {os.fspath(text)}: holds one page, so give one image, or a folder of texts")
    return transcribe(given, out, engine=f"{AS_IT_IS}:{source}", **options)
