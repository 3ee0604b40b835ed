"""Joining broken lines, grouping lines into regions, and putting both in reading order."""

from collections import Counter

import numpy as np

from collatio.reader.strip import Array, Track


def arrange(tracks: list[Track], right_to_left: bool = False) -> list[list[Track]]:
    """Regions in reading order, each with its lines. Glosses and marginal notes follow the main text."""
    if not tracks:
        return []
    usual = _usual_size(tracks)
    for track in tracks:
        if track.role == "gloss" and track.size > 0.85 * usual:
            track.role = "text"
    glosses = [track for track in tracks if track.role == "gloss"]
    slope = _slope(tracks)
    lines = _joined(_parted([track for track in tracks if track.role != "gloss"], slope), slope)
    blocks = _blocks(lines, slope)
    for block in blocks:
        _agree_on_role(block, usual)
    parts = [[block for block in blocks if (block[0].role == "margin") == aside] for aside in (False, True)]
    regions = [region for part in parts for region in _merged(_ordered(part, slope, right_to_left), slope)]
    glosses.sort(key=lambda track: track.baseline[0, 1])
    return [*regions, glosses] if glosses else regions


def _usual_size(tracks: list[Track]) -> float:
    return float(np.median(np.repeat([t.size for t in tracks], [1 + int(t.length / t.size) for t in tracks])))


def _slope(tracks: list[Track]) -> float:
    across, down = np.sum([track.baseline[-1] - track.baseline[0] for track in tracks], axis=0)
    return float(down / across)


def _measures(tracks: list[Track], slope: float) -> Array:
    """Rows of left, right, height at the left, height at the right and size, with the page's skew undone."""
    first, last = (np.array([track.baseline[end] for track in tracks]).reshape(-1, 2) for end in (0, -1))
    xs = [point[:, 0] + slope * point[:, 1] for point in (first, last)]
    ys = [point[:, 1] - slope * point[:, 0] for point in (first, last)]
    return np.array([*xs, *ys, [track.size for track in tracks]], np.float32)


def _parted(tracks: list[Track], slope: float) -> list[Track]:
    """Cut a line that runs across a gutter which the lines above and below it respect."""
    left, right, start, end, size = _measures(tracks, slope)
    middle = (start + end) / 2
    pieces = []
    for i, track in enumerate(tracks):
        drop = middle - middle[i]
        around = np.flatnonzero(
            (abs(drop) < 7 * size[i]) & (abs(drop) > 0.5 * size[i]) & (right - left > 3 * size)
        )
        around = around[abs(np.log(size[around] / size[i])) < 0.3]  # a headline may span columns
        lefts, rights, drops = left[around], right[around], drop[around]
        done = left[i]
        for edge in np.sort(lefts[(lefts > left[i] + 2 * size[i]) & (lefts < right[i] - 2 * size[i])]):
            starting = (lefts >= edge) & (lefts < edge + size[i])
            ending = (rights < edge + 0.5 * size[i]) & (rights > edge - 4 * size[i])
            crossing = (lefts < edge - size[i]) & (rights > edge + size[i])
            both_sides = (drops[starting] > 0).any() and (drops[starting] < 0).any()
            if (
                both_sides
                and edge > done + 2 * size[i]
                and min(starting.sum(), ending.sum()) > max(2, crossing.sum())
            ):
                shift = slope * track.baseline[:, 1].mean()
                pieces.append(_stretch(track, -np.inf, min(edge, rights[ending].max()) - shift))
                track, done = _stretch(track, edge - shift, np.inf), edge
        pieces.append(track)
    return [piece for piece in pieces if piece.length > 0]


def _stretch(track: Track, low: float, high: float) -> Track:
    xs, ys = track.baseline.T
    within = np.unique(np.clip(xs, low, high))
    return Track(np.column_stack([within, np.interp(within, xs, ys)]), track.size, track.role)


def _joined(tracks: list[Track], slope: float) -> list[Track]:
    """Join pieces of one line, unless the gap between them runs on up or down the page as a gutter."""
    left, right, start, end, size = _measures(tracks, slope)
    middle = (start + end) / 2
    following: dict[int, int] = {}
    for i in np.argsort(right).tolist():
        gap = left - right[i]
        level = (abs(start - end[i]) < 0.45 * size[i]) & (abs(np.log(size / size[i])) < 0.4)
        near = np.flatnonzero(
            level & (gap > -size[i]) & (gap < 3 * size[i]) & (left > left[i]) & (right > right[i])
        )
        if not len(near) or (j := int(near[gap[near].argmin()])) in following.values():
            continue
        around = (abs(middle - end[i]) < 4.5 * size[i]) & (abs(middle - end[i]) > 0.5 * size[i])
        crossing = around & (left < right[i] - size[i]) & (right > left[j] + size[i])
        flanking = around & ~crossing & ((abs(left - left[j]) < size[i]) | (abs(right - right[i]) < size[i]))
        if flanking.sum() <= crossing.sum() and (crossing.any() or gap[j] < 1.5 * size[i]):
            following[i] = j
    return [_whole([tracks[i] for i in chain]) for chain in _chains(following, len(tracks))]


def _whole(pieces: list[Track]) -> Track:
    points = np.vstack([piece.baseline for piece in pieces])
    onward = points[:, 0] >= np.maximum.accumulate(points[:, 0])
    longest = max(pieces, key=lambda piece: piece.length)
    return Track(points[onward], longest.size, longest.role)


def _chains(following: dict[int, int], count: int) -> list[list[int]]:
    chains = [[first] for first in sorted(set(range(count)) - set(following.values()))]
    for chain in chains:
        while chain[-1] in following:
            chain.append(following[chain[-1]])
    return chains


def _blocks(tracks: list[Track], slope: float) -> list[list[Track]]:
    """Runs of lines in which each has just one neighbour above and one below."""
    left, right, start, end, size = _measures(tracks, slope)
    middle = (start + end) / 2
    below = []
    for i in range(len(tracks)):
        drop = middle - middle[i]
        under = (
            (np.minimum(right, right[i]) > np.maximum(left, left[i])) & (drop > 0) & (drop < 2.5 * size[i])
        )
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
    return [[tracks[i] for i in chain] for chain in _chains(following, len(tracks))]


def _agree_on_role(block: list[Track], usual: float) -> None:
    lengths = Counter[str]()
    for track in block:
        lengths[track.role] += int(track.length)
    role = lengths.most_common(1)[0][0]
    # Moving a passage of the text to the end does more harm than leaving a note in its place.
    if (
        role == "margin"
        and max(track.length for track in block) > 10 * usual
        and _usual_size(block) > 0.9 * usual
    ):
        role = "text"
    for track in block:
        track.role = role


def _extents(blocks: list[list[Track]], slope: float) -> Array:
    """Rows of left, right, top and bottom, drawn in a little so that neighbours do not overlap."""
    extents = []
    for block in blocks:
        left, right, start, end, size = _measures(block, slope)
        middle, first, last = (start + end) / 2, np.quantile(left, 0.15), np.quantile(right, 0.85)
        inset = min(0.5 * size.mean(), 0.25 * (last - first))
        extents.append([first + inset, last - inset, middle[0] - 0.55 * size[0], middle[-1]])
    return np.array(extents, np.float32).reshape(-1, 4).T


def _ordered(blocks: list[list[Track]], slope: float, right_to_left: bool) -> list[list[Track]]:
    """A block waits for those above it and those before it. Reading goes down a column while it can."""
    left, right, top, bottom = _extents(blocks, slope)
    sideways = -right if right_to_left else left
    stacked = np.minimum.outer(right, right) > np.maximum.outer(left, left)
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
