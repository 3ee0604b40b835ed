import pytest

from collatio.page import Reading
from collatio.scoring import GoldPage, Options, Study, System, evaluate
from collatio.text.profiles import choose


@pytest.fixture
def scored():
    """Score lists of texts. None is a missing reading."""

    def run(golds, *systems, profile="exact", documents=None, **options):
        gold = [
            GoldPage(str(at), Reading(text=text), document=documents and documents[at])
            for at, text in enumerate(golds)
        ]
        entrants = [
            System(
                "abcd"[n], {str(at): Reading(text=text) for at, text in enumerate(texts) if text is not None}
            )
            for n, texts in enumerate(systems)
        ]
        return evaluate(Study(gold, entrants, Options(choose([profile]), **options)))

    return run


@pytest.fixture
def folder(tmp_path):
    def write(name, files):
        (tmp_path / name).mkdir(exist_ok=True)
        for filename, text in files.items():
            path = tmp_path / name / filename
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        return tmp_path / name

    return write
