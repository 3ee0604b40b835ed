"""One HTML file with the figures, the plots and each page's image and differences."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from collatio.errors import InputError
from collatio.reports import plots, wording
from collatio.reports.diff import Piece, diff
from collatio.reports.images import Images
from collatio.reports.output import render
from collatio.scoring import GoldPage, Scores
from collatio.scoring.pages import NOTHING, Pair
from collatio.scoring.results import PageScore
from collatio.scoring.translations import RANKING, TranslationScores
from collatio.text.letters import direction_of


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


def write_html(scores: Scores | TranslationScores, path: Path, pages: int = 200) -> None:
    """Figures cover every page. Images and texts are shown for the hardest `pages`."""
    summary, leaderboards, details = wording.of(scores)
    name, shown = (
        ("scores.html", _transcriptions(scores, pages))
        if isinstance(scores, Scores)
        else ("translations.html", _translations(scores, pages))
    )
    render(name, path, scores=scores, summary=summary, leaderboards=leaderboards, details=details, **shown)


def _transcriptions(scores: Scores, pages: int) -> dict[str, object]:
    def difficulty(at: int) -> float:
        counts = [system.pages[at].ranking for system in scores.systems]
        return sum(errors.character_edits / max(1, errors.characters) for errors in counts)

    images = Images(scores.study.image_folders)
    hardest = sorted(range(len(scores.study.gold)), key=difficulty, reverse=True)[:pages]
    sheets = [_sheet(scores, at, images) for at in hardest]
    return {"spreads": plots.spreads(scores), "prices": plots.prices(scores), "sheets": sheets}


def _translations(scores: TranslationScores, pages: int) -> dict[str, object]:
    def ease(at: int) -> float:
        return sum(system.segments[at].scores[RANKING] for system in scores.systems)

    def image(gold: GoldPage) -> str | None:
        with suppress(InputError):
            return None if gold.private else Images([]).data_url(gold)
        return None

    segments = scores.trial.segments
    hardest = sorted(range(len(segments)), key=ease)[:pages]
    return {"lines": plots.fits(scores), "sheets": [(at, image(segments[at].gold)) for at in hardest]}


def _sheet(scores: Scores, at: int, images: Images) -> _Sheet:
    study, gold = scores.study, scores.study.gold[at]
    sheet = _Sheet(gold.name, gold.private, {system.name: system.pages[at] for system in scores.systems})
    if gold.private:  # a good reading gives the gold away too
        return sheet
    profile = study.options.profiles[0]
    lines = profile.fold(gold.reading.text)
    sheet.direction = direction_of(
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
