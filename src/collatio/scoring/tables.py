"""Tables, scored by their values. Rows are lines, and cells are separated by tabs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import computed_field

from collatio.scoring.tally import Tally, ratio
from collatio.scoring.values import Value, cell_value

MAX_ROWS = 5000

_ROWS_EACH = 3  # a printed row may wrap over this many lines


class Token(NamedTuple):
    text: str
    column: int | None  # unknown in a line that has no cells


class Cells(Tally):
    values: int = 0  # distinct ones
    values_found: int = 0
    cells: int = 0
    hits: int = 0
    wrong_column: int = 0
    wrong_row: int = 0
    tokens_hit: int = 0
    tokens_read: int = 0

    @computed_field
    @property
    def headline_recall(self) -> float | None:
        return ratio(self.values_found, self.values)

    @computed_field
    @property
    def row_aligned_recall(self) -> float | None:
        return ratio(self.hits, self.cells)

    @computed_field
    @property
    def precision(self) -> float | None:
        return ratio(self.tokens_hit, self.tokens_read)


def table_rows(text: str) -> list[list[str]]:
    return [line.split("\t") for line in text.split("\n") if "\t" in line and line.strip()]


def measure_cells(table: Sequence[Sequence[str]], reading: str, skip: Collection[str] = ()) -> Cells:
    """`skip` holds the headings of columns that a researcher added."""
    gold, unscored = _scored_cells(table, skip)
    rows = [tokens for line in reading.split("\n") if (tokens := _row_tokens(line))]
    places = _Places(rows[: _ROWS_EACH * MAX_ROWS])
    values = {value for row in gold for value in row.values()}
    found = Cells(
        values=len(values),
        values_found=sum(bool(places.rows_with(value)) for value in values),
        cells=sum(map(len, gold)),
    )
    matches: list[tuple[int, list[Token]]] = []
    for row, (start, end) in zip(gold, _align_rows(gold, places), strict=True):
        free: list[Token | None] = [token for tokens in rows[start:end] for token in tokens]
        for column, value in sorted(row.items(), key=lambda cell: -len(cell[1])):
            if taken := _take(value, free):
                matches.append((column, taken))
            else:
                found.wrong_row += any(not start <= at < end for at in places.rows_with(value))

    # The gold may order its columns otherwise than the page, so each goes with the one it mostly matches.
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for column, tokens in matches:
        if tokens[0].column is not None:
            votes[column][tokens[0].column] += 1
    for column, tokens in matches:
        if tokens[0].column is None or tokens[0].column == votes[column].most_common(1)[0][0]:
            found.hits += 1
            found.tokens_hit += len(tokens)
        else:
            found.wrong_column += 1

    in_table = [row for row in rows if row[0].column is not None] or rows
    spare = Counter(token.text for row in in_table for token in row)
    spare -= Counter(token.text for _, tokens in matches for token in tokens)
    found.tokens_read = sum(len(tokens) for _, tokens in matches) + (spare - unscored).total()
    return found


def _scored_cells(
    table: Sequence[Sequence[str]], skip: Collection[str]
) -> tuple[list[dict[int, Value]], Counter[str]]:
    """Each row's values by column, and the tokens that a reading may hold without gain or loss."""
    cells = [{at: value for at, cell in enumerate(row) if (value := cell_value(cell))} for row in table]
    start = next((at for at, row in enumerate(cells) if len(row) > 1), 0)  # below any title
    numeric = (at for at, row in enumerate(cells[start : start + 4]) if any(map(_is_number, row.values())))
    end = start + next(numeric, 1)  # headings may take several rows, and hold no numbers
    headings = [heading for row in cells[start : max(end, start + 1)] for heading in row.items()]
    skipped = {at for at, heading in headings if heading in map(cell_value, skip)}
    body = cells[max(end, start + bool(skipped)) :]
    for column in {column for row in body for column in row}:
        if len(body) > 2 and all(row.get(column) == body[0].get(column) for row in body):
            skipped.add(column)  # a constant describes the table, and is seldom printed in each row
    scored = [{at: value for at, value in row.items() if at not in skipped} for row in body]

    def tokens(rows: list[dict[int, Value]]) -> Counter[str]:
        return Counter(token for row in rows for value in row.values() for token in value)

    return scored, tokens(cells) - tokens(scored)


def _is_number(value: Value) -> bool:
    return value[0][-1].isdigit()


def _row_tokens(line: str) -> list[Token]:
    cells = line.split("\t")
    return [
        Token(text, at if len(cells) > 1 else None)
        for at, cell in enumerate(cells)
        for text in cell_value(cell)
    ]


def _take(value: Value, free: list[Token | None]) -> list[Token]:
    """Claim the first run of tokens that spells a value, so that no other cell can."""
    for at in range(len(free) - len(value) + 1):
        run = [token for token in free[at : at + len(value)] if token]
        if tuple(token.text for token in run) == value:
            free[at : at + len(value)] = [None] * len(value)
            return run
    return []


class _Places:
    """Where each value stands among a reading's rows."""

    def __init__(self, rows: list[list[Token]]) -> None:
        self.count = len(rows)
        self._tokens = [token.text for row in rows for token in row]
        self._row_of = [at for at, row in enumerate(rows) for _ in row]
        self._starts: defaultdict[str, list[int]] = defaultdict(list)
        for at, token in enumerate(self._tokens):
            self._starts[token].append(at)
        self._known: dict[Value, list[tuple[int, int]]] = {}

    def spans(self, value: Value) -> list[tuple[int, int]]:
        """The first and last row of each occurrence."""
        if value not in self._known:
            starts = (
                at for at in self._starts[value[0]] if tuple(self._tokens[at : at + len(value)]) == value
            )
            self._known[value] = [(self._row_of[at], self._row_of[at + len(value) - 1]) for at in starts]
        return self._known[value]

    def rows_with(self, value: Value) -> list[int]:
        return [first for first, _ in self.spans(value)]


def _align_rows(gold: list[dict[int, Value]], places: _Places) -> Iterator[tuple[int, int]]:
    """Give each gold row a run of the reading's rows, in order, for the most hits in the fewest rows."""
    size = places.count + 1
    best = np.zeros(size)  # by how many of the reading's rows are used up
    steps = []
    for row in gold:
        options = np.full((_ROWS_EACH + 1, size), -np.inf)
        options[0] = best
        for taken in range(1, min(_ROWS_EACH, places.count) + 1):
            hits = np.zeros(size)
            for value in row.values():
                ends = [
                    end for first, last in places.spans(value) for end in range(last + 1, first + taken + 1)
                ]
                hits[[end for end in ends if end < size]] += 1
            options[taken, taken:] = best[:-taken] + hits[taken:] - taken / (size * 8)
        reached = options.max(axis=0)
        best = np.maximum.accumulate(reached)
        steps.append(np.where(reached < best, -1, options.argmax(axis=0)).astype(np.int8))

    runs, end = [], places.count
    for step in reversed(steps):
        while step[end] < 0:  # this row of the reading belongs to no gold row
            end -= 1
        runs.append((end - int(step[end]), end))
        end = runs[-1][0]
    return reversed(runs)
