"""Scores as CSV: a row for each system, page and profile."""

import csv
import io
from dataclasses import asdict
from pathlib import Path

from collatio.reports.output import write
from collatio.scoring import Scores


def write_csv(scores: Scores, path: Path) -> None:
    rows = []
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
                    {key: _inert(name) for key, name in names.items()}
                    | {"cer": errors.cer, "wer": errors.wer, **errors.model_dump(), "label": page.label}
                    | {f"reading_{key}": value for key, value in asdict(page.signals).items()}
                    | {"seconds": page.seconds, "cost": page.cost}
                    | (extra if profile == scores.profile else {})
                )
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    write(path, text.getvalue().encode("utf-8-sig"))  # without the mark, Excel assumes another encoding


def _inert(text: str) -> str:
    """A spreadsheet would run a name that begins like a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
