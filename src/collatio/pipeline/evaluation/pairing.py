"""Which reading belongs to which gold page."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from collatio.formats.names import container
from collatio.page import Reading
from collatio.pipeline.evaluation.loading import Collection, Transcript
from collatio.text.alignment import split_like


def pair(gold: Collection, texts: Collection) -> tuple[dict[str, Transcript], list[str]]:
    """The transcripts by gold page, and the names of those that have no gold."""
    paired = {name: texts.pages[name] for name in gold.pages if name in texts.pages}
    # What is left is matched by file, as one side may keep a document whole and the other in pages.
    wanted = _by(_file, (name for name in gold.pages if name not in paired))
    spare = _by(_file, (name for name in texts.pages if name not in paired))
    two_files = gold.path.is_file() and texts.path.is_file() and len(wanted) == len(spare) == 1 and not paired
    matches = dict(zip(wanted, spare, strict=True)) if two_files else _match(wanted, spare)
    used = set(paired)
    for gold_file, text_file in matches.items():
        names, sources = wanted[gold_file], spare[text_file]
        whole_gold, whole_text = names == [gold_file], sources == [text_file]
        if whole_gold:
            paired[gold_file] = _joined([texts.pages[source] for source in sources])
        elif whole_text:
            golds = [gold.pages[name].reading.text for name in names]
            paired.update(zip(names, _split(texts.pages[text_file], golds), strict=True))
        else:
            twins = {name: text_file + name.removeprefix(gold_file) for name in names}
            paired.update({name: texts.pages[twin] for name, twin in twins.items() if twin in sources})
            sources = list(twins.values())
        used.update(sources)
    return paired, [name for name in texts.pages if name not in used]


def _file(name: str) -> str:
    return container(name) or name


def _by(key: Callable[[str], str], names: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in sorted(names):
        groups[key(name)].append(name)
    return groups


def _match(wanted: Mapping[str, object], spare: Mapping[str, object]) -> dict[str, str]:
    """Equal names, then those that differ only in case or in leading folders, if no others could be meant."""
    matches = {name: name for name in wanted if name in spare}

    def last_part(name: str) -> str:
        return name.casefold().rpartition("/")[2]

    offers = _by(last_part, (name for name in spare if name not in matches))
    for key, names in _by(last_part, (name for name in wanted if name not in matches)).items():
        fits = [(name, offer) for name in names for offer in offers.get(key, []) if _same_tail(name, offer)]
        golds, texts = _by(str, (name for name, _ in fits)), _by(str, (offer for _, offer in fits))
        matches |= {name: offer for name, offer in fits if len(golds[name]) == len(texts[offer]) == 1}
    return matches


def _same_tail(one: str, other: str) -> bool:
    one, other = f"/{one.casefold()}", f"/{other.casefold()}"
    return one.endswith(other) or other.endswith(one)


def _joined(pages: list[Transcript]) -> Transcript:
    if len(pages) == 1:
        return pages[0]

    def total(values: list[float | None]) -> float | None:
        return None if None in values else sum(filter(None, values))

    readings = [page.reading for page in pages]
    whole = Reading(
        engine=readings[0].engine,
        notes=["pages were joined, as the gold holds their document whole"],
        text="\n\n".join(reading.text for reading in readings),
        seconds=total([reading.seconds for reading in readings]),
        cost=total([reading.cost for reading in readings]),
    )
    return replace(pages[0], reading=whole)


def _split(whole: Transcript, golds: list[str]) -> list[Transcript]:
    texts = split_like(golds, whole.reading.text)
    notes = ["a document without page breaks was cut to fit the gold's pages"] * (len(golds) > 1)
    return [
        replace(whole, reading=Reading(text=text, finish=whole.reading.finish, notes=notes)) for text in texts
    ]
