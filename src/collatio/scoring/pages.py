"""Every figure for one reading of one page."""

from collections.abc import Set
from functools import cached_property

from collatio.page import Reading
from collatio.scoring.chunks import measure_chunks, split_chunks
from collatio.scoring.classes import classify
from collatio.scoring.corrections import measure_corrections
from collatio.scoring.located import Location, excerpt, measure_location
from collatio.scoring.rates import Errors, count_errors, count_folded
from collatio.scoring.results import Measures, PageScore
from collatio.scoring.study import GoldPage, Options, Study
from collatio.scoring.tables import MAX_ROWS, measure_cells, table_rows
from collatio.scoring.words import measure_words, stop_words
from collatio.text.failures import Diagnosis, diagnose
from collatio.text.markup import strip_markup
from collatio.text.profiles import Profile

NOTHING = Reading(finish="error")


class Pair:
    """A gold page and a reading of it, as each profile sees them."""

    def __init__(self, gold: GoldPage, reading: Reading, options: Options) -> None:
        self.gold = gold
        self.text = "" if reading.finish == "error" else reading.text
        self.location: Location | None = None
        self._views: dict[Profile, tuple[str, str]] = {}
        if options.located:
            content = options.profiles[0].content()
            self.location = measure_location(
                content.normalise(gold.reading.text), content.normalise(self.text)
            )

    def errors(self, profile: Profile) -> Errors:
        if self.location:
            return count_folded(*self.under(profile), profile)
        return count_errors(self.gold.reading.text, self.text, profile)

    def under(self, profile: Profile) -> tuple[str, str]:
        if profile not in self._views:
            gold, text = profile.normalise(self.gold.reading.text), profile.normalise(self.text)
            if self.location:
                text = excerpt(gold, text) if self.location.located else ""
            self._views[profile] = gold, text
        return self._views[profile]


class PageScorer:
    def __init__(self, study: Study) -> None:
        self._gold, self._options = study.gold, study.options
        self._content = study.options.profiles[0].content()

    def score(self, gold: GoldPage, reading: Reading) -> PageScore:
        pair, options = Pair(gold, reading, self._options), self._options
        diagnosis = self._diagnose(pair, reading)
        wanted = options.measures or options.located or gold.corrected is not None
        return PageScore(
            id=gold.name,
            profiles={one.name: pair.errors(one) for one in options.profiles},
            label=diagnosis.label,
            signals=diagnosis.signals,
            measures=self._measure(pair) if wanted else None,
            seconds=reading.seconds,
            cost=reading.cost,
        )

    def _diagnose(self, pair: Pair, reading: Reading) -> Diagnosis:
        gold = pair.gold.reading.text
        expected = None if pair.location else len(" ".join(gold.split()))
        found = diagnose(strip_markup(pair.text), expected, reading.finish)
        # A blank leaf is rightly empty, and a litany rightly repeats.
        if found.label != "clean" and reading.finish == "stop" and diagnose(gold).label == found.label:
            return Diagnosis(
                "clean" if found.signals.words <= 1.5 * len(gold.split()) else found.label, found.signals
            )
        return found

    def _measure(self, pair: Pair) -> Measures:
        options, gold = self._options, pair.gold
        ranking, content = options.profiles[0], self._content
        found = Measures(located=pair.location)
        if "errors" in options.measures:
            found.errors = classify(*pair.under(ranking.with_marks()))
        if "words" in options.measures:
            found.words = measure_words(*pair.under(content), self._stop_words, self._dictionary)
        if "chunks" in options.measures:
            chunks = [content.normalise(chunk) for chunk in split_chunks(gold.reading)]
            found.chunks = measure_chunks(chunks, content.normalise(pair.text))
        if "tables" in options.measures:
            table = table_rows(strip_markup(gold.reading.text))
            if 0 < len(table) <= MAX_ROWS:
                found.tables = measure_cells(table, strip_markup(pair.text), options.skip_columns)
        if gold.corrected is not None:
            verbatim, text = pair.under(ranking)
            found.corrections = measure_corrections(verbatim, ranking.normalise(gold.corrected), text)
        return found

    @cached_property
    def _stop_words(self) -> Set[str]:
        if self._options.stop_words is not None:
            return set(map(self._content.normalise, self._options.stop_words))
        return stop_words(self._content.normalise(page.reading.text) for page in self._gold)

    @cached_property
    def _dictionary(self) -> Set[str] | None:
        """The gold's own words count too: no list has the names in a collection."""
        if self._options.dictionary is None:
            return None
        texts = [" ".join(self._options.dictionary), *(page.reading.text for page in self._gold)]
        return {word for text in texts for word in self._content.normalise(text).split()}
