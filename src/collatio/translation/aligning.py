"""`collatio study align`: a corpus of triples from a manuscript and a published translation of it."""

import json
import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import BaseModel

from collatio.engines.models.asking import Assistant
from collatio.engines.models.showing import AS_CUT, Images
from collatio.errors import EngineError, InputError, StopError, UsageError, WorkspaceError
from collatio.page import Page
from collatio.text.alignment import Span, locate
from collatio.text.columns import as_csv
from collatio.text.paths import Where, path_of
from collatio.translation import ink, latin
from collatio.translation.passages import Passage, passages
from collatio.translation.reach import Reach
from collatio.translation.texts import read_text
from collatio.workspace import Workspace, restriction
from collatio.workspace.disk import Disk
from collatio.workspace.record import clean

LABEL = "model-labelled"
WINDOW = 250  # words

_WORD = 6  # characters, with its space
_BEHIND = 0.25  # of the window, since a translator reorders
_WIDEST = 4  # times the window, after lines that were not found
_MISQUOTED = 0.1  # of a match's characters
_HEADINGS = ["id", "image", "original", "translation", "label"]
_OURS = "corpus-1"  # marks the folder, and the version of its format
_PROMPT = Path(__file__).with_name("prompts") / "align.txt"
_log = logging.getLogger("collatio")


class Match(BaseModel):
    match: str | None


class Corpus(BaseModel):
    table: Path
    lines: int = 0
    triples: int = 0
    failures: dict[str, str] = {}  # by page or line
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = 0  # US dollars spent by this run
    stopped: str | None = None


class Window:
    """The stretch of the translation that a line may be matched in. It follows the matches."""

    def __init__(self, text: str, words: int, start: str | None) -> None:
        self.text, self._size, self._misses, self._at = text, _WORD * words, 0, 0
        found = self._find(start, (0, len(text))) if start else (0, 0)
        if not text:
            raise UsageError("The translation is empty")
        if found is None:
            raise UsageError(f"--start {start}: the translation has no such words")
        self._at = found[0]

    @property
    def span(self) -> Span:
        size = self._size * min(_WIDEST, 1 + self._misses // 3)
        start = max(0, self._at - round(_BEHIND * size))
        return self._whole_words(start, min(len(self.text), start + size))

    def take(self, quoted: str | None, line: str) -> str | None:
        """The translator's own words for what a model quoted, if they lie in the window."""
        found = self._find(quoted, self.span) if quoted and quoted.strip() else None
        if found is None:
            self._misses += 1
            self._at = min(len(self.text), self._at + len(line))
            return None
        self._at, self._misses = found[1], 0
        return self.text[found[0] : found[1]]

    def _find(self, quoted: str, within: Span) -> Span | None:
        quoted = " ".join(quoted.split())
        exact = re.compile(re.escape(quoted), re.IGNORECASE).finditer(self.text, *within)
        if spans := [found.span() for found in exact]:
            return self._whole_words(*min(spans, key=lambda span: abs(span[0] - self._at)))
        edits, start, end = locate(quoted, self.text, [within])
        return self._whole_words(start, end) if edits <= _MISQUOTED * len(quoted) else None

    def _whole_words(self, start: int, end: int) -> Span:
        text = self.text
        start, end = start + text.startswith(" ", start), end - text.endswith(" ", 0, end)
        after = text.find(" ", end)
        return text.rfind(" ", 0, start) + 1, len(text) if after < 0 else after


def align(
    manuscript: Where,
    translation: Where,
    out: Where,
    *,
    engine: str,
    page: str | Sequence[str] = (),
    start: str | None = None,
    window: int = WINDOW,
    settings: Where | None = None,
    max_cost: float | None = None,
    report: Callable[[str], object] = _log.warning,
) -> Corpus:
    """Match each line of the workspace `manuscript` with its words in `translation`, into `out`."""
    reach, published = Reach(manuscript, page), path_of(translation)
    if not reach.workspace:
        raise UsageError(f"{manuscript}: not a Collatio workspace, so its lines have no images")
    if not 20 <= window <= 5000:
        raise UsageError("--window must be from 20 to 5,000 words")
    result = Corpus(table=path_of(out) / "triples.csv")
    folder, private = result.table.parent, Workspace(out).private
    if folder.exists() and not (private / _OURS).exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder}: exists already; give a new folder for the corpus")
    sliding = Window(" ".join(clean(read_text(published)).split()), window, start)
    pages = reach.pages(lambda *_: None)
    model = Assistant(engine, reach.workspace, pages, settings=settings, max_cost=max_cost, jobs=1)
    model.admit([published])
    model.check()

    disk, images, rows = Disk(private), Images(AS_CUT, reach.workspace.private / "iiif"), []
    with disk.locked():
        (private / _OURS).touch()
        made_by = json.dumps(f"{engine.partition('@')[0]} ({LABEL})", ensure_ascii=False)
        disk.write(folder / "gold.toml", f"made_by = {made_by}\n")
    try:
        for passage in passages(reach.pages(result.failures.__setitem__), "line"):
            sheet, at, _ = passage.pieces[0]
            number = sheet.text.count("\n", 0, at) + 1
            if not sheet.text[:at].strip():
                report(f"Aligning {sheet.name}")
                latin.prepare(sheet, None)
                _hand_on_restriction(reach.workspace, sheet, Workspace(out))
            name, result.lines = f"{sheet.name}-l{number:03d}", result.lines + 1
            try:
                if words := _matched(passage, sliding, model):
                    image = _saved(passage, images, folder / "images" / f"{name}.jpg")
                    rows.append([name, image.relative_to(folder).as_posix(), passage.text, words, LABEL])
            except (EngineError, InputError) as error:
                result.failures[name] = str(error)
    except StopError as error:
        result.stopped = str(error)
    # A run that was cut short must not replace the whole table of an earlier one.
    if not (result.stopped and result.table.exists()):
        with disk.locked():
            disk.write(result.table, as_csv([_HEADINGS, *rows]))
    result.triples, result.cost = len(rows), model.ledger.cost
    result.tokens_in, result.tokens_out = model.ledger.tokens_in, model.ledger.tokens_out
    return result


def _matched(line: Passage, window: Window, model: Assistant) -> str | None:
    start, end = window.span
    prompt = _PROMPT.read_text("utf-8").format(
        window=window.text[start:end],
        before=line.before.rpartition("\n")[2],
        after=line.after.partition("\n")[0],
        line=latin.expanded(line),
    )
    answer = model.ask(prompt, Match, max_tokens=100 + len(line.text))
    words = window.take(answer.value.match if answer.value else None, line.text)
    if answer.value is None:
        raise EngineError("the model's reply could not be read")
    return words


def _saved(line: Passage, images: Images, path: Path) -> Path:
    cut, is_alone = ink.picture(line, images)
    if not is_alone:
        raise InputError("its place on the page is not known")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cut.image)
    except OSError as error:
        raise WorkspaceError(f"{path}: cannot be written ({error.strerror})") from error
    return path


def _hand_on_restriction(workspace: Workspace, page: Page, corpus: Workspace) -> None:
    """The corpus holds the page's image and text, so it may go no further than they."""
    places: list[str | Path] = [
        workspace.private,
        *(each.location for each in (page.source, page.document) if each),
    ]
    if restriction.restricted_by(places, filter(None, [page.document])):
        restriction.mark(corpus)
