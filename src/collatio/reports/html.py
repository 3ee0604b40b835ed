"""One HTML file with the figures, the plots and each page's image and differences."""

from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from collatio.errors import InputError
from collatio.reports import plots, tables
from collatio.reports.diff import Piece, diff, direction
from collatio.reports.images import Images
from collatio.reports.output import write
from collatio.scoring import Scores
from collatio.scoring.pages import NOTHING, Pair
from collatio.scoring.results import PageScore


@dataclass
class _Sheet:
    """What the report shows of one page."""

    name: str
    private: bool
    scores: dict[str, PageScore]  # by system
    direction: str = "ltr"
    image: str | None = None
    image_error: str = ""
    diffs: dict[str, list[Piece]] = field(default_factory=dict)


def write_html(scores: Scores, path: Path, pages: int = 200) -> None:
    """Figures cover every page. Images and differences are shown for the `pages` with the highest CER."""

    def difficulty(at: int) -> float:
        counts = [system.pages[at].ranking for system in scores.systems]
        return sum(errors.character_edits / max(1, errors.characters) for errors in counts)

    images = Images(scores.study.image_folders)
    hardest = sorted(range(len(scores.study.gold)), key=difficulty, reverse=True)[:pages]
    environment = Environment(
        loader=PackageLoader("collatio.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = tables.percent
    text = environment.get_template("scores.html").render(
        scores=scores,
        summary=tables.summary(scores),
        leaderboards=list(tables.leaderboards(scores)),
        details=list(tables.details(scores)),
        spreads=plots.spreads(scores),
        prices=plots.prices(scores),
        sheets=[_sheet(scores, at, images) for at in hardest],
    )
    write(path, text.encode(errors="replace"))


def _sheet(scores: Scores, at: int, images: Images) -> _Sheet:
    study, gold = scores.study, scores.study.gold[at]
    sheet = _Sheet(gold.name, gold.private, {system.name: system.pages[at] for system in scores.systems})
    if gold.private:  # a good reading gives the gold away too
        return sheet
    profile = study.options.profiles[0]
    lines = profile.fold(gold.reading.text)
    sheet.direction = direction(
        lines or "".join(s.readings.get(gold.name, NOTHING).text for s in study.systems)
    )
    for system in study.systems:
        _, text = Pair(gold, system.readings.get(gold.name, NOTHING), study.options).under(profile)
        sheet.diffs[system.name] = diff(lines, text)
    try:
        sheet.image = images.data_url(gold)
    except InputError as error:
        sheet.image_error = str(error)
    return sheet
