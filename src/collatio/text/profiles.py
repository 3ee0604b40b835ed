"""Named choices of what counts as an error. A profile treats gold and reading alike."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import regex

from collatio.errors import UsageError
from collatio.text.letters import fold_arabic
from collatio.text.markup import strip_markup

Step = Callable[[str], str]

GAP = "[?]"


def replacer(table: Mapping[str, str]) -> Step:
    """Replace all of a table's keys in one pass, the longest first."""
    pattern = re.compile("|".join(map(re.escape, sorted(table, key=len, reverse=True))))
    return partial(pattern.sub, lambda found: table[found[0]])


nfc: Step = partial(unicodedata.normalize, "NFC")
nfd: Step = partial(unicodedata.normalize, "NFD")

_GAPS = re.compile(r"[\[<](?i:illegible|unreadable|unclear|gap|\?+|\.\.\.|…)[\]>]")
_LINE_END_HYPHEN = re.compile(r"[-‐¬⸗\xad](?<=[^\s\d-].)[ \t]*\n[ \t]*([^\W\d_]\S*)[ \t]*\n?")
_INVISIBLE = re.compile("[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_SEPARATORS = ".,:/⁄٫٬-"
_OUTSIDE_NUMBER = re.compile(rf"[{_SEPARATORS}](?:(?!\d)|(?<!\d.))")
# Editors put abbreviation signs in the private use area.
_NO_CONTENT = regex.compile(rf"[^\s\p{{L}}\p{{M}}\p{{N}}\p{{Sc}}\p{{Co}}&⁊%{_SEPARATORS}]")
_GRAPHEME = regex.compile(r"\X")


def _prepare(text: str) -> str:
    """Remove what belongs to the file or the transcriber rather than to the wording."""
    text = _GAPS.sub(GAP, strip_markup(text))
    return _INVISIBLE.sub("", _LINE_END_HYPHEN.sub("\\1\n", text))


_typography = replacer(
    dict.fromkeys("‘’‚‛ʼ´`", "'") | dict.fromkeys("“”„‟", '"') | dict.fromkeys("‐‑‒–—―", "-")
)


def _content(text: str) -> str:
    """Fold case and long s, and drop punctuation except within a number."""
    text = _OUTSIDE_NUMBER.sub("", nfc(text.casefold()))
    for sign in _NO_CONTENT.findall("".join(set(text))):  # far quicker than a search through the text
        text = text.replace(sign, "")
    return text


_allographs = replacer({"v": "u", "j": "i", "ı": "i", "ꝛ": "r", "æ": "ae", "œ": "oe", "\u0304": "\u0303"})


@dataclass(frozen=True)
class Profile:
    name: str
    description: str
    steps: tuple[Step, ...]
    collapse: bool = True  # every run of white space counts as one space
    graphemes: bool = False

    def fold(self, text: str) -> str:
        """Normalise, but keep the lines."""
        for step in self.steps:
            text = step(text)
        return text

    def normalise(self, text: str) -> str:
        text = self.fold(text)
        return " ".join(text.split()) if self.collapse else text

    def characters(self, text: str) -> Sequence[str]:
        return _GRAPHEME.findall(text) if self.graphemes else text

    def content(self) -> "Profile":
        """This profile, also blind to case and punctuation."""
        return self if _content in self.steps else replace(self, steps=(*self.steps, _content), collapse=True)

    def with_marks(self) -> "Profile":
        return replace(self, steps=tuple(step for step in self.steps if step is not fold_arabic))

    def adjusted(self, equivalences: Mapping[str, str], graphemes: bool) -> "Profile":
        """This profile with a user's changes, under a name that shows them."""
        name, steps = self.name, self.steps
        if equivalences:
            table = {nfc(written): nfc(meant) for written, meant in equivalences.items()}
            name, steps = f"{name}+equivalences", (nfc, replacer(table), *steps)
        return replace(self, name=name + "+graphemes" * graphemes, steps=steps, graphemes=graphemes)


_PLAIN = (_prepare, nfc)
_STRICT = (*_PLAIN, _typography)
PROFILES = {
    profile.name: profile
    for profile in [
        Profile("exact", "Unicode NFC and collapsed white space only", (nfc,)),
        Profile("strict", "markup, line-end hyphens and the style of quotes and dashes are ignored", _STRICT),
        Profile("semantic", "as strict, and case, long s and punctuation are ignored", (*_STRICT, _content)),
        Profile("arabic", "markup, vowel marks, alif forms and tatweel are ignored", (*_PLAIN, fold_arabic)),
        Profile("arabic-marks", "markup is ignored; vowel marks, alif forms and tatweel count", _PLAIN),
        Profile(
            "medieval",
            "as semantic, and u/v, i/j and letter forms are ignored; abbreviation signs count",
            (*_STRICT, _content, nfd, _allographs, nfc),
        ),
        Profile(
            "inkbench", "lower case only; all white space counts", (str.strip, str.lower), collapse=False
        ),
    ]
}
DEFAULT = ("strict", "semantic")


def choose(names: Sequence[str] = ()) -> list[Profile]:
    """The named profiles. The first one ranks."""
    if unknown := [name for name in names if name not in PROFILES]:
        raise UsageError(f"no profile is called {unknown[0]!r}; choose from {', '.join(PROFILES)}")
    # Without marks alone, an engine that drops them all would look faultless.
    companions = ["arabic-marks"] if "arabic" in names else []
    return [PROFILES[name] for name in dict.fromkeys([*(names or DEFAULT), *companions])]
