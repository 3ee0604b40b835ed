"""Floors for the shipped weights on real pages, a little above what they reach."""

import pytest

import collatio

FLOORS = {"latin-medieval": 25, "early-print": 8, "clean-print": 3, "handwriting": 50}


@pytest.mark.parametrize(("kind", "most"), FLOORS.items())
def test_character_error_rate(tmp_path, corpus, yardstick, kind, most):
    assert collatio.transcribe(corpus / kind, tmp_path).failed == 0
    assert yardstick(corpus / kind, tmp_path)[0] <= most


def test_arabic_is_not_passed_off_as_read(tmp_path, corpus):
    run = collatio.transcribe([corpus / "arabic-print", corpus / "arabic-manuscript"], tmp_path, pages="1-4")
    assert run.flagged == run.total == 8
