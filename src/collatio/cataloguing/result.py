"""The records of one run, and their JSON and CSV."""

from pathlib import Path

from pydantic import BaseModel

from collatio.cataloguing.record import FIELDS, FORMAT, Field, Record
from collatio.text.columns import as_csv
from collatio.text.outputs import Outputs

_CITED = ("subject", "author", "title", "scribe", "place", "date")
_ORDINARY = ("text", "blank", None)  # types of page that the CSV does not list


class Catalogue(BaseModel):
    format: int = FORMAT
    records: list[Record] = []
    non_null: dict[Field, float] = {}  # the share of documents with a value
    proposed: dict[Field, float] = {}  # or with one held back; near 1 for a model that fills every field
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
        rows = [["document", "shelfmark", "location", *values, *cited, "held", "confirmed", "page_types"]]
        for record in self.records:
            document = record.document
            row = [document.title, document.shelfmark, document.location]
            row += [str(getattr(record, name) or "") for name in values]
            row += [str(record.evidence.get(field, "")) for field in FIELDS if field in _CITED]
            row.append("; ".join(f"{claim.field}: {claim.value} ({claim.doubt})" for claim in record.held))
            types = (f"{leaf.name}: {leaf.type}" for leaf in record.pages if leaf.type not in _ORDINARY)
            rows.append([*row, " ".join(record.confirmed), "; ".join(types)])
        return as_csv(rows)

    def write(self, folder: Path) -> None:
        outputs = Outputs(folder)
        outputs.write("catalogue.csv", self.csv())
        outputs.write("catalogue.json", self.model_dump_json(indent=1))
