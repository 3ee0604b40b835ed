"""The probe from inputs to plan."""

import logging
from collections.abc import Callable, Sequence
from contextlib import closing

from collatio.engines import Named, Options
from collatio.engines.witness import Witness
from collatio.errors import UsageError
from collatio.pipeline.kinds import styles_of
from collatio.pipeline.lineup import kind_of_engine
from collatio.pipeline.preparation import check_limit, enrolled, listing_of, options_of
from collatio.pipeline.probing.entrants import Entrant, entrants
from collatio.pipeline.probing.fieldwork import Fieldwork
from collatio.pipeline.probing.findings import Findings
from collatio.pipeline.probing.plan_file import plan_text, write_plan
from collatio.pipeline.probing.sampling import gold_of
from collatio.pipeline.restriction import admit, restricting
from collatio.pipeline.run import Run
from collatio.pipeline.sitting import Sitting
from collatio.pipeline.workers import Pool
from collatio.scoring.probed import Probe
from collatio.settings import load
from collatio.settings.values import several
from collatio.text.paths import Several, Where, path_of
from collatio.text.profiles import choose
from collatio.workspace import Workspace
from collatio.workspace.restriction import mark

_log = logging.getLogger("collatio")


def probe(
    inputs: Several,
    out: Where = "PLAN.toml",
    *,
    gold: Where | None = None,
    engine: str | Sequence[str] = (),
    prior: str | Sequence[str] = (),
    prompt: Several = (),
    preprocess: str | Sequence[str] = "sharpen",
    max_pixels: int | Sequence[int] = (),
    by: str | Sequence[str] = (),
    style: str | Sequence[str] = (),
    profile: str | None = None,
    gpu_hour: float | None = None,
    cache: Where | None = None,
    lang: str | Sequence[str] = (),
    lines: bool = False,
    pages: str | None = None,
    metadata: Where | None = None,
    jobs: int | None = None,
    settings: Where | None = None,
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
    file, warnings = path_of(out), list[str]()
    if file.suffix.lower() != ".toml" or file.is_dir():
        raise UsageError(f"{out}: name a file for the plan, such as PLAN.toml")
    if gpu_hour is not None and not 0 <= gpu_hour < 1e6:
        raise UsageError("--gpu-hour must be a number of US dollars, 0 or more")
    configured, workspace = load(settings), Workspace(cache or file.with_name(f"{file.stem}-probe"))
    options = options_of(lang, lines, jobs, configured.engines, tuning)
    changes = {"prior": prior, "prompt": prompt, "preprocess": preprocess, "max_pixels": max_pixels, "by": by}
    names = list(map(str, several(engine))) or ["builtin"]
    ways = entrants(names, {setting: several(values) for setting, values in changes.items()}, options)
    patterns, scoring = _patterns(style), choose([profile])[0] if profile else None
    witness, engines = Witness(options).named, [way.make(options) for way in ways]
    check_limit(max_cost, engines)

    def warn(message: str) -> None:
        warnings.append(message)
        report(message)

    scans = listing_of(inputs, pages, metadata, workspace, warn).scans
    cause = restricting(restricted, (settings, configured))
    truth = Workspace(gold or workspace.path)
    for each in (truth, workspace):  # either may be what marks the collection as restricted
        admit([witness, *engines], scans, each, cause, dry_run=True)
    admit(_served(ways, engines, options), scans, workspace, cause, dry_run=False)
    workspace.enrol([])  # or it would take the records of the survey, which lies within it, for its own
    survey = Workspace(workspace.private / "survey")
    scans = enrolled(scans, survey)
    if cause:
        mark(workspace)
    texts = gold_of(truth.path, scans, warn)
    if gold and not texts:
        raise UsageError(f"{gold}: holds no transcription with any text, nor a page marked as checked")

    with closing(Pool.of(jobs, len(scans))) as pool:
        sitting = Sitting(survey, scans, pool, bool(metadata), max_cost, progress or (lambda _: None), report)
        work = Fieldwork(
            sitting, workspace, witness, styles_of(scans, patterns, workspace, warn), texts, warn
        )
        # Each engine is made anew, so that one model at a time is in memory.
        trials = [work.trial(way.make(options)) for way in ways]
        findings = Findings(ways, trials, work, texts, scoring, len(scans), gpu_hour)
        result = findings.result(file, workspace.path)
        if not texts:  # a person should start from the likeliest text
            work.trial(ways[findings.choice.usual].make(options))
        elif not (gold or result.sure):
            work.offer_more()

    if not result.sure:
        result.to_transcribe = {name: str(work.sightings[name].kind) for name in work.suggested}
    for message in findings.cautions(result):
        warn(message)
    result.warnings = warnings
    corrections = truth.path if truth.exists() else None
    text = plan_text(result, ways, findings.choice, options, patterns, bool(cause), corrections)
    write_plan(text, file, workspace, warn)
    return result


def _patterns(given: str | Sequence[str]) -> dict[str, list[str]]:
    patterns: dict[str, list[str]] = {}
    for each in map(str, several(given)):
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
