"""Which pages a probe looks at: those that have gold, a survey of the rest, and the best to transcribe."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from collatio.errors import UsageError
from collatio.page import Reading
from collatio.pipeline.evaluation.loading import Collection, Transcript, load
from collatio.pipeline.evaluation.pairing import pair
from collatio.scoring.evaluation import listed
from collatio.settings.plan import Kind
from collatio.sources import Scan

SURVEYED = 100
SUGGESTED = 10

Item = TypeVar("Item")


class Sighting(NamedTuple):
    """What the witness makes of a page."""

    kind: Kind
    length: int
    difficulty: float


def gold_of(path: Path, scans: Sequence[Scan], warn: Callable[[str], object]) -> dict[str, str]:
    """The gold text by page. In a workspace, only what a person has checked or edited to the end is gold."""
    gold = load(path, prefer=".gt.txt")
    for error in gold.errors():
        warn(error)
    if unfinished := [*gold.unchecked, *(name for name, each in gold.pages.items() if each.unfinished)]:
        warn(f"Corrected but not marked as checked, and so no gold: {listed(unfinished)}")
    gold.pages = {
        name: each
        for name, each in gold.pages.items()
        if each.reading.text.strip() and (not each.image or (each.edited and not each.unfinished))
    }
    by_source = {(scan.source.location, scan.source.frame): scan.name for scan in scans}
    images = {scan.name: Transcript(Reading(text=scan.name), path) for scan in scans}
    # Pages that were joined or cut to fit the gold have notes, and are not one image.
    paired = pair(gold, Collection(path.parent, images))[0]
    names = {name: each.reading.text for name, each in paired.items() if not each.reading.notes}
    for name, each in gold.pages.items():
        if each.image and (each.image.location, each.image.frame) in by_source:
            names[name] = by_source[each.image.location, each.image.frame]
    if (lacking := [name for name in gold.pages if name not in names]) and names:
        warn(f"{path}: no single image has the name of {listed(lacking)}")
    elif lacking:
        raise UsageError(f"{path}: no single image has the name of any of its pages: {listed(lacking)}")
    return {page: gold.pages[name].reading.text for name, page in names.items()}


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """The middle one of each of `count` equal stretches."""
    count = min(count, len(items))
    return [items[(2 * at + 1) * len(items) // (2 * count)] for at in range(count)]


def most_useful(sightings: Mapping[str, Sighting]) -> list[str]:
    """Every kind of page, in proportion to its text, and from easy to hard within each kind."""
    lengths = sorted(each.length for each in sightings.values() if each.length)
    least = lengths[len(lengths) // 2] / 4 if len(lengths) > SUGGESTED else 1  # a few words decide nothing
    pages, amounts = defaultdict(list), Counter[Kind]()
    for name, each in sorted(sightings.items(), key=lambda item: item[1].difficulty):
        if each.length >= least:
            pages[each.kind].append(name)
            amounts[each.kind] += each.length
    seats = Counter[Kind]()
    for _ in range(min(SUGGESTED, sum(map(len, pages.values())))):
        open_kinds = (kind for kind in pages if seats[kind] < len(pages[kind]))
        seats[max(open_kinds, key=lambda kind: amounts[kind] / (seats[kind] + 0.1))] += 1
    chosen = {name for kind, count in seats.items() for name in spread(pages[kind], count)}
    return [name for name in sightings if name in chosen]
