"""Dividing a run's pages among jobs that never speak to each other."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from collatio.engines import Options
from collatio.errors import UsageError
from collatio.settings.plan import Plan
from collatio.sources import Scan

MOST = 100_000
_NUMBERED = re.compile(r"(.*?)(\d{1,18})(\D*)")


class Shard(NamedTuple):
    number: int = 1
    of: int = 1

    @classmethod
    def parse(cls, given: str | tuple[int, int]) -> "Shard":
        text = "/".join(map(str, given)) if isinstance(given, tuple) else str(given)
        found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
        if not found or not 1 <= int(found[1]) <= int(found[2]) <= MOST:
            raise UsageError(
                f"--shard {text}: give K/N, such as 2/8, with K from 1 to N and N up to {MOST:,}"
            )
        return cls(int(found[1]), int(found[2]))


@dataclass
class Part:
    """What one shard knows of the run that it is a part of."""

    whole: Callable[[], Sequence[Scan]]  # the pages of all the shards
    max_cost: float | None = None  # of them all together, if they share a limit


def shard_of(name: str, count: int) -> int:
    """By the name alone, so that no page moves when others come or go.

    Each run of `count` numbered pages is dealt round, which keeps small shards even. The deal starts at a
    place of its own for each run, or pages numbered 10, 20, 30 would all meet.
    """
    found = _NUMBERED.fullmatch(name)
    stem, number = (found[1] + found[3], int(found[2]) - 1) if found else (name, 0)
    start = hashlib.sha256(f"{stem}/{number // count}".encode()).digest()
    return (int.from_bytes(start[:8]) + number) % count + 1


def task_of(scans: Sequence[Scan], plan: Plan, options: Options) -> str:
    """Stands for the pages and for how they are first read. Each job may have its server's address."""
    first = [plan.engine, plan.rules, plan.styles, options.languages, options.lines, options.tuning]
    asked = re.sub(r"@[^'\"]*", "", repr([first, options.definitions]))
    pages = "\n".join(sorted(f"{scan.name} {scan.stamp}" for scan in scans))
    return hashlib.sha256(f"{asked}\n{pages}".encode()).hexdigest()[:16]
