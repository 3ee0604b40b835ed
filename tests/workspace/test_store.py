import tempfile

from hypothesis import example, given
from hypothesis import strategies as st

from collatio import Workspace
from collatio.page import Reading
from collatio.workspace.record import choose, clean


def test_a_tilde_that_names_no_user_is_part_of_the_name():
    assert Workspace("~no such user").path.name in ("~no such user", "no such user")  # Windows guesses a home


@given(st.text())
@example("")
@example("\ufeffa\r\nb\0\n\n")
@example('<?xml version="1.0" encoding="latin-1"?> é')
def test_no_reading_is_mistaken_for_an_edit(text):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        workspace.update("page", lambda page: choose(page, Reading(engine="any", text=clean(text))))
        page = workspace.page("page")
    assert (page.text, page.correction) == (clean(text), None)
