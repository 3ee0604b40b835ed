"""Grouping lines into regions, and putting both in reading order."""

from collections import Counter

import numpy as np

from collatio.reader.pieces import chains, measures, skew, usual_size
from collatio.reader.strip import Array, Track

_GRAZE = 0.1  # of the narrower one's width: lines or blocks that share less do not stand in one column


def arrange(tracks: list[Track], right_to_left: bool = False) -> list[list[Track]]:
    """Regions in reading order, each with its lines. Glosses and marginal notes follow the main text."""
    if not tracks:
        return []
    usual, slope = usual_size(tracks), skew(tracks)
    glosses = [track for track in tracks if track.role == "gloss"]
    blocks = _blocks([track for track in tracks if track.role != "gloss"], slope)
    for block in blocks:
        _agree_on_role(block, usual)
    blocks = _with_tables(blocks, slope, right_to_left)
    parts = [[block for block in blocks if (block[0].role == "margin") == aside] for aside in (False, True)]
    regions = [region for part in parts for region in _merged(_ordered(part, slope, right_to_left), slope)]
    glosses.sort(key=lambda track: track.baseline[0, 1])
    return [*regions, glosses] if glosses else regions


def _blocks(tracks: list[Track], slope: float) -> list[list[Track]]:
    """Runs of lines in which each has just one neighbour above and one below."""
    left, right, start, end, size = measures(tracks, slope)
    middle = (start + end) / 2
    below = []
    for i in range(len(tracks)):
        drop = middle - middle[i]
        shared = np.minimum(right, right[i]) - np.maximum(left, left[i])
        least = _GRAZE * np.minimum(right - left, right[i] - left[i])
        under = (shared > least) & (drop > 0) & (drop < 2.5 * size[i])
        nearest = drop[under].min(initial=np.inf)
        below.append(np.flatnonzero(under & (drop < nearest + 0.5 * size[i])).tolist())
    above = Counter(j for each in below for j in each)
    following = {
        i: each[0]
        for i, each in enumerate(below)
        if len(each) == 1
        and above[each[0]] == 1
        and "furniture" not in (tracks[i].role, tracks[each[0]].role)
    }
    return [[tracks[i] for i in chain] for chain in chains(following, len(tracks))]


def _agree_on_role(block: list[Track], usual: float) -> None:
    lengths = Counter[str]()
    for track in block:
        lengths[track.role] += int(track.length)
    role = lengths.most_common(1)[0][0]
    # Moving a passage of the text to the end does more harm than leaving a note in its place.
    if (
        role == "margin"
        and max(track.length for track in block) > 10 * usual
        and usual_size(block) > 0.9 * usual
    ):
        role = "text"
    for track in block:
        track.role = role


def _with_tables(blocks: list[list[Track]], slope: float, right_to_left: bool) -> list[list[Track]]:
    """Gather each table into one block, row by row. It is told by a column of short cells between others."""
    tracks = [track for block in blocks for track in block if track.role == "text"]
    left, right, start, end, size = measures(tracks, slope)
    middle, widths = (start + end) / 2, (right - left) / size
    place = {id(track): i for i, track in enumerate(tracks)}
    free, tables = np.ones(len(tracks), bool), []
    for block in blocks:
        cells = [place[id(track)] for track in block if id(track) in place]
        if len(cells) < 4 or not free[cells].all() or not 1.5 < np.median(widths[cells]) < 5:
            continue
        rows = [np.flatnonzero(free & (abs(middle - middle[i]) < 0.45 * size[i])) for i in cells]
        # Numbers beside two columns of prose have long lines on both sides, and are no table.
        is_row = [len(row) > 2 and (widths[row] > 11).sum() < 2 for row in rows]
        if np.mean(is_row) < 0.7:
            continue
        inside = np.flatnonzero(
            free & (middle > middle[cells[0]] - size / 2) & (middle < middle[cells[-1]] + size / 2)
        )
        free[inside] = False
        row_of = np.searchsorted(
            middle[cells], middle[inside] + size[inside] / 2
        )  # a wrapped cell stays in its row
        wrapped = middle[inside] - middle[cells][row_of - 1] > size[inside] / 2
        order = np.lexsort((-left[inside] if right_to_left else left[inside], wrapped, row_of))
        tables.append([tracks[i] for i in inside[order]])
        centres = (left + right) * (-0.5 if right_to_left else 0.5)
        columns = np.sort(centres[max(rows, key=len)])
        for i, row in zip(inside.tolist(), row_of.tolist(), strict=True):
            tracks[i].role, tracks[i].cell = (
                "table",
                (max(0, row - 1), int(abs(columns - centres[i]).argmin())),
            )
    rest = ([track for track in block if track.role != "table"] for block in blocks)
    return [block for block in rest if block] + tables


def _extents(blocks: list[list[Track]], slope: float) -> Array:
    """Rows of left, right, top and bottom, drawn in a little so that neighbours do not overlap."""
    extents = []
    for block in blocks:
        left, right, start, end, size = measures(block, slope)
        middle, first, last = (start + end) / 2, np.quantile(left, 0.15), np.quantile(right, 0.85)
        inset = min(0.5 * size.mean(), 0.25 * (last - first))
        extents.append([first + inset, last - inset, middle[0] - 0.55 * size[0], middle[-1]])
    return np.array(extents, np.float32).reshape(-1, 4).T


def _ordered(blocks: list[list[Track]], slope: float, right_to_left: bool) -> list[list[Track]]:
    """A block waits for those above it and those before it. Reading goes down a column while it can."""
    left, right, top, bottom = _extents(blocks, slope)
    sideways = -right if right_to_left else left
    shared = np.minimum.outer(right, right) - np.maximum.outer(left, left)
    stacked = shared > _GRAZE * np.minimum.outer(right - left, right - left)
    abreast = np.minimum.outer(bottom, bottom) > np.maximum.outer(top, top)
    before = np.where(stacked, np.less.outer(top, top), abreast & np.less.outer(sideways, sideways))
    unread, order = np.ones(len(blocks), bool), list[int]()

    def highest(among: Array) -> int:
        return int(np.where(among, top, np.inf).argmin())

    while unread.any():
        onward = unread & stacked[order[-1]] if order else unread
        chosen, open_ = highest(onward if onward.any() else unread), unread.copy()
        # Each block is visited once, so that blocks which wait for each other in a ring do not stall.
        while (awaited := open_ & before[:, chosen]).any():
            open_[chosen] = False
            chosen = highest(awaited)
        order.append(chosen)
        unread[chosen] = False
    return [blocks[i] for i in order]


def _merged(blocks: list[list[Track]], slope: float) -> list[list[Track]]:
    """Blocks that follow each other closely down one column are one region."""
    left, right, top, bottom = _extents(blocks, slope)
    regions: list[list[Track]] = []
    for i, block in enumerate(blocks):
        if (
            i
            and block[0].role == blocks[i - 1][0].role
            and min(right[i], right[i - 1]) > max(left[i], left[i - 1])
            and abs(top[i] - bottom[i - 1]) < 1.5 * block[0].size
        ):
            regions[-1] += block
        else:
            regions.append(list(block))
    return regions
