"""A scoring run in words and tables, whether of transcriptions or of translations."""

from collatio.reports import tables, translation_tables
from collatio.reports.tables import Table
from collatio.scoring import Scores
from collatio.scoring.translations import TranslationScores


def of(scores: Scores | TranslationScores) -> tuple[str, list[Table], list[Table]]:
    """The summary, the leaderboards and the details."""
    if isinstance(scores, Scores):
        return tables.summary(scores), list(tables.leaderboards(scores)), list(tables.details(scores))
    kind = translation_tables
    return kind.summary(scores), list(kind.leaderboards(scores)), list(kind.details(scores))
