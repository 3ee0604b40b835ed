"""Turn scans of historical documents into text.

>>> run = collatio.transcribe("scans", "out")  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collatio.errors import CollatioError
    from collatio.page import Page
    from collatio.pipeline.evaluation import score
    from collatio.pipeline.transcription import Run, transcribe
    from collatio.workspace import Summary, Workspace, status

__all__ = ["CollatioError", "Page", "Run", "Summary", "Workspace", "score", "status", "transcribe"]

# Imported on first use, so that `collatio --help` is instant.
_HOMES = {
    "CollatioError": "errors",
    "Page": "page",
    "Run": "pipeline.transcription",
    "Summary": "workspace",
    "Workspace": "workspace",
    "score": "pipeline.evaluation",
    "status": "workspace",
    "transcribe": "pipeline.transcription",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'collatio' has no attribute {name!r}")
        return getattr(import_module(f"collatio.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
