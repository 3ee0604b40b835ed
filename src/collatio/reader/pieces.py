"""Mending the layout model's lines: cutting those that cross a gutter, and joining those broken by a gap."""

import numpy as np

from collatio.reader.strip import Array, Track


def mended(tracks: list[Track]) -> list[Track]:
    if not tracks:
        return []
    usual, slope = usual_size(tracks), skew(tracks)
    for track in tracks:
        if track.role == "gloss" and track.size > 0.85 * usual:
            track.role = "text"
    lines = _joined(_parted([track for track in tracks if track.role != "gloss"], slope), slope)
    return lines + [track for track in tracks if track.role == "gloss"]


def usual_size(tracks: list[Track]) -> float:
    return float(np.median(np.repeat([t.size for t in tracks], [1 + int(t.length / t.size) for t in tracks])))


def skew(tracks: list[Track]) -> float:
    across, down = np.sum([track.baseline[-1] - track.baseline[0] for track in tracks], axis=0)
    return float(down / across)


def measures(tracks: list[Track], slope: float) -> Array:
    """Rows of left, right, height at the left, height at the right and size, with the page's skew undone."""
    first, last = (np.array([track.baseline[end] for track in tracks]).reshape(-1, 2) for end in (0, -1))
    xs = [point[:, 0] + slope * point[:, 1] for point in (first, last)]
    ys = [point[:, 1] - slope * point[:, 0] for point in (first, last)]
    return np.array([*xs, *ys, [track.size for track in tracks]], np.float32)


def _parted(tracks: list[Track], slope: float) -> list[Track]:
    """Cut a line that runs across a gutter which the lines above and below it respect."""
    left, right, start, end, size = measures(tracks, slope)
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
    left, right, start, end, size = measures(tracks, slope)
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
    return [_whole([tracks[i] for i in chain]) for chain in chains(following, len(tracks))]


def _whole(pieces: list[Track]) -> Track:
    points = np.vstack([piece.baseline for piece in pieces])
    onward = points[:, 0] >= np.maximum.accumulate(points[:, 0])
    longest = max(pieces, key=lambda piece: piece.length)
    return Track(points[onward], longest.size, longest.role)


def chains(following: dict[int, int], count: int) -> list[list[int]]:
    found = [[first] for first in sorted(set(range(count)) - set(following.values()))]
    for chain in found:
        while chain[-1] in following:
            chain.append(following[chain[-1]])
    return found
