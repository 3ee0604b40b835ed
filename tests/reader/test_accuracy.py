"""Floors for the shipped weights on real pages, a little above what they reach."""

import pytest

import collatio

FLOORS = {
    "latin-medieval": 8.5,
    "early-print": 2.5,
    "clean-print": 0.6,
    "handwriting": 15.5,
    "newspaper": 7,
    "arabic-print": 2.5,
    "arabic-manuscript": 29,
}


@pytest.mark.parametrize(("kind", "most"), FLOORS.items())
def test_character_error_rate(tmp_path, corpus, yardstick, kind, most):
    assert collatio.transcribe(corpus / kind, tmp_path).failed == 0
    cer, f1 = yardstick(corpus / kind, tmp_path)
    assert cer <= most and (kind != "newspaper" or f1 >= 90)
    told = [page.readings[-1].writing for page in collatio.Workspace(tmp_path).pages()]
    assert told.count("print" if kind.endswith(("print", "newspaper")) else "hand") >= len(told) - 1


def test_arabic_lines(tmp_path, corpus, yardstick):
    collatio.transcribe(corpus / "arabic-print-lines", tmp_path, lines=True)
    assert yardstick(corpus / "arabic-print-lines", tmp_path)[0] <= 3.2
