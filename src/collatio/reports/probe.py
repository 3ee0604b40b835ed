"""What a probe found, worded once for the terminal and for an HTML file."""

import math
from collections.abc import Iterator
from pathlib import Path

from collatio.reports.output import render
from collatio.reports.tables import UNDEFINED, Table, percent
from collatio.scoring.probed import Candidate, Probe
from collatio.scoring.statistics import Interval
from collatio.text.money import dollars
from collatio.text.wording import plural


def plan(probe: Probe) -> list[str]:
    rows = [f"{rule.kind}: {rule.candidate}. {rule.why}" for rule in probe.rules]
    rows.append(f"{'All other pages' if rows else 'Every page'}: {probe.chosen}")
    return rows


def outlook(probe: Probe) -> str:
    cost = probe.projected_cost
    price = "an unknown sum" if cost is None else dollars(cost) if cost else "nothing"
    text = f"Reading all {plural(probe.total, 'page')} should take {_duration(3600 * probe.projected_hours)}"
    text += f" and cost {price}."
    if probe.cer is not None:
        text += f" The plan's CER is {percent(probe.cer)}"
        text += f" ({_range(probe.interval)})" * bool(probe.interval)
        text += f", or about {probe.projected_errors:,} wrong characters in all."
    return text


def next_step(probe: Probe) -> str | None:
    if not probe.to_transcribe:
        return None
    if probe.has_gold:
        return "Gold for these pages would tell most. Transcribe or check them, and probe again."
    return (
        f"Correct these pages with `collatio review {probe.cache}`, mark each as checked, and probe again. "
        "Or transcribe them elsewhere, and give --gold."
    )


def ranked(probe: Probe) -> list[Candidate]:
    return sorted(probe.candidates, key=lambda each: (each.cer if probe.has_gold else each.expected_cer) or 0)


def tables(probe: Probe) -> Iterator[Table]:
    candidates, pages = ranked(probe), plural(len(probe.pages), "page")
    if probe.has_gold:
        title, note = "Accuracy", f"On {pages}, under the profile {' or '.join(probe.profiles)}."
        headings = ["CER", "95% interval", "CER by the ink"]
        rates = [
            [percent(each.cer), _range(each.interval), percent(each.expected_cer)] for each in candidates
        ]
    else:
        title, note = "Accuracy by the ink", f"An estimate on {pages}, which favours text like the witness's."
        headings, rates = ["Expected CER"], [[percent(each.expected_cer)] for each in candidates]
    rows = [
        [each.name, *cells, f"{each.length_ratio:.2f}", str(each.loops), str(each.failed)]
        for each, cells in zip(candidates, rates, strict=True)
    ]
    yield Table(title, note, ["Candidate", *headings, "Length ratio", "Loops", "Failed"], rows)

    if probe.recoveries:
        note = (
            "A prior is recoverable where the corrector measurably beats both the prior and the model alone. "
            "Improved and worsened are shares of pages, and moved is a rate of edits, all from the prior."
        )
        figures = ["Prior", "Alone", "Corrected", "Improved", "Worsened", "Moved", "Moved alone"]
        rows = [
            [
                *(each.corrector, each.kind, str(each.pages)),
                *map(percent, (each.prior_cer, each.alone_cer, each.cer)),
                *(f"{each.improved:.0%}", f"{each.worsened:.0%}"),
                *(percent(each.moved), percent(each.moved_alone), each.verdict),
            ]
            for each in probe.recoveries
        ]
        yield Table("Correction", note, ["Corrector", "Kind", "Pages", *figures, "Verdict"], rows)

    rows = [
        [
            *(each.name, f"{each.seconds:.2f}", f"{each.load_seconds:.1f}"),
            f"{each.tokens_in:,.0f} + {each.tokens_out:,.0f}" if each.tokens_in else "",
            *(_dollars(each.cost), _duration(3600 * each.projected_hours), _dollars(each.projected_cost)),
        ]
        for each in candidates
    ]
    headings = ["Candidate", "Seconds", "Loading", "Tokens", "Cost", "All: time", "All: cost"]
    note = f"For a page, and for all {probe.total:,}. A corrector's time and cost include its prior's."
    yield Table("Time and cost", note, headings, rows)


def write_html(probe: Probe, path: Path) -> None:
    """Figures only: no text or image of a page is in it."""
    candidates = ranked(probe)
    highest = max(
        each.interval[1] if each.interval else each.cer or each.expected_cer or 0 for each in candidates
    )
    power = 10 ** math.floor(math.log10(max(highest, 0.005) / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if 6 * power * factor >= highest)
    render(
        "probe.html",
        path,
        probe=probe,
        plan=plan(probe),
        outlook=outlook(probe),
        next_step=next_step(probe),
        candidates=candidates,
        planned={probe.chosen, *(rule.candidate for rule in probe.rules)},
        columns=[probe.candidates.index(each) for each in candidates],
        ticks=[step * at for at in range(max(1, math.ceil(highest / step)) + 1)],
        tables=list(tables(probe)),
    )


def _range(interval: Interval | None) -> str:
    return " to ".join(map(percent, interval)) if interval else UNDEFINED


def _dollars(cost: float | None) -> str:
    return "unknown" if cost is None else dollars(cost)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"
