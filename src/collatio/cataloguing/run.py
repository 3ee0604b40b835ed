"""Cataloguing a workspace or a file, in stages: the rules, then a model where one is named."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from collatio.cataloguing.composing import compose
from collatio.cataloguing.record import FIELDS, Field, Leaf, Record
from collatio.cataloguing.result import Catalogue
from collatio.cataloguing.rules import Survey
from collatio.cataloguing.store import keep, refile, stored
from collatio.errors import EngineError, InputError, RecordError, StopError, UsageError
from collatio.formats.files import read_pages
from collatio.page import Document, Page
from collatio.text.paths import Where, path_of
from collatio.workspace import Workspace

if TYPE_CHECKING:
    from collatio.engines.models.asking import Assistant

_OPENING = 5  # written pages among which a title page is looked for


@dataclass
class _Book:
    document: Document
    pages: list[Page] = field(default_factory=list)
    earlier: Record | None = None

    def written(self) -> list[str]:
        return [page.name for page in self.pages if page.text.strip()]


def catalogue(
    source: Where,
    out: Where | None = None,
    *,
    engine: str | None = None,
    document: str | None = None,
    confirm: str | Iterable[str] = (),
    settings: Where | None = None,
    max_cost: float | None = None,
    jobs: int | None = None,
    report: Callable[[int, int], None] | None = None,
) -> Catalogue:
    """A record for each document in a workspace, which also keeps it, or one for a file of text.

    `out` is a folder for catalogue.json and catalogue.csv. `document` picks one by its title, shelfmark or
    location. Each of `confirm` is a field whose held value is right, or FIELD=VALUE. `report` is told how
    many pages of how many a model has been asked about.
    """
    path, result = path_of(source), Catalogue()
    confirm = [confirm] if isinstance(confirm, str) else list(confirm)
    workspace = None if path.is_file() else Workspace(path)
    if workspace and not workspace.exists():
        raise UsageError(f"{source}: neither a Collatio workspace nor a file")
    books = _picked(_books(workspace, result) if workspace else [_file(path)], document)
    if confirm and not (workspace and len(books) == 1):
        raise UsageError("--confirm is for one document in a workspace; name it with --document")
    if workspace:
        refile(workspace)
    for book in books:
        book.earlier = stored(workspace, book.document) if workspace else None

    model = None
    if engine:
        from collatio.engines.models.asking import Assistant

        pages = [page for book in books for page in book.pages]
        model = Assistant(engine, workspace or [path], pages, settings=settings, max_cost=max_cost, jobs=jobs)
        model.check()
    with closing(_leaves(books, model, report)) as coming:
        for book in books:
            leaves = list(islice(coming, len(book.pages)))
            result.failures |= {leaf.name: leaf.error for leaf in leaves if leaf.error}
            result.records.append(_record(book, leaves, confirm))
            if workspace and result.records[-1] != book.earlier:
                keep(workspace, result.records[-1])
    result.cost = model.ledger.cost if model else None
    result.rate()
    if out is not None:
        result.write(path_of(out))
    return result


def _books(workspace: Workspace, result: Catalogue) -> list[_Book]:
    books: dict[str, _Book] = {}
    for name in workspace.names():
        try:
            page = workspace.glance(name)
        except RecordError as error:
            result.failures[name] = str(error)
            continue
        if page is None:
            result.failures[name] = "has not been read yet"
        else:
            document = page.document or Document(location=str(workspace.path.resolve()))
            # Only the text is needed, and a library's readings would not fit in memory.
            slim = page.model_copy(update={"readings": [], "lines": [], "layers": {}, "correction": None})
            books.setdefault(document.location, _Book(document)).pages.append(slim)
    for book in books.values():
        book.pages.sort(key=lambda page: page.order)
    return list(books.values())


def _file(path: Path) -> _Book:
    if not (readings := read_pages(path)):
        raise InputError(f"{path}: not a transcription in a format that Collatio reads, such as .txt")
    pages = [Page(name=name, status="ok", text=reading.text) for name, reading in readings.items()]
    return _Book(Document(location=str(path.resolve()), title=path.stem), pages)


def _picked(books: list[_Book], name: str | None) -> list[_Book]:
    if name is None:
        return books

    def names(document: Document) -> set[str]:
        return {each.casefold() for each in (document.title, document.shelfmark, document.location) if each}

    wanted = {name.casefold(), str(Path(name).resolve()).casefold()}
    if picked := [book for book in books if wanted & names(book.document)]:
        return picked
    known = ", ".join(book.document.title or book.document.location for book in books[:10])
    raise UsageError(f"--document {name}: no such title, shelfmark or location. There are: {known}")


def _leaves(
    books: list[_Book], model: "Assistant | None", report: Callable[[int, int], None] | None
) -> Generator[Leaf, None, None]:
    """Every page's, in order."""
    tasks = [task for book in books for task in _tasks(book)]
    pool = ThreadPoolExecutor(model.at_once if model else 1)
    try:
        for done, leaf in enumerate(pool.map(lambda task: _leaf(model, *task), tasks), 1):
            if model and report:
                report(done, len(tasks))
            yield leaf
    finally:
        if model:
            model.ledger.stop("the run was interrupted")  # else retries would hold up a Ctrl-C
        pool.shutdown(cancel_futures=True)


def _tasks(book: _Book) -> Iterable[tuple[Page, list[str], Leaf | None]]:
    """Each page, with the names of those that bear writing, and what was found on it before."""
    written = book.written()
    earlier = {leaf.name: leaf for leaf in book.earlier.pages} if book.earlier else {}
    return ((page, written, earlier.get(page.name)) for page in book.pages)


def _leaf(model: "Assistant | None", page: Page, written: list[str], earlier: Leaf | None) -> Leaf:
    survey = Survey(page, first=page.name in written[:_OPENING], last=page.name in written[-1:])
    leaf = survey.leaf()
    if page.status == "failed":
        return leaf.model_copy(update={"type": None, "error": f"has no text: {page.error}"})
    error = None
    if model and survey.words:
        from collatio.cataloguing.questions import examine

        try:
            return examine(model, survey, leaf, at_an_end=page.name in (written[0], written[-1]))
        except (EngineError, StopError) as fault:
            error = str(fault)
    # What a model found before still holds, as long as the text does.
    if earlier and earlier.engine and earlier.made_from == leaf.made_from:
        found = [claim for claim in earlier.claims if claim.by == earlier.engine]
        leaf = earlier.model_copy(update={"claims": leaf.claims + found})
    return leaf.model_copy(update={"error": error})


def _record(book: _Book, leaves: list[Leaf], confirm: list[str]) -> Record:
    confirmed: dict[Field, str] = dict(book.earlier.confirmed) if book.earlier else {}
    record = compose(book.document, leaves, confirmed)
    for given in confirm:
        name, typed, value = given.partition("=")
        if not (chosen := next((each for each in FIELDS if each == name.strip().lower()), None)):
            raise UsageError(f"--confirm {given}: the fields are {', '.join(FIELDS)}")
        held = [claim.value for claim in record.held if claim.field == chosen]
        if not typed and len(held) != 1:
            raise UsageError(f"--confirm {given}: {len(held)} values are held back; write {chosen}=VALUE")
        confirmed[chosen] = value.strip() if typed else held[0]
    return compose(book.document, leaves, confirmed) if confirm else record
