import re
from pathlib import PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collatio.page import Source
from collatio.workspace.names import assign, portable


def applicant(path):
    """The first folder of `path` is the input."""
    top, rest = path.split("/", 1)
    name, suffix = rest.rsplit(".", 1)
    return SimpleNamespace(name=name, input_name=top, suffix=suffix, source=Source(location=f"/{path}"))


def names(register, *paths):
    return assign([applicant(path) for path in paths], register, lambda _: False, lambda *_: False)


def test_clashing_inputs_are_told_apart_whole():
    assert names({}, "box1/001.jpg", "box1/002.jpg", "box2/001.jpg") == ["box1/001", "box1/002", "box2/001"]


def test_clashing_extensions_and_letter_case():
    assert names({}, "in/a.jpg", "in/a.tif", "in/b.jpg", "in/A.jpg") == ["a.jpg", "a.tif", "b", "A~2"]


def test_later_runs_never_rename():
    register = {}
    assert names(register, "box1/001.jpg") == ["001"]
    assert names(register, "box1/001.tif") == ["001.tif"]
    assert names(register, "box2/001.jpg", "box1/001.jpg") == ["box2/001", "001"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ('f. 12r: "who?"', "f. 12r_ _who__"),
        ("aux/CON.1", "aux_/CON_.1"),
        ("../.collatio/x.", "__/_collatio/x_"),
        ("C:\\a", "C__a"),
        ("e\u0301", "é"),
    ],
)
def test_names_that_windows_forbids(name, expected):
    assert portable(name) == expected


@given(st.text(min_size=1, max_size=400))
def test_any_name_stays_inside_the_workspace(name):
    safe = portable(name)
    assert not PureWindowsPath(safe).anchor and not re.search(r'[<>:"\\|?*\x00-\x1f]', safe)
    assert all(not part.startswith(".") and len(part.encode()) <= 200 for part in PurePosixPath(safe).parts)


PATHS = st.from_regex(r"[xy]/(?:[xy]/)?[aA][:?]?\.(?:jpg|tif)", fullmatch=True)


@given(st.lists(st.lists(PATHS, unique=True, max_size=8), max_size=4))
def test_names_are_unique_and_stable_over_runs(runs):
    register, seen = {}, {}
    for paths in runs:
        for path, name in zip(paths, names(register, *paths), strict=True):
            assert seen.setdefault(path, name) == name
    assert len({name.casefold() for name in seen.values()}) == len(seen)
