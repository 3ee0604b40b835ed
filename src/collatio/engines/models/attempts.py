"""Asking a model for one image until its reply is sound, on a fixed schedule."""

from dataclasses import dataclass, replace

from collatio.checks import Evidence, LoopWatch, Verdict, ending, judge
from collatio.engines.models.cutting import Cut
from collatio.engines.models.family import Family
from collatio.engines.models.parsing import parse
from collatio.engines.protocol import Desk
from collatio.llm import Client, Journal, Request
from collatio.llm.request import tokens_in
from collatio.page import Flag, Line, Reply

# After a loop: the backend's remedy, and ever more chance to take another path.
LOOP_TEMPERATURES = (0.3, 0.7)
_ROOM = 2  # times the tokens that the witness's text would take
_SPARE = 256  # tokens, for what the witness overlooks
_LINE_TOKENS = 512
_LIGHT = 4000  # characters that are judged sooner than they are sent to a worker


@dataclass(frozen=True)
class Part:
    """The page, or a region or line of it."""

    name: str
    request: Request
    evidence: Evidence
    most_tokens: int
    cut: Cut
    lines: tuple[Line, ...] = ()  # the witness's, if this is not the whole page


@dataclass
class Judged(Verdict):
    reply: str = ""  # as it came


def most_tokens(family: Family, is_line: bool) -> int:
    return (min(_LINE_TOKENS, family.max_tokens) if is_line else family.max_tokens) + family.thinking


def expected_tokens(family: Family, evidence: Evidence) -> int:
    text = "\n".join(line.text for line in evidence.lines)
    return round(
        family.markup * (tokens_in(text) + len(evidence.lines) if text else (evidence.amount or 0) / 2)
    )


def budget(family: Family, evidence: Evidence, most: int) -> int:
    if not evidence.lines:
        return most
    return min(
        most, _ROOM * expected_tokens(family, evidence) + round(_SPARE * family.markup) + family.thinking
    )


@dataclass(frozen=True)
class Asker:
    client: Client
    family: Family
    guards: bool
    desk: Desk
    journal: Journal

    def best(self, part: Part) -> Judged:
        request, temperatures = part.request, list(LOOP_TEMPERATURES)
        verdicts = [self._attempt(part, request, "first attempt")]
        has_widened = False
        while self.guards and self.family.adjustable:
            last = verdicts[-1]
            # A stream that ended for no reason given may well end properly next time.
            may_gain = request.max_tokens < part.most_tokens or not last.reason
            if last.finish == "loop" and temperatures:
                asked = f"against repeats {len(LOOP_TEMPERATURES) - len(temperatures) + 1}"
                heat = max(temperatures.pop(0), self.family.temperature)
                request = replace(request, against_repeats=True, top_p=0.95 if heat else request.top_p)
                request = request if self.family.reasons else replace(request, temperature=heat)
            elif last.finish == "length" and may_gain and not has_widened:
                asked, has_widened = "more room", True
                request = replace(request, max_tokens=part.most_tokens)
            else:
                break
            verdicts.append(self._attempt(part, request, asked))
            verdicts[-1].notes.append(f"{part.name} was read again: {asked}")
        return max(verdicts, key=merit)

    def _attempt(self, part: Part, request: Request, asked: str) -> Judged:
        loops = LoopWatch(part.evidence, lambda text: parse(text, self.family.parser).text)
        watch = loops if self.guards else lambda _: False
        reply = self.client.ask(request, f"{part.name}, {asked}", watch, self.journal, self.desk.ledger)
        return Judged(**vars(self._verdict(reply, part.evidence)), reply=reply.text)

    def _verdict(self, reply: Reply, evidence: Evidence) -> Verdict:
        text, notes, fault = parse(reply.text, self.family.parser)
        reason = reply.reason or "no reason given"
        if not self.guards:
            flag = ending(reply.finish, reason)
            verdict = Verdict(
                text, reply.finish, [flag.model_copy(update={"end": len(text)})] if flag else []
            )
        elif len(text) < _LIGHT and (evidence.amount or 0) < _LIGHT:
            verdict = judge(text, evidence, reply.finish, reason)
        else:
            verdict = self.desk.compute(judge, text, evidence, reply.finish, reason)
        verdict.notes += notes
        verdict.reason = reply.reason
        if fault and reply.finish == "stop":
            verdict.flags.append(Flag(kind="malformed", end=len(verdict.text), note=fault))
        return verdict


def merit(verdict: Verdict) -> tuple[bool, int]:
    # A model that may not repeat itself tends to paraphrase, so a retry in doubt wins only by its text.
    return not verdict.flags, verdict.kept


def joined(parts: list[Part], verdicts: list[Judged], separator: str) -> tuple[Verdict, list[Line]]:
    """The verdict on a page from those on its parts, and its lines where a part is one line."""
    whole, lines = Verdict(""), []
    for part, verdict in zip(parts, verdicts, strict=True):
        whole.text += separator if whole.text and verdict.text else ""
        at = len(whole.text)
        whole.flags += [
            f.model_copy(update={"start": f.start + at, "end": f.end + at}) for f in verdict.flags
        ]
        whole.text += verdict.text
        whole.finish = verdict.finish if whole.finish == "stop" else whole.finish
        whole.notes += verdict.notes
        whole.reason = whole.reason or verdict.reason
        whole.kept += verdict.kept
        if len(part.lines) == 1 and separator == "\n":
            update: dict[str, object] = {"text": verdict.text, "words": [], "confidence": None}
            lines.append(part.lines[0].model_copy(update=update))
    return whole, lines
