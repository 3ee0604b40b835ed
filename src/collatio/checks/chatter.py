"""Telling a model's own words from the page's."""

import re

from rapidfuzz import fuzz

from collatio.checks.evidence import Evidence
from collatio.checks.folding import fold
from collatio.text.failures import is_refusal

_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_FENCE = re.compile(r"^[ \t]*```[\w-]*[ \t]*$\n?", re.MULTILINE)
_PICTURE = r"(?:image|picture|photo(?:graph)?|scan|document|page|item)"
_DESCRIPTION = re.compile(
    rf"\W*(?:(?:the|this) (?:\w+ ){{0,2}}{_PICTURE} (?:\w+ ){{0,2}}"
    r"(?:shows|depicts|contains|displays|features|presents|consists|appears|seems|is (?:an?|of|from|blank))\b"
    rf"|(?:in|on) (?:the|this) (?:image|picture|photo)\b"
    rf"|(?:this|it) (?:is|appears to be|looks like) an? (?:[\w,-]+ ){{0,5}}{_PICTURE}\b"
    rf"|an? (?:[\w,-]+ ){{0,4}}{_PICTURE} (?:of|with|from|that|showing)\b)",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"\W*(?:(?:sure|certainly|of course|okay|ok)[,.!] *)?"
    r"(?:(?:here|below|the following)(?:['’]s| is| are)\b.{0,80}\b(?:transcri\w+|text)\b.{0,200}"
    r"|i(?:['’]ll|['’]ve| will| can| have)\b.{0,60}\b(?:transcri|legible).{0,300}"
    rf"|(?:the|this) (?:\w+ ){{0,2}}(?:text|{_PICTURE})\b.{{0,120}}\b(?:reads|says|follow\w+(?: text)?|is) ?:"
    rf"|(?:complete |full |corrected )?transcri(?:pt|ption|bed text)(?: of the {_PICTURE})?"
    r"|(?:إليك|فيما يلي) النص.{0,80}:)\W*"
    r"|\W*(?:sure|certainly|of course)!\W*",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"\W*(?:(?:please )?let me know if|would you like me to|i hope (?:this|that) helps"
    r"|if you (?:need|can|could|have|want)\b.{0,200}\b(?:transcri|image|scan|resolution|further assistance)"
    r"|(?:note\W+)?(?:this|the) transcript(?:ion)? (?:\w+ )?(?:includes|preserves|maintains|adheres|keeps))",
    re.IGNORECASE,
)
_RULE = re.compile(r"[\s*_=-]*")
_LONGEST_REMARK = 600  # characters


def without_wrapping(reply: str) -> tuple[str, list[str]]:
    """The reply without its thoughts and code fences, and what was taken off."""
    notes = []
    for pattern, name in ((_THOUGHTS, "the model's thoughts"), (_FENCE, "a code fence")):
        reply, count = pattern.subn("", reply)
        notes += [f"took off {name}"] if count else []
    return reply, notes


def without_remarks(text: str, evidence: Evidence) -> tuple[str, list[str]]:
    """The text without a chat's opening and closing lines, and what was taken off."""
    lines, notes = text.strip().split("\n"), []
    for end, pattern, name in (
        (0, _PREAMBLE.fullmatch, "a preamble"),
        (-1, _CLOSING.match, "a closing remark"),
    ):
        found = False
        while len(lines) > 1:
            line = lines[end]
            if len(line) < _LONGEST_REMARK and pattern(line) and not _is_written(line, evidence):
                found = True
            elif not (found and _RULE.fullmatch(line)):
                break
            del lines[end]
        notes += [f"took off {name}"] if found else []
    return "\n".join(lines), notes


def evasion(text: str, evidence: Evidence) -> str | None:
    """What the model did in place of transcribing, if it did."""
    if is_refusal(text):
        cause = "the model declined"
    elif _DESCRIPTION.match(text[:_LONGEST_REMARK]):
        cause = "the model described the image"
    else:
        return None
    return None if _is_written(text[:80], evidence) else cause


def _is_written(words: str, evidence: Evidence) -> bool:
    """A page may itself begin "This photograph shows"."""
    needle = fold(words).text
    return len(evidence.folded) >= 0.8 * len(needle) > 0 and fuzz.partial_ratio(needle, evidence.folded) > 75
