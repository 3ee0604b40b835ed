"""What kind of page this is: its type and script from the witness, its style from what people have said."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import combinations

from collatio.cataloguing import stored
from collatio.errors import RecordError
from collatio.page import Point, Reading, bounds
from collatio.settings.plan import OTHER, UNKNOWN, Kind, PageType
from collatio.sources import Scan
from collatio.workspace import Workspace

_LINES_IN_A_COLUMN = 5


def kind_of(witness: Reading | None, style: str) -> Kind:
    return Kind(_type(witness), witness.script or UNKNOWN, style) if witness else Kind(style=style)


def _type(witness: Reading) -> PageType:
    """A table is a table, and a hand a hand, however many columns it has."""
    amounts: Counter[str] = Counter()
    outlines: dict[int, list[list[Point]]] = defaultdict(list)
    for line in witness.lines:
        kind = "text" if line.region is None else witness.regions[line.region].kind
        amounts[kind] += len(line.text)
        if kind == "text" and line.region is not None and line.polygon:
            outlines[line.region].append(line.polygon)
    if 2 * amounts["table"] > amounts.total():
        return "table"
    if witness.writing == "hand":
        return "hand"
    blocks = [
        bounds([point for outline in each for point in outline])
        for each in outlines.values()
        if len(each) >= _LINES_IN_A_COLUMN
    ]
    for one, other in combinations(blocks, 2):
        across, down = (
            (min(one[at + 2], other[at + 2]) - max(one[at], other[at]))
            / max(1, min(one[at + 2] - one[at], other[at + 2] - other[at]))
            for at in (0, 1)
        )
        if down > 0.5 and across < 0.25:
            return "columns"
    return witness.writing or UNKNOWN


def styles_of(
    scans: Sequence[Scan],
    patterns: Mapping[str, Sequence[str]],
    workspace: Workspace,
    report: Callable[[str], object],
) -> dict[str, str]:
    """Each page's style: that of the first pattern to fit it, else that in the workspace's catalogue."""
    catalogued: dict[str, tuple[str | None, dict[str, str | None]]] = {}
    for location, document in {scan.document.location: scan.document for scan in scans}.items():
        with suppress(RecordError):
            if record := stored(workspace, document):
                catalogued[location] = record.style, {leaf.name: leaf.style for leaf in record.pages}
    wanted = [(style, _key(each)) for style, some in patterns.items() for each in some]
    styles, used = {}, set()
    for scan in scans:
        document = scan.document
        labels = [scan.name, f"{scan.input_name}/{scan.name}", document.title, document.shelfmark]
        labels = list(map(_key, labels)) if wanted else []
        fitting = [(style, each) for style, each in wanted if any(fnmatchcase(x, each) for x in labels)]
        used.update(fitting)
        whole, leaves = catalogued.get(document.location, (None, {}))
        styles[scan.name] = (fitting[0][0] if fitting else whole or leaves.get(scan.name) or OTHER).casefold()
    for style, pattern in wanted:
        if (style, pattern) not in used:
            report(f"The style {style}: no page's name, title or shelfmark fits {pattern!r}")
    return styles


def _key(text: str) -> str:
    text = unicodedata.normalize("NFC", text).casefold().replace("\\", "/")
    return re.sub(r"[\[\]]", "", text)  # common in shelfmarks, and no wildcard here
