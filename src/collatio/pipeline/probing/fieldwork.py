"""The reading that a probe does: a survey of the collection, and then each entrant on a few pages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from collatio.checks import Evidence
from collatio.engines import Named
from collatio.errors import UsageError
from collatio.pipeline.composing import Allowance
from collatio.pipeline.kinds import kind_of
from collatio.pipeline.probing.sampling import SURVEYED, Sighting, most_useful, spread
from collatio.pipeline.probing.trials import Timing, Trial, try_out
from collatio.pipeline.sitting import Sitting
from collatio.sources import Scan
from collatio.workspace import Workspace


class Fieldwork:
    """The survey is kept in the sitting's workspace, so that a person sees only the few pages in `cache`."""

    def __init__(
        self,
        sitting: Sitting,
        cache: Workspace,
        witness: Named,
        styles: Mapping[str, str],
        gold: Mapping[str, str],
        warn: Callable[[str], object],
    ) -> None:
        self._scans, self._witness, self._styles, self._warn = sitting.scans, witness, styles, warn
        self._ledger, self._gold, self.sightings = Allowance(sitting.max_cost), gold, dict[str, Sighting]()
        survey = spread(self._scans, SURVEYED)
        if gold and len(survey) == SURVEYED:
            survey = survey[::2]  # it is now needed only to project
        if others := [scan for scan in survey if scan.name not in gold]:
            self._look(sitting, others)
        self.suggested = most_useful(self.sightings)

        few = self._enrolled(cache, list(gold or self.suggested))
        self._sitting = replace(sitting, workspace=cache, scans=few)
        self.witness_timing = self._look(self._sitting, few) if few else Timing(seconds=0, load=0, pages=0)
        self._few = [scan for scan in few if scan.name in self.sightings]
        if not self._few:
            raise UsageError("None of the pages could be read, or none has any writing")
        self.sample = {scan.name: self.sightings[scan.name] for scan in self._few}
        surveyed = [self.sightings[scan.name] for scan in survey if scan.name in self.sightings]
        self.collection = surveyed or list(self.sample.values())

    def trial(self, named: Named) -> Trial:
        return try_out(self._sitting, named, self._few, self._ledger)

    def offer_more(self) -> None:
        """For a person who checks pages in the cache: those still open there, or else new ones."""
        cache, wanted = self._sitting.workspace, self.sightings.keys() - self._gold.keys()
        if left := [name for name in cache.names() if name in wanted]:
            self.suggested = left
        elif self.suggested:
            self._look(self._sitting, self._enrolled(cache, self.suggested))

    def _enrolled(self, cache: Workspace, names: Sequence[str]) -> list[Scan]:
        wanted = set(names)
        scans = [scan for scan in self._scans if scan.name in wanted]
        for scan, name in zip(scans, cache.enrol(scans), strict=True):
            if name != scan.name:
                raise UsageError(f"{cache.path}: knows {scan.name} as {name}; give another --cache")
        return scans

    def _look(self, sitting: Sitting, scans: Sequence[Scan]) -> Timing:
        trial = try_out(sitting, self._witness, scans, self._ledger)
        for name, reading in trial.readings.items():
            if reading.error:
                self._warn(f"Left out: {reading.error}")
            else:
                kind, length = kind_of(reading, self._styles[name]), Evidence.of(reading).amount or 0
                self.sightings[name] = Sighting(kind, length, reading.expected_cer or 0)
        return trial.timing
