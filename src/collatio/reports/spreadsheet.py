"""Scores as CSV: a row for each system, page and profile, or for each system and segment."""

from dataclasses import asdict
from pathlib import Path

from collatio.reports.output import write
from collatio.scoring import Scores
from collatio.scoring.translations import TranslationScores
from collatio.text.columns import as_csv

Row = dict[str, object]


def write_csv(scores: Scores | TranslationScores, path: Path) -> None:
    rows = _pages(scores) if isinstance(scores, Scores) else _segments(scores)
    headings = list(dict.fromkeys(key for row in rows for key in row))
    write(path, as_csv([headings, *(map(row.get, headings) for row in rows)]).encode())


def _pages(scores: Scores) -> list[Row]:
    rows: list[Row] = []
    for system in scores.systems:
        for gold, page in zip(scores.study.gold, system.pages, strict=True):
            measures = page.measures.model_dump() if page.measures else {}
            extra = {
                f"{name}_{key}": value
                for name, tally in measures.items()
                for key, value in (tally or {}).items()
            }
            for profile, errors in page.profiles.items():
                names = {"system": system.name, "page": page.id, "group": gold.group, "profile": profile}
                rows.append(
                    names
                    | {"cer": errors.cer, "wer": errors.wer, **errors.model_dump(), "label": page.label}
                    | {f"reading_{key}": value for key, value in asdict(page.signals).items()}
                    | {"seconds": page.seconds, "cost": page.cost}
                    | (extra if profile == scores.profile else {})
                )
    return rows


def _segments(scores: TranslationScores) -> list[Row]:
    return [
        {"system": system.name, "segment": segment.id, "answered": segment.answered, **segment.scores}
        | {"faults": " ".join(segment.faults), "ocr_cer": segment.ocr_cer, "overlap": segment.overlap}
        | {"translation": "" if source.gold.private else answer.text}
        for system in scores.systems
        for segment, source, answer in zip(
            system.segments, scores.trial.segments, scores.trial.systems[system.name], strict=True
        )
    ]
