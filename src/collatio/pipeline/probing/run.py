"""The probe from inputs to plan."""

import logging
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from collatio.checks import Evidence
from collatio.engines import Named, Options
from collatio.engines.witness import Witness
from collatio.errors import UsageError
from collatio.pipeline import restriction
from collatio.pipeline.composing import Allowance
from collatio.pipeline.kinds import kind_of, styles_of
from collatio.pipeline.lineup import kind_of_engine
from collatio.pipeline.probing.entrants import Entrant, entrants
from collatio.pipeline.probing.findings import Findings
from collatio.pipeline.probing.plan_file import write_plan
from collatio.pipeline.probing.sampling import SURVEYED, Sighting, gold_of, most_useful, spread
from collatio.pipeline.probing.trials import Trial, try_out
from collatio.pipeline.run import Run
from collatio.pipeline.sitting import Sitting
from collatio.pipeline.transcription import PathLike, admit, check_limit, enrolled, listing_of, options_of
from collatio.pipeline.workers import Pool, cores
from collatio.scoring.probed import Probe
from collatio.settings import NAME, load
from collatio.settings.plan import listed
from collatio.sources import Scan, apply_metadata
from collatio.text.profiles import choose
from collatio.workspace import Workspace

_log = logging.getLogger("collatio")


def probe(
    inputs: PathLike | Sequence[PathLike],
    out: PathLike = "PLAN.toml",
    *,
    gold: PathLike | None = None,
    engine: str | Sequence[str] = (),
    prior: str | Sequence[str] = (),
    prompt: PathLike | Sequence[PathLike] = (),
    preprocess: str | Sequence[str] = "sharpen",
    max_pixels: int | Sequence[int] = (),
    by: str | Sequence[str] = (),
    style: str | Sequence[str] = (),
    profile: str | None = None,
    gpu_hour: float | None = None,
    cache: PathLike | None = None,
    lang: str | Sequence[str] = (),
    lines: bool = False,
    pages: str | None = None,
    metadata: PathLike | None = None,
    jobs: int | None = None,
    settings: PathLike | None = None,
    restricted: bool = False,
    max_cost: float | None = None,
    progress: Callable[[Run], None] | None = None,
    report: Callable[[str], object] = _log.warning,
    **tuning: object,
) -> Probe:
    """Compare ways of reading on the pages of `inputs` that have `gold`, and write a plan to `out`.

    Each `engine` is tried as it is, and then with each `prior`, `prompt`, `preprocess`, `max_pixels` and `by`
    in turn. `style` is "NAME=PATTERN", and `gpu_hour` the price of a model that is not paid by the token.
    Readings are kept in the workspace `cache`, whose checked pages are the gold if none is given. Without
    gold, the result names the pages to transcribe. The other arguments are as for `transcribe`.
    """
    file, warnings = Path(out).expanduser(), list[str]()
    if file.suffix.lower() != ".toml" or file.is_dir():
        raise UsageError(f"{out}: name a file for the plan, such as PLAN.toml")
    if gpu_hour is not None and not 0 <= gpu_hour < 1e6:
        raise UsageError("--gpu-hour must be a number of US dollars, 0 or more")
    configured, workspace = load(settings), Workspace(cache or file.with_name(f"{file.stem}-probe"))
    options = options_of(lang, lines, jobs, configured.engines, tuning)
    changes = {"prior": prior, "prompt": prompt, "preprocess": preprocess, "max_pixels": max_pixels, "by": by}
    names = list(map(str, listed(engine))) or ["builtin"]
    ways = entrants(names, {setting: listed(values) for setting, values in changes.items()}, options)
    patterns, scoring = _patterns(style), choose([profile])[0] if profile else None
    witness, engines = Witness(options).named, [way.make(options) for way in ways]
    check_limit(max_cost, engines)

    def warn(message: str) -> None:
        warnings.append(message)
        report(message)

    scans = listing_of(inputs, pages, workspace).scans
    scans = apply_metadata(scans, Path(metadata), warn) if metadata else scans
    cause = "--restricted" if restricted else str(settings or NAME) if configured.restricted else None
    admit([witness, *engines], scans, workspace, cause, dry_run=True)
    admit(_served(ways, engines, options), scans, workspace, cause, dry_run=False)
    workspace.enrol([])  # or it would take the records of the survey, which lies within it, for its own
    surveyed = Workspace(workspace.private / "survey")  # apart, so that a person sees only the few pages
    scans = enrolled(scans, surveyed)
    if cause:
        restriction.mark(workspace)
    texts = gold_of(Path(gold or workspace.path).expanduser(), scans, warn)
    if gold and not texts:
        raise UsageError(f"{gold}: holds no transcription with any text, nor a page marked as checked")
    styles, ledger = styles_of(scans, patterns, workspace, warn), Allowance(max_cost)

    with closing(Pool(min(jobs or cores(), cores(), len(scans)))) as pool:
        sitting = Sitting(surveyed, scans, pool, bool(metadata), None, progress or (lambda _: None), report)
        survey = spread(scans, SURVEYED)
        others = [scan for scan in survey if scan.name not in texts]
        sightings = _sightings(try_out(sitting, witness, others, ledger), styles, warn) if others else {}
        suggested = most_useful(sightings)

        few = [scan for scan in scans if scan.name in (texts or suggested)]
        sitting = replace(sitting, workspace=workspace, scans=_enrolled_as_named(few, workspace))
        seen = try_out(sitting, witness, few, ledger) if few else None
        sightings |= _sightings(seen, styles, warn) if seen else {}
        few = [scan for scan in few if scan.name in sightings]
        if not (few and seen):
            raise UsageError("None of the pages could be read, or none has any writing")
        # Each is made anew, so that one model at a time is in memory.
        trials = [try_out(sitting, way.make(options), few, ledger) for way in ways]

        collection = [sightings[scan.name] for scan in survey if scan.name in sightings] or [
            *sightings.values()
        ]
        sample = {scan.name: sightings[scan.name] for scan in few}
        findings = Findings(
            ways, trials, sample, texts, scoring, collection, len(scans), gpu_hour, seen.timing
        )
        result = findings.result(file, workspace.path)
        if not texts:  # a person should start from the likeliest text
            try_out(sitting, ways[findings.choice.usual].make(options), few, ledger)
        elif not (gold or result.sure) and (
            left := [x for x in workspace.names() if x in sightings.keys() - texts]
        ):
            suggested = left  # of those that the last probe picked
        elif not (gold or result.sure) and (more := [scan for scan in scans if scan.name in suggested]):
            try_out(sitting, witness, _enrolled_as_named(more, workspace), ledger)

    if not result.sure:
        result.to_transcribe = {name: str(sightings[name].kind) for name in suggested}
    for message in findings.cautions(result):
        warn(message)
    result.warnings = warnings
    restricts = {"restricted": True} if cause else {}
    write_plan(result, ways, findings.choice, options, {"styles": patterns, **restricts}, workspace, warn)
    return result


def _patterns(given: str | Sequence[str]) -> dict[str, list[str]]:
    patterns: dict[str, list[str]] = {}
    for each in map(str, listed(given)):
        name, _, pattern = (part.strip() for part in each.partition("="))
        if not (name and pattern):
            raise UsageError(f"--style {each}: give a style and a pattern, such as maghribi=box3/*")
        patterns.setdefault(name.casefold(), []).append(pattern)
    return patterns


def _served(ways: Sequence[Entrant], engines: Sequence[Named], options: Options) -> list[Named]:
    """One engine for each server. A model in this process shows whether it is ready only by loading."""
    pairs = zip(ways, engines, strict=True)
    return [
        named
        for way, named in pairs
        if way.label == way.base and kind_of_engine(way.given, options) not in ("local", "trocr")
    ]


def _enrolled_as_named(scans: Sequence[Scan], workspace: Workspace) -> Sequence[Scan]:
    for scan, name in zip(scans, workspace.enrol(scans), strict=True):
        if name != scan.name:
            raise UsageError(f"{workspace.path}: knows {scan.name} as {name}; give another --cache")
    return scans


def _sightings(trial: Trial, styles: dict[str, str], warn: Callable[[str], object]) -> dict[str, Sighting]:
    found = {}
    for name, reading in trial.readings.items():
        if reading.error:
            warn(f"Left out: {reading.error}")
        else:
            length = Evidence.of(reading).amount or 0
            found[name] = Sighting(kind_of(reading, styles[name]), length, reading.expected_cer or 0)
    return found
