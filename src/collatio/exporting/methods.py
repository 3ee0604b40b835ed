"""A paragraph for a paper, which says only what the records show."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from collatio.formats.leaf import VERSION
from collatio.page import Page, Reading
from collatio.scoring.rates import count_errors
from collatio.scoring.statistics import bootstrap, interval
from collatio.text.profiles import PROFILES
from collatio.text.wording import plural

_ENOUGH = 5  # pages, for an interval
_PROFILE = PROFILES["strict"]


@dataclass
class _Facts:
    pages: int = 0
    failed: int = 0
    checked: int = 0
    corrected: int = 0  # but not checked
    engines: Counter[str] = field(default_factory=Counter)
    helpers: Counter[str] = field(default_factory=Counter)
    layers: Counter[tuple[str, str]] = field(default_factory=Counter)
    measured: list[tuple[int, int]] = field(default_factory=list)  # wrong characters, and all
    estimated: list[tuple[float, int]] = field(default_factory=list)

    def count(self, page: Page) -> None:
        self.pages += 1
        self.failed += page.status == "failed"
        checked = bool(page.correction and page.correction.checked)
        self.checked += checked
        self.corrected += page.correction is not None and not checked
        self.layers.update(
            (name, _public(each.engine)) for name, each in page.layers.items() if not each.stale
        )
        engine = page.correction.began_from if page.correction else page.chosen
        sound = [each for each in page.readings if each.finish != "error"]
        if not (own := [each for each in sound if each.engine == engine]):
            return
        self.engines[_described(own[-1])] += 1
        self.helpers.update({_described(each) for each in sound if each.engine != engine})
        if checked and page.text.strip():
            errors = count_errors(page.text, own[-1].text, _PROFILE)
            self.measured.append((errors.character_edits, errors.characters))
        elif not checked and page.expected_cer is not None and page.text:
            self.estimated.append((page.expected_cer * len(page.text), len(page.text)))


def methods(pages: Iterable[Page]) -> str:
    facts = _Facts()
    for page in pages:
        facts.count(page)
    sentences = [f"The transcription of {plural(facts.pages, 'page')} was prepared with Collatio {VERSION}."]
    if facts.engines:
        sentences.append(f"The text was read by {_listed(facts.engines)}.")
    if facts.helpers:
        sentences.append(
            f"Further readings, for checking or comparison, were made by {_listed(facts.helpers)}."
        )
    if facts.failed:
        sentences.append(f"{plural(facts.failed, 'page')} could not be read.")
    if facts.checked:
        share = facts.checked / facts.pages
        shown = f"{share:.1%}" if 0.001 <= share <= 0.999 or share == 1 else f"{share:.3%}"
        sentences.append(
            f"A person checked {facts.checked:,} of the {plural(facts.pages, 'page')} ({shown})."
        )
    else:
        sentences.append("No page was checked in full by a person.")
    if facts.corrected:
        sentences.append(f"Corrections were made on {plural(facts.corrected, 'page')} without a full check.")
    sentences.append(_measured(facts.measured))
    if facts.estimated:
        wrong, size = np.sum(facts.estimated, axis=0)
        sentences.append(
            f"For {plural(len(facts.estimated), 'page')} not checked, Collatio's own estimate of the "
            f"character error rate is {wrong / size:.1%}; this is no measurement, and leaves out "
            "missed lines."
        )
    for (name, engine), count in facts.layers.items():
        kind = {"expanded": "Abbreviations were expanded", "gloss": "Words were glossed"}.get(name)
        kind = kind or f"A translation ({name.removeprefix('translation-')}) was made"
        sentences.append(f"{kind} by machine on {plural(count, 'page')} ({engine}).")
    return " ".join(sentences) + "\n"


def _measured(pages: list[tuple[int, int]]) -> str:
    edits, sizes = np.array(pages, float).reshape(-1, 2).T
    if not sizes.sum():
        return "The error rate was not measured."
    spread = interval(bootstrap(edits[:, None], sizes[:, None])) if len(pages) >= _ENOUGH else None
    within = f"95% interval {spread[0]:.1%} to {spread[1]:.1%}, resampling pages; " if spread else ""
    return (
        f"On {plural(len(pages), 'page')} that a person checked, the machine's text had a character "
        f"error rate of {edits.sum() / sizes.sum():.1%} ({within}pooled over {sizes.sum():,.0f} "
        f"characters; {_PROFILE.description}). "
        "The checking began from that text, and the pages need not be a random sample."
    )


def _described(reading: Reading) -> str:
    name = "Collatio's built-in reader" if reading.engine == "builtin" else _public(reading.engine)
    details = ", ".join(filter(None, [reading.made_with, reading.prompt and f"{reading.prompt} prompt"]))
    return name + f" ({details})" * bool(details)


def _public(engine: str) -> str:
    """Without the addresses and folders of the author's machine."""
    return re.sub(r"(?<=:)(?:[~./]|[A-Za-z]:\\)[^+]*[/\\](?=[^/\\])", "", re.sub(r"@\S+", "", engine))


def _listed(engines: Counter[str]) -> str:
    *others, last = (f"{engine} on {plural(count, 'page')}" for engine, count in engines.most_common())
    return f"{', '.join(others)} and {last}" if others else last
