"""A model as an engine: what it is sent for a page, and how its replies become one reading."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from collatio.checks import Evidence, Verdict, can_read
from collatio.engines.models import layout
from collatio.engines.models.attempts import Asker, Part, budget, expected_tokens, joined, merit, most_tokens
from collatio.engines.models.crew import Crew
from collatio.engines.models.cutting import Cut, cut_page, cut_parts, groups
from collatio.engines.models.family import Family
from collatio.engines.models.prior import Prior
from collatio.engines.models.prompting import Prompter
from collatio.engines.preprocessed import filtered
from collatio.engines.protocol import Composite, Desk, Options, ended
from collatio.engines.witness import Witness, is_blank
from collatio.errors import EngineError, UsageError
from collatio.llm import Backend, Client, Request, TooLarge, prices_of
from collatio.page import Line, Reading, Reply
from collatio.settings.tuning import Unit
from collatio.sources import Scan
from collatio.text.alignment import split_like

_TOLD = {"preprocess", "guards", "ablation", "period", "max_tokens", "max_pixels"}  # in a paper's methods


class _Read(NamedTuple):
    verdict: Verdict
    lines: list[Line]  # where each part was one
    reply: str = ""  # where the page went whole
    cut: Cut | None = None
    rotation: int = 0


class Model(Composite):
    def __init__(self, kind: str, model: str, backend: Backend, family: Family, options: Options) -> None:
        self._tuning = tuning = options.tuning
        if tuning.ablation and not tuning.prior:
            raise UsageError("--ablation needs --prior")
        self._backend, self._family, self._is_line = backend, family, options.lines
        self._checks = options.check and tuning.guards
        self._unit: Unit = "page" if options.lines else family.by
        self._extra = family.extra.get(kind, {}) | tuning.extra
        self._prompter = Prompter(family, kind, options)
        self._witness = Witness(options)
        wants_prior = tuning.prior and tuning.ablation != "no-prior"
        self._prior = Prior(tuning.prior or "", options, self._witness) if wants_prior else None
        self._inner = self._prior.composite if self._prior else None
        prices = prices_of(backend, model, tuning, family.is_known)
        self._client = Client(backend, prices, tuning.timeout, options.jobs, tuning.batch)
        self._crew = Crew(self._client.most_at_once - 1)

        self.remote = backend.remote or self._witness.remote or bool(self._prior and self._prior.remote)
        self.at_once = self._client.most_at_once + (self._inner.at_once if self._inner else 0)
        is_prior_priced = self._inner.priced if self._inner else not (self._prior and self._prior.remote)
        self.priced = self._client.prices is not None and is_prior_priced
        # Neither the address nor the witness's weights are here: a new port or release must cost nothing.
        prompt = self._prompter.prompt("line" if options.lines else self._unit, "" if self._prior else None)
        shape = family.model_dump(exclude={"pattern", "note", "extra", "pixel_boxes"}, exclude_defaults=True)
        asked = [kind, model, shape, self._extra, prompt, tuning.preprocess, tuning.guards, options.lines]
        self._settings = json.dumps(asked, sort_keys=True)
        given = tuning.model_dump(include=_TOLD, exclude_defaults=True)
        told = {"by": self._unit} | ({} if family.reasons else {"temperature": family.temperature}) | given
        self.about = ", ".join(f"{name} {value}" for name, value in told.items())

    def settings(self, scan: Scan) -> str:
        return self._settings + (self._prior.settings(scan) if self._prior else "")

    def check(self) -> None:
        self._backend.check()
        if self._inner:
            self._inner.check()

    def begin(self, private_folder: Path) -> None:
        self._client.begin(private_folder)
        if self._inner:
            self._inner.begin(private_folder)

    def end(self) -> str | None:
        return ended([self._client.end, *([self._inner.end] if self._inner else [])])

    def compose(self, scan: Scan, desk: Desk) -> Reading:
        witness = self._witnessed(scan, desk)
        if witness is None:
            return Reading(cost=0, notes=["the leaf bears no ink, and was not sent"])
        reading = Reading(prompt=self._prompter.source, notes=[self._family.note] * bool(self._family.note))
        prior = self._prior.text(scan, desk, reading.notes) if self._prior else None
        journal, read = desk.journal(self, scan), None
        try:
            if prior is None and self._tuning.ablation == "no-image":
                raise EngineError("there is no prior, and without the image nothing is left to send")
            asker = Asker(self._client, self._family, self._tuning.guards, desk, journal)
            read = self._read(scan, asker, witness, prior)
            verdict, reading.lines = read.verdict, read.lines
            reading.text, reading.finish, reading.flags = verdict.text, verdict.finish, verdict.flags
            reading.notes += dict.fromkeys(verdict.notes)
        except EngineError as error:
            where = scan.source.location
            reading.finish, reading.error = "error", f"{where}: {str(error).removeprefix(f'{where}: ')}"
        if reading.lines or can_read(witness):
            reading.size, reading.rotation = witness.size, witness.rotation
            reading.regions = witness.regions if reading.lines else []
        reading.lines = reading.lines or [
            Line(text=line) for line in reading.text.split("\n") if line.strip()
        ]
        if read and read.cut and not self._is_line:
            layout.place(reading, read.reply, self._family, read.cut)
            if reading.regions or read.rotation:
                reading.size, reading.rotation = read.cut.frame, read.rotation
        reading.replies = sorted(journal.replies, key=_place_of)
        reading.tokens_in = sum(reply.tokens_in for reply in journal.replies)
        reading.tokens_out = sum(reply.tokens_out for reply in journal.replies)
        reading.cost = sum(reply.cost or 0 for reply in journal.replies) if self._client.prices else None
        return self.renewed(reading, scan, desk)

    def renewed(self, known: Reading, scan: Scan, desk: Desk) -> Reading:
        """The check is no part of the settings, so that a new one costs no new reply."""
        is_due = self._checks and known.replies and not known.error
        if is_due and known.checked_by != self._witness.stamp(scan):
            checked = self._witness.checked(known, scan, desk)
            has_layout = self._unit == "page" and any(layout.is_told(reply.text) for reply in known.replies)
            return layout.restored(checked, known) if has_layout else checked
        return known

    def estimate(self, scan: Scan, desk: Desk) -> Reading:
        witness = self._witness.read(scan, desk)
        if self._tuning.guards and is_blank(scan, witness, desk):
            return Reading(cost=0)
        total = self._inner.estimate(scan, desk) if self._inner else Reading(cost=0)
        prior = (self._prior.text(scan, desk, [], spend=False) or witness.text) if self._prior else None
        for part in self._parts(scan, desk, witness, prior, self._unit):
            tokens_out = expected_tokens(self._family, Evidence.of(witness, part.lines or None))
            total.tokens_in += part.request.tokens_in
            total.tokens_out += tokens_out
            prices, cost = self._client.prices, total.cost
            total.cost = (
                cost + prices.of(part.request.tokens_in, tokens_out) if prices and cost is not None else None
            )
        return total

    def _witnessed(self, scan: Scan, desk: Desk) -> Reading | None:
        """None for a blank leaf."""
        if not self._tuning.guards:
            return Reading() if self._unit == "page" else self._witness.read(scan, desk)
        witness = self._witness.read(scan, desk)
        return None if is_blank(scan, witness, desk) else witness

    def _read(self, scan: Scan, asker: Asker, witness: Reading, prior: str | None) -> _Read:
        def by(unit: Unit, turn: int = 0) -> _Read:
            parts = self._parts(scan, asker.desk, witness, prior, unit, turn)
            verdicts = self._crew.map(asker.best, parts)
            verdict, lines = joined(parts, verdicts, "\n" if unit == "line" else "\n\n")
            if parts[0].lines:
                return _Read(verdict, lines)
            # A witness that reads the page knows which way is up.
            if not (turn or can_read(witness)) and (asked := layout.turn_asked(verdicts[0].reply)):
                turned = by(unit, asked)
                turned.verdict.notes.append(f"the page was turned by {asked} degrees, as the model asked")
                return turned
            return _Read(verdict, lines, verdicts[0].reply, parts[0].cut, turn or _rotation(witness))

        if self._unit != "page" or not self._tuning.guards or len(groups(witness, "region")) < 2:
            return by(self._unit)
        try:
            whole = by("page")
        except TooLarge:
            return by("region")
        # A server that never says why it stops would not say so for the regions either.
        lacks_text = any(flag.kind in ("filled", "gap") for flag in whole.verdict.flags)
        if whole.verdict.finish != "length" or not (whole.verdict.reason or lacks_text):
            return whole
        split = by("region")
        split.verdict.notes.append("the page was read again by region")
        return max(whole, split, key=lambda each: merit(each.verdict))

    def _parts(
        self, scan: Scan, desk: Desk, witness: Reading, prior: str | None, unit: Unit, turn: int = 0
    ) -> list[Part]:
        grouped = [] if unit == "page" else groups(witness, unit)
        if not grouped and unit == "line" and self._family.parser == "verbatim":
            raise EngineError("no lines were found, and this model reads only lines")
        shown = filtered(scan, self._tuning.preprocess)
        if self._tuning.ablation == "no-image":
            cuts = [Cut(b"", 0)] * max(1, len(grouped))
        elif grouped:
            outlines = [[line.polygon for line in group] for group in grouped]
            cuts = desk.compute(cut_parts, shown, self._family, witness.rotation, outlines)
        else:
            as_it_is = self._tuning.guards and self._tuning.preprocess == "raw"  # the witness has decoded it
            cuts = [desk.compute(cut_page, shown, self._family, turn or _rotation(witness), as_it_is)]
        if not grouped:
            return [
                self._part("the page", "line" if self._is_line else "page", cuts[0], witness, None, prior)
            ]
        texts = ["\n".join(line.text for line in group) for group in grouped]
        priors = (
            [None] * len(grouped) if prior is None else [each or None for each in split_like(texts, prior)]
        )
        return [
            self._part(f"{unit} {number}", unit, cut, witness, group, shown_prior)
            for number, (cut, group, shown_prior) in enumerate(zip(cuts, grouped, priors, strict=True), 1)
        ]

    def _part(
        self, name: str, unit: Unit, cut: Cut, witness: Reading, lines: list[Line] | None, prior: str | None
    ) -> Part:
        family = self._family
        evidence = Evidence.of(witness, lines) if self._tuning.guards else Evidence()
        prompt = self._prompter.prompt(unit, prior, witness.text if can_read(witness) else "")
        most = most_tokens(family, is_line=unit == "line")
        request = Request(
            prompt="" if family.as_system else prompt,
            system=prompt if family.as_system else "",
            max_tokens=budget(family, evidence, most),
            image=cut.image,
            image_tokens=cut.tokens,
            text_first=family.text_first,
            temperature=None if family.reasons else family.temperature,
            top_p=family.top_p,
            extra=self._extra,
        )
        return Part(name, request, evidence, most, cut, tuple(lines or ()))


def _rotation(witness: Reading) -> int:
    return witness.rotation if can_read(witness) else 0


def _place_of(reply: Reply) -> int:
    """The number of the region or line that it is for, or 0. Replies come in any order."""
    return int(found[1]) if (found := re.match(r"\w+ (\d+)", reply.asked)) else 0
