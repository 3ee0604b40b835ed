"""Turn scans of historical documents into text.

>>> run = collatio.transcribe("scans", "out")  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collatio.engines.survey import list_engines
    from collatio.errors import CollatioError
    from collatio.page import Page
    from collatio.pipeline.evaluation import score
    from collatio.pipeline.run import Run
    from collatio.pipeline.teaching import train
    from collatio.pipeline.transcription import transcribe
    from collatio.workspace import Summary, Workspace, status

__all__ = [
    "CollatioError",
    "Page",
    "Run",
    "Summary",
    "Workspace",
    "list_engines",
    "score",
    "status",
    "train",
    "transcribe",
]

# Imported on first use, so that `collatio --help` is instant.
_HOMES = {
    "CollatioError": "errors",
    "Page": "page",
    "Run": "pipeline.run",
    "Summary": "workspace",
    "Workspace": "workspace",
    "list_engines": "engines.survey",
    "score": "pipeline.evaluation",
    "status": "workspace",
    "train": "pipeline.teaching",
    "transcribe": "pipeline.transcription",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'collatio' has no attribute {name!r}")
        return getattr(import_module(f"collatio.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
