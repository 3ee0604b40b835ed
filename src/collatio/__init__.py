"""Turn scans of historical documents into text.

>>> run = collatio.transcribe("scans", "out")  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collatio.cataloguing import catalogue
    from collatio.engines.survey import list_engines
    from collatio.errors import CollatioError
    from collatio.exporting import export
    from collatio.page import Page
    from collatio.pipeline.evaluation import score
    from collatio.pipeline.evaluation.comparing import compare
    from collatio.pipeline.evaluation.correcting import train_corrector
    from collatio.pipeline.evaluation.translations import score_translations
    from collatio.pipeline.importing import import_pages
    from collatio.pipeline.probing import probe
    from collatio.pipeline.run import Run
    from collatio.pipeline.teaching import train
    from collatio.pipeline.transcription import transcribe
    from collatio.pipeline.verification import verify
    from collatio.reviewing import review
    from collatio.searching import search
    from collatio.translation.aligning import align
    from collatio.translation.expansion import expand
    from collatio.translation.translating import translate
    from collatio.workspace import Overview, Summary, Workspace, status

__all__ = [
    "CollatioError",
    "Overview",
    "Page",
    "Run",
    "Summary",
    "Workspace",
    "align",
    "catalogue",
    "compare",
    "expand",
    "export",
    "import_pages",
    "list_engines",
    "probe",
    "review",
    "score",
    "score_translations",
    "search",
    "status",
    "train",
    "train_corrector",
    "transcribe",
    "translate",
    "verify",
]

# Imported on first use, so that `collatio --help` is instant.
_HOMES = {
    "CollatioError": "errors",
    "Overview": "workspace",
    "Page": "page",
    "Run": "pipeline.run",
    "Summary": "workspace",
    "Workspace": "workspace",
    "align": "translation.aligning",
    "catalogue": "cataloguing",
    "compare": "pipeline.evaluation.comparing",
    "expand": "translation.expansion",
    "export": "exporting",
    "import_pages": "pipeline.importing",
    "list_engines": "engines.survey",
    "probe": "pipeline.probing",
    "review": "reviewing",
    "score": "pipeline.evaluation",
    "score_translations": "pipeline.evaluation.translations",
    "search": "searching",
    "status": "workspace",
    "train": "pipeline.teaching",
    "train_corrector": "pipeline.evaluation.correcting",
    "transcribe": "pipeline.transcription",
    "translate": "translation.translating",
    "verify": "pipeline.verification",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'collatio' has no attribute {name!r}")
        return getattr(import_module(f"collatio.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
