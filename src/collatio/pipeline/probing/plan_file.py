"""The plan that a probe writes, with its reasons in comments."""

import os
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path

import tomlkit

from collatio.engines import Options
from collatio.errors import UsageError
from collatio.pipeline.probing.entrants import Entrant
from collatio.scoring.choosing import Choice
from collatio.scoring.probed import Candidate, Probe
from collatio.text.money import dollars
from collatio.workspace import Workspace

_WIDTH = 108


def write_plan(text: str, file: Path, workspace: Workspace, report: Callable[[str], object]) -> None:
    """A plan that has been edited since the probe wrote it is moved aside, not lost."""
    data, copy = text.encode(), workspace.private / "plan.toml"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.exists() and file.read_bytes() not in (data, copy.exists() and copy.read_bytes()):
            spares = (file.with_name(f"{file.stem}-old{number}.toml") for number in count(1))
            moved: Path = file.rename(next(spare for spare in spares if not spare.exists()))
            report(f"{file} was not the probe's own, and has been kept as {moved}")
        file.write_bytes(data)
        copy.write_bytes(data)
    except OSError as error:
        raise UsageError(f"{file}: cannot be written ({error.strerror})") from error


def plan_text(
    probe: Probe,
    entrants: Sequence[Entrant],
    choice: Choice,
    options: Options,
    styles: Mapping[str, Sequence[str]],
    restricted: bool,
    corrections: Path | None,
) -> str:
    by_label, definitions = {each.label: each for each in entrants}, dict[str, dict[str, object]]()
    names: dict[str, str] = {}

    def name(entrant: Entrant) -> str:
        """An engine with any settings is defined in the plan, which then needs no other file."""
        settings = entrant.definition.model_dump(mode="json", exclude_defaults=True)
        if len(settings) == 1:
            return entrant.definition.engine
        if entrant.label not in names:
            stem = re.sub(r"\W+", "-", re.sub(r"@[^, ]*", "", entrant.label)).strip("-").lower()
            choices = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            taken = {*names.values(), *(each.definition.engine for each in entrants)}
            names[entrant.label] = next(each for each in choices if each not in taken)
            if prior := entrant.definition.prior:
                settings["prior"] = name(by_label[prior])
            if witness := options.definitions.get(entrant.definition.witness):
                definitions[entrant.definition.witness] = witness.model_dump(
                    mode="json", exclude_defaults=True
                )
            definitions[names[entrant.label]] = {"engine": entrant.definition.engine} | settings
        return names[entrant.label]

    basis = f"{len(probe.pages)} of {probe.total:,} pages" + (" against their gold" * probe.has_gold)
    head = {"format": 1, "lang": options.languages, "lines": options.lines, "restricted": restricted}
    parts = [
        _comment(f"Written by collatio probe, which compared these on {basis}:")
        + "".join(_comment(f"{each.name}: {_figures(each)}", "  ") for each in probe.candidates),
        "".join(map(_comment, [probe.verdict, *probe.warnings])),
        _comment(f"Gold for these would tell most: {', '.join(probe.to_transcribe)}")
        * bool(probe.to_transcribe),
        _comment(f"Use it as: collatio transcribe INPUT -o OUT --plan {probe.plan.name}") + _toml(head),
        _comment("The pages that are corrected there count as corrected in the run too.")
        + _toml({"corrections": os.path.relpath(corrections, probe.plan.parent)})
        if corrections
        else "",
        _comment("For every page that no rule fits.") + _toml({"engine": name(entrants[choice.usual])}),
        _toml({"styles": styles}),
    ]
    for (kind, way), assignment in zip(choice.special.items(), probe.rules, strict=True):
        conditions = {key: value for key, value in kind._asdict().items() if key != "style" or styles}
        parts.append(
            _comment(assignment.why) + _toml({"rules": [conditions | {"engine": name(entrants[way])}]})
        )
    if choice.best != choice.usual and not entrants[choice.best].definition.prior and not choice.special:
        tier = _toml({"escalate": [{"engine": name(entrants[choice.best]), "budget": 0.2}]})
        hint = "To give the worst fifth of the pages to the candidate with fewest errors, uncomment:"
        parts.append(_comment(hint) + textwrap.indent(tier, "# "))
    return "\n".join(filter(None, [*parts, _toml({"engines": definitions})]))


def _figures(candidate: Candidate) -> str:
    if candidate.cer is None:
        figures = f"expected CER {candidate.expected_cer:.1%}"
    else:
        figures = f"CER {candidate.cer:.1%}"
    if candidate.interval:
        figures += " ({:.1%} to {:.1%})".format(*candidate.interval)
    if candidate.projected_cost:
        figures += f", {dollars(candidate.projected_cost)} for all pages"
    return figures


def _toml(values: Mapping[str, object]) -> str:
    return tomlkit.dumps({key: value for key, value in values.items() if value})


def _comment(text: str, indent: str = "") -> str:
    """No name or message can break out of it."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    lines = textwrap.wrap(
        text, _WIDTH, initial_indent=indent, subsequent_indent=2 * indent, break_on_hyphens=False
    )
    return "".join(f"# {line}\n" for line in lines)
