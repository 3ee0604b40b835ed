"""Telling from the ledger alone which pages a run would leave as they are."""

import hashlib
from collections.abc import Sequence

from collatio.engines import Composite
from collatio.pipeline.collecting import uncollected
from collatio.pipeline.lineup import Lineup
from collatio.pipeline.run import Run
from collatio.sources import Scan
from collatio.workspace import Workspace


class Marks:
    """A mark stands for all that a run brings to a page. It lapses when the page's files change."""

    def __init__(self, lineup: Lineup, has_metadata: bool) -> None:
        self._lineup, self._has_metadata = lineup, has_metadata
        self._is_checked = any(isinstance(each.engine, Composite) for each in lineup.engines)

    def of(self, scan: Scan) -> str:
        try:
            settings = " ".join([each.engine.settings(scan) for each in self._lineup.engines])
            check = self._lineup.witness.stamp(scan) if self._is_checked else ""
        except Exception:  # reading the page will say what is wrong
            return ""
        place = *vars(scan.source).values(), *vars(scan.document).values(), scan.label, scan.order
        brought = f"{settings} {check} {scan.stamp} {place} {self._has_metadata}"
        return hashlib.sha256(brought.encode(errors="replace")).hexdigest()[:16]

    @uncollected()
    def unsettled(self, workspace: Workspace, scans: Sequence[Scan], run: Run) -> list[Scan]:
        """The pages that need work. The others are counted into `run`."""
        left = {scan.name: scan for scan in scans}
        for brief in workspace.remembered(list(left)):
            if brief.mark and brief.mark == self.of(left[brief.name]):
                del left[brief.name]
                run.count(brief)
        run.reused += len(scans) - len(left)
        return list(left.values())
