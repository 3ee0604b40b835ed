import pytest

from collatio import Workspace
from collatio.page import Document, Reading, Source
from collatio.workspace.record import choose


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "out")


@pytest.fixture
def put(workspace):
    """Enter a page as `transcribe` would, with a reading of this text. Without one, it is left waiting."""

    class Applicant:
        input_name = suffix = ""

        def __init__(self, name):
            self.name, self.source = name, Source(location=f"https://example.org/{name}")

    def put(name, text=None, title="Letters", **reading):
        def change(page):
            choose(page, Reading(engine="any", key=text, text=text, **reading))
            page.source, page.document = Applicant(name).source, Document(location=title, title=title)

        workspace.enrol([Applicant(name)])
        if text is not None:
            workspace.update(name, change)

    return put
