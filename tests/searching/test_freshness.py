import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from collatio import Workspace, search, status
from collatio.page import Correction, Step
from collatio.searching import Index, changes
from collatio.searching import index as index_module
from collatio.workspace import store


@pytest.fixture(params=["looking at every file", "watching"])
def index(request, workspace, put, monkeypatch):
    if request.param == "watching":  # as in a large workspace
        monkeypatch.setattr(index_module, "_MANY", 0)
    put("box/one", "first")
    put("two", "other")
    index = Index(workspace)
    index.refresh()
    index.refresh()
    return index


def found(index, query):
    answer = index.search(query, fuzzy=False)
    assert answer.total == len(answer.hits)
    return [hit.page for hit in answer.hits]


def test_every_kind_of_change_is_found_at_once(index, workspace, put):
    put("box/one", "rerun")
    assert (found(index, "first"), found(index, "rerun")) == ([], ["box/one"])
    workspace.update("box/one", lambda page: setattr(page, "correction", Correction(text="mends")))
    (workspace.path / "two.txt").write_text("typed\n")  # as long as the text before
    assert (found(index, "mends"), found(index, "typed")) == (["box/one"], ["two"])
    put("new/three", "later")
    assert found(index, "later") == ["new/three"]
    for file in workspace.path.glob("two.*"):
        file.unlink()
    assert (found(index, "typed"), index.counts().waiting) == ([], 1)


def test_a_damaged_record_counts_as_unreadable_until_it_is_mended(index, workspace):
    record = workspace.path / "two.json"
    sound = record.read_bytes()
    record.write_text("{")
    assert (found(index, "other"), index.search("other").unreadable_pages) == ([], 1)
    record.write_bytes(sound)
    assert found(index, "other") == ["two"]


@pytest.mark.parametrize("harm", ["overwritten", "deleted", "folder lost"])
def test_the_index_is_only_a_cache(index, workspace, harm):
    (file,) = workspace.private.glob("*.sqlite")
    if harm == "folder lost":
        shutil.rmtree(workspace.private)
    else:
        file.unlink() if harm == "deleted" else file.write_bytes(b"no database" * 100)
    assert found(index, "first") == ["box/one"]


def test_a_workspace_that_cannot_hold_an_index_is_searched(workspace, put):
    put("page", "word")
    (workspace.private / "search-1.sqlite").mkdir()
    assert search(workspace.path, "word").total == 1


def test_the_ledger_tells_of_writes_that_the_system_does_not_report(workspace, put, monkeypatch):
    put("page", "first")
    watch = changes.Changes(workspace)
    monkeypatch.setattr(watch, "_reported", set)  # as for another machine's, on a network disk
    put("page", "second")
    assert (watch.since_last(), watch.since_last()) == ({"page"}, set())


def test_searches_and_writes_may_overlap(index, put):
    def write_and_find(number):
        put(f"page{number}", f"word{number}")
        return found(index, f"word{number}")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write_and_find, range(8))) == [[f"page{number}"] for number in range(8)]


def test_status_reads_no_record_that_the_ledger_knows(workspace, put, monkeypatch):
    monkeypatch.setattr(store, "_FEW", 0)
    for name in "abc":
        put(name, "text")
    for number in range(9):
        put("a", f"text {number}")
    (ledger,) = workspace.private.glob("ledger*")
    ledger.write_bytes(ledger.read_bytes() + b'\n{"name": "torn')
    put("b", "", finish="error", error="corrupt")
    (workspace.path / "c.txt").write_text("edit\n")
    read, page = [], Workspace.page
    monkeypatch.setattr(Workspace, "page", lambda self, name: read.append(name) or page(self, name))
    first = status(workspace.path)
    assert (first.ok, first.corrected, first.failures) == (2, 1, {"b": "corrupt"})
    assert (status(workspace.path), read, len(workspace.ledger.read())) == (first, ["c"], 3)
    ledger.unlink()
    assert status(workspace.path) == first


def test_pages_are_listed_worst_first(workspace, put):
    put("waiting")
    for name, error in [("good", 0.01), ("sent", 0.1), ("poor", 0.3), ("checked", 0.5)]:
        put(name, "text", expected_cer=error)
    put("failed", "", finish="error", error="corrupt", title="Diary")
    workspace.update("sent", lambda page: setattr(page, "route", [Step(to="person")]))
    workspace.update("checked", lambda page: setattr(page, "correction", Correction(text="x", checked=True)))
    index = Index(workspace)

    def names(**options):
        return [row.name for row in index.pages(**options).rows]

    assert names() == ["failed", "sent", "poor", "good", "waiting", "checked"]
    assert names(sort="order", document="Letters", offset=1, limit=2) == ["sent", "poor"]
    assert (names(show="for_person"), names(named="DIAR")) == (["sent"], ["failed"])
    assert index.neighbours("sent") == ("good", "poor")
    counts = index.counts()
    assert (counts.total, counts.ok, counts.unreadable, counts.checked) == (6, 4, 2, 1)
    assert [(each.title, each.pages) for each in index.documents()] == [("Diary", 1), ("Letters", 4)]
