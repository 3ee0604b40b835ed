"""Expanding a text: each word's readings are weighed against its neighbours."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import LCSseq

from collatio.page import Flag, Layer, Span
from collatio.text.language import language_of
from collatio.text.numerals import roman
from collatio.text.paths import Several, paths_of
from collatio.translation.expansion import dictionary as dictionaries
from collatio.translation.expansion.lists import read_lists
from collatio.translation.expansion.rules import canonical, has_sign, letters_shown
from collatio.translation.expansion.spelling import fold, with_u_and_v, writes_diphthongs
from collatio.translation.expansion.tokens import Token, tokens
from collatio.translation.expansion.words import Choice, Words
from collatio.workspace.record import text_hash

NOT_LATIN = "not-latin"
ABBREVIATION, NO_WORD, JOINED, SPELLING = "abbreviation", "no known word", "joined", "spelling"  # in notes
_DOUBT = 2.0  # a reading that is at least a seventh as likely as the best is kept beside it
_CONTEXT = 0.7
_GARBLED = -45  # the score of letters that hardly make a Latin word
_SHORT = 400  # characters
_ROUTINE, _FAR_FETCHED = 2.0, 5.0  # costs of reading the signs
_OLD_LETTERS = str.maketrans("ſꝛꝺ", "srd") | str.maketrans(
    {"ﬁ": "fi", "ﬂ": "fl", "ﬅ": "st", "ﬆ": "st", "ﬀ": "ff"}
)
_ORDINAL = re.compile("([mdclxui]+)[\u0363-\u036f]+([mdclxui\u0363-\u036f]*)")
_U_OR_V = re.compile("[uvUV]")
_LONG_VOWEL = re.compile("(?<=[aeiouyAEIOUY])\u0304")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]+", regex.V1)
_PUNCTUATION = re.compile(r"[,:;.!?/)\]]*(?:[ \t]+|$)", re.MULTILINE)


class Resolved(NamedTuple):
    token: Token
    text: str
    abbreviated: bool = False
    known: bool = True
    alternatives: tuple[str, ...] = ()


class Expander:
    """`abbreviations` are the user's own lists. The dictionary is used if it is wanted and installed."""

    def __init__(self, abbreviations: Several = (), *, dictionary: bool = True) -> None:
        listed = read_lists(paths_of(abbreviations))
        found = dictionaries.installed() if dictionary else None
        self.words = Words(listed, found)
        self.engine = "rules and dictionary" if found else "rules"
        self.key = text_hash(repr((self.engine, listed)))
        self._spelt = lru_cache(200_000)(self._spell)

    def __call__(self, text: str, *, latin: bool = False) -> Layer:
        """A span for each word that changes. Other languages are left alone, unless called `latin`."""
        resolved = self.resolve(text, latin=latin)
        layer = Layer(text=text, made_from=text_hash(text), engine=self.engine, key=self.key)
        if resolved is None:
            layer.flags = [Flag(kind=NOT_LATIN, end=len(text), note="not Latin, so left as it is")]
        else:
            layer.spans = [
                _span(each)
                for each in resolved
                if each.alternatives or each.text != text[each.token.start : each.token.end]
            ]
            layer.text = _applied(text, layer.spans)
        return layer

    def resolve(self, text: str, *, latin: bool = False) -> list[Resolved] | None:
        """Every word as it is to be read, or None if the text is not Latin."""
        language = "lat" if latin else language_of(text)
        if language not in (None, "lat") and len(text) > _SHORT:
            return None
        found = list(tokens(text, self.words))
        marks_length = self._marks_length(found)
        choices = [self._choices(found, at, marks_length) for at in range(len(found))]
        likeliest = [
            each[0] if each else self.words.plain(token.written)
            for token, each in zip(found, choices, strict=True)
        ]
        if language != "lat" and self._latin_share(text, found, likeliest) < (0.95 if language else 0.6):
            return None
        classical = writes_diphthongs(text)
        resolved = []
        for at, token in enumerate(found):
            if not choices[at]:
                resolved.append(Resolved(token, self._spelt(token.written), known=likeliest[at].known))
                continue
            likeliest[at], *others = self._in_context(
                choices[at], likeliest[max(0, at - 1) : at], likeliest[at + 1 : at + 2]
            )
            best, *alternatives = (
                self._dressed(each.text, token.written, classical) for each in (likeliest[at], *others)
            )
            if _is_a_guess(likeliest[at], rivals=bool(others)):
                best, alternatives = token.written, [best, *alternatives]  # a guess would only mislead
            elif likeliest[at].cost > _FAR_FETCHED:
                alternatives.append(token.written)
            resolved.append(Resolved(token, best, True, likeliest[at].known, tuple(alternatives)))
        return resolved

    def _choices(self, found: list[Token], at: int, marks_length: bool) -> list[Choice]:
        """There are none for a word that is written out."""
        written = found[at].written
        word = canonical(_without_lengths(written) if marks_length else written)
        if not has_sign(word):
            return self.words.choices(word) if self.words.is_short_for_something(word) else []
        if _is_ordinal(word) and not self.words.is_listed(word):
            # Beside another numeral, mͦ is millesimo and not modo.
            near = (
                canonical(each.written) for each in found[max(0, at - 1) : at + 2] if each is not found[at]
            )
            if not self.words.is_tabled(word) or any(_is_ordinal(each) or each == "anno" for each in near):
                return []
        return self.words.choices(word, written[0].isupper())

    def _in_context(self, choices: list[Choice], before: list[Choice], after: list[Choice]) -> list[Choice]:
        if len(choices) == 1:
            return choices
        affinity = self.words.counted.affinity

        def fit(choice: Choice) -> float:
            left = sum(affinity(each.key, choice.key) for each in before)
            return choice.score + _CONTEXT * (left + sum(affinity(choice.key, each.key) for each in after))

        ranked = sorted(((fit(choice), choice) for choice in choices), reverse=True)
        return [choice for score, choice in ranked if score > ranked[0][0] - _DOUBT]

    def _marks_length(self, found: list[Token]) -> bool:
        """Whether bars mark long vowels, as in a school edition: the words are then whole without them."""
        barred = [each.written for each in found if not each.written.isascii()]
        bare = [
            word for word in barred if _without_lengths(word[:-1]) != unicodedata.normalize("NFD", word[:-1])
        ]
        whole = sum(self.words.plain(word).known for word in bare)
        return whole >= 2 and whole > 0.7 * len(bare)

    def _latin_share(self, text: str, found: list[Token], likeliest: list[Choice]) -> float:
        """For a text too short for its small words to tell. They are Latin by chance too often to count."""
        votes = [best.known for token, best in zip(found, likeliest, strict=True) if len(token.written) > 3]
        votes = votes or [best.known for best in likeliest]
        total = len(votes) + len(_OTHER_SCRIPT.findall(text))
        return sum(votes) / total if total else 1

    def _spell(self, word: str) -> str:
        word = word.translate(_OLD_LETTERS)
        if not _U_OR_V.search(word):
            return word
        if (roman(word) and word.lower() not in ("ui", "uix")) or _is_ordinal(canonical(word)):
            return word
        return with_u_and_v(word, self.words.usual(word))

    def _dressed(self, full: str, written: str, classical: bool) -> str:
        """In the scribe's own spelling of ae, and with the capitals that were written."""
        if not self.words.is_listed(canonical(written)):
            usual = self.words.counted.usual(self.words.plain(full).key) or full
            if not ((classical and "ae" in usual) or "ae" in written.lower() or full.endswith("ael")):
                full = full.replace("ae", "e")
            full = " ".join(map(self._spelt, full.split()))
        letters = [
            letter for letter in written if letter.isupper() or (letter.islower() and letter.isascii())
        ]
        if len(letters) > 1 and all(letter.isupper() for letter in letters):
            return full.upper()
        return full[0].upper() + full[1:] if written[0].isupper() else full


def _is_a_guess(best: Choice, *, rivals: bool) -> bool:
    if best.known:
        return best.cost > _FAR_FETCHED and rivals
    return best.cost > _ROUTINE or best.score < _GARBLED


def _without_lengths(word: str) -> str:
    return _LONG_VOWEL.sub("", unicodedata.normalize("NFD", word))


def _is_ordinal(word: str) -> bool:
    """A numeral with its ending above it, as in xiiͦ. It stays a numeral."""
    match = _ORDINAL.fullmatch(word)
    return bool(match and roman(re.sub("[^a-z]", "", word)))


def _span(word: Resolved) -> Span:
    notes = {
        ABBREVIATION: word.abbreviated,
        NO_WORD: word.abbreviated and not word.known,
        JOINED: word.token.joined,
    }
    is_expanded = word.abbreviated and word.text != word.token.written
    return Span(
        start=word.token.start,
        end=word.token.end,
        text=word.text,
        supplied=list(_supplied(word.token.written, word.text)) if is_expanded else [],
        alternatives=list(word.alternatives),
        note=", ".join(note for note, holds in notes.items() if holds) or SPELLING,
    )


@lru_cache(50_000)
def _supplied(written: str, full: str) -> tuple[tuple[int, int], ...]:
    # The r of per, as a capital, ties the supplied letters to their sign: p(er)egit, not pe(re)git.
    shown = letters_shown(canonical(written).replace("ꝑ", "pR"))
    marks = ["+"] * len(full)
    for step in LCSseq.opcodes(list(shown.lower()), [fold(letter)[-1:] for letter in full]):
        if step.tag == "equal":
            marks[step.dest_start : step.dest_end] = shown[step.src_start : step.src_end]
    return tuple(run.span() for run in re.finditer("[+R]+", "".join(marks)))


def _applied(text: str, spans: list[Span], marked: bool = False) -> str:
    return "".join(_pieces(text, spans, marked))


def _pieces(text: str, spans: list[Span], marked: bool) -> Iterator[str]:
    """A joined word goes whole on its first line, so that the lines still match the page's."""
    at = 0
    for span in spans:
        yield text[at : span.start]
        yield _bracketed(span) if marked else span.text
        at = span.end
        if breaks := text.count("\n", span.start, span.end):
            rest = match[0] if (match := _PUNCTUATION.match(text, at)) else ""
            yield rest.rstrip() + "\n" * breaks
            at += len(rest)
    yield text[at:]


def _bracketed(span: Span) -> str:
    text = span.text
    for start, end in reversed(span.supplied):
        text = f"{text[:start]}({text[start:end]}){text[end:]}"
    return text + (f"[{'|'.join(span.alternatives)}?]" if span.alternatives else "")


def marked(text: str, layer: Layer) -> str:
    """The expansion as editors print it: supplied letters in round brackets, doubts in square ones."""
    return _applied(text, layer.spans, marked=True)


@cache
def standard() -> Expander:
    return Expander()


def expand_text(text: str) -> Layer:
    """The expansion of a text, with Collatio's own rules."""
    return standard()(text)
