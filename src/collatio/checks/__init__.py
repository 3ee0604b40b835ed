"""Everything that doubts a reading."""

from collatio.checks.collation import collate
from collatio.checks.evidence import Evidence, can_read
from collatio.checks.ink import has_ink
from collatio.checks.loops import LoopWatch
from collatio.checks.marking import check
from collatio.checks.verdict import Verdict, ending, judge

__all__ = ["Evidence", "LoopWatch", "Verdict", "can_read", "check", "collate", "ending", "has_ink", "judge"]
