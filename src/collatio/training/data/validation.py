"""The validation documents as whole pages, laid out as the benchmark reads them."""

from pathlib import Path, PurePosixPath

from collatio.training.data.aligned import transcribed_pages
from collatio.training.data.gold import gold_files, read_gold
from collatio.training.data.repositories import Snapshot

_PAGES_OF_A_DOCUMENT = 2


def write_validation_pages(snapshot: Snapshot, folder: Path) -> None:
    repository = snapshot.repository
    if repository.kind == "aligned":
        pages = list(transcribed_pages(snapshot))
    else:
        pages = [
            (document, image, read_gold(snapshot, gold).text)
            for document, image, gold in gold_files(snapshot)
            if document in repository.validation and gold.endswith(".xml")
        ]
    for document in repository.validation:
        own = [page for page in pages if page[0] == document]
        for number, (_, image, text) in enumerate(own[-_PAGES_OF_A_DOCUMENT:], 1):
            home, stem = folder / repository.kind, f"{PurePosixPath(document).name}-{number}"
            home.mkdir(parents=True, exist_ok=True)
            (home / f"{stem}{PurePosixPath(image).suffix}").write_bytes(snapshot.read(image))
            (home / f"{stem}.gt.txt").write_text(text, "utf-8")
