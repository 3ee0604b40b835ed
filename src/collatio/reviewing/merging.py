"""Joining two edits that began from the same text, as when a page is open in two tabs."""

from collections import defaultdict
from collections.abc import Callable, Hashable

from rapidfuzz import fuzz

from collatio.page import Word
from collatio.reviewing.drafts import Row
from collatio.text.alignment import align

_LIKE = 50  # percent; a line without a place that is less alike than this is a new one

Edit = tuple[int, int, list[Word]]  # these words for that stretch of the old ones


def merge(base: list[Row], mine: list[Row], theirs: list[Row]) -> tuple[list[Row], list[str]]:
    """Both edits together, and those of their lines that gave way because mine changed the same words."""
    my_ids, their_ids = _ids(base, mine, -1), _ids(base, theirs, -1 - len(mine))
    my_rows, their_rows = dict(zip(my_ids, mine, strict=True)), dict(zip(their_ids, theirs, strict=True))
    old_ids = [id_ for id_ in my_ids if id_ >= 0]
    leading, other = (their_ids, my_ids) if old_ids == sorted(old_ids) else (my_ids, their_ids)

    rows, displaced, added = [], [], set()
    for id_ in _woven(leading, other):
        one, two = my_rows.get(id_), their_rows.get(id_)
        if one and two:
            row = _merged(base[id_], one, two)
            rows.append(row or one)
            displaced += [] if row else [two.text]
        elif (row := one or two) and id_ >= 0:
            if row.text != base[id_].text:  # an edit outweighs a deletion
                rows.append(row)
        elif row and (one is None, row.text, tuple(row.polygon)) not in added:
            # A save that is sent again, as its answer was lost, must not add its lines twice.
            added.add((one is not None, row.text, tuple(row.polygon)))
            rows.append(row)
    return rows, displaced


def _ids(base: list[Row], rows: list[Row], first_new: int) -> list[int]:
    """For each row, the index of the row in `base` that it was, or else a number of its own below zero."""
    found: dict[int, int] = {}
    spare = dict(enumerate(base))
    keys: tuple[Callable[[Row], Hashable], ...] = (
        lambda row: (row.text, tuple(row.polygon)),
        lambda row: tuple(row.polygon),
        lambda row: row.text,
    )
    for key in keys:
        offers = defaultdict(list)
        for id_, row in reversed(spare.items()):
            offers[key(row)].append(id_)
        for at, row in enumerate(rows):
            if at not in found and key(row) and offers[key(row)]:
                found[at] = offers[key(row)].pop()
                del spare[found[at]]
    for at, row in enumerate(rows):
        after = found.get(at - 1, -1) + 1
        if at not in found and after in spare and fuzz.ratio(row.text, base[after].text) >= _LIKE:
            found[at] = after
            del spare[after]
    return [found.get(at, first_new - at) for at in range(len(rows))]


def _woven(leading: list[int], other: list[int]) -> list[int]:
    """The leading order, with each id that only the other has after the one that it follows there."""
    shared, last = set(leading), None
    followers = defaultdict(list)
    for id_ in other:
        if id_ in shared:
            last = id_
        else:
            followers[last].append(id_)
    return followers[None] + [each for id_ in leading for each in (id_, *followers[id_])]


def _merged(base: Row, mine: Row, theirs: Row) -> Row | None:
    """None if both changed the same words, differently."""
    if base in (mine, theirs) or mine == theirs:
        return theirs if mine == base else mine
    my_edits, their_edits = _edits(base, mine), _edits(base, theirs)
    edits = sorted([*my_edits, *their_edits], key=lambda edit: edit[:2])
    words: list[Word] = []
    last: Edit = (-1, 0, [])
    for edit in edits:
        if edit[:2] == last[:2] and _texts(edit[2]) == _texts(last[2]):
            continue
        if edit[0] < last[1] or edit[:2] == last[:2]:
            return mine if mine.text == theirs.text else None
        words += base.words[last[1] : edit[0]] + edit[2]
        last = edit
    words += base.words[last[1] :]
    outlined = theirs if mine.polygon == base.polygon else mine
    return outlined.model_copy(update={"text": " ".join(_texts(words)), "words": words})


def _edits(base: Row, row: Row) -> list[Edit]:
    """Accepting a word as it stands is an edit too."""
    old, new = ([f"{word.text} {word.source}" for word in each.words] for each in (base, row))
    return [
        (block.gold.start, block.gold.stop, row.words[block.reading])
        for block in align(old, new)
        if not block.same
    ]


def _texts(words: list[Word]) -> list[str]:
    return [word.text for word in words]
