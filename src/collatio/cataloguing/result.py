"""The records of one run, and their JSON and CSV."""

from pathlib import Path

from pydantic import BaseModel

from collatio.cataloguing.record import FIELDS, FORMAT, Field, Record
from collatio.errors import UsageError
from collatio.text.columns import as_csv

_CITED = ("subject", "author", "title", "scribe", "place", "date")


class Catalogue(BaseModel):
    format: int = FORMAT
    records: list[Record] = []
    non_null: dict[Field, float] = {}  # the share of documents with a value
    proposed: dict[
        Field, float
    ] = {}  # and with one given or held back; near 1 for a model that fills every field
    failures: dict[str, str] = {}  # by page
    cost: float | None = None  # US dollars

    def rate(self) -> None:
        documents = len(self.records) or 1
        for field in FIELDS:
            given = [getattr(record, field) is not None for record in self.records]
            held = [any(claim.field == field for claim in record.held) for record in self.records]
            self.non_null[field] = sum(given) / documents
            self.proposed[field] = sum(map(any, zip(given, held, strict=True))) / documents

    def csv(self) -> str:
        """A row for each document."""
        values = (*FIELDS, "year", "hijri_year")
        cited = [f"{field}_evidence" for field in _CITED]
        rows = [["document", "shelfmark", "location", *values, *cited, "held", "confirmed"]]
        for record in self.records:
            document = record.document
            row = [document.title, document.shelfmark, document.location]
            row += [str(getattr(record, name) or "") for name in values]
            row += [str(record.evidence.get(field, "")) for field in FIELDS if field in _CITED]
            row.append("; ".join(f"{claim.field}: {claim.value} ({claim.doubt})" for claim in record.held))
            rows.append([*row, " ".join(record.confirmed)])
        return as_csv(rows)

    def write(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "catalogue.json").write_text(self.model_dump_json(indent=1), "utf-8")
            (folder / "catalogue.csv").write_bytes(self.csv().encode())
        except OSError as error:
            raise UsageError(f"{folder}: cannot be written ({error.strerror})") from error
