"""An interlinear gloss of Latin: each word's lemma, form and meaning. It is no translation."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from collatio.errors import UsageError
from collatio.page import Flag, Layer, Span
from collatio.text.numerals import roman
from collatio.translation.expansion import dictionary as dictionaries
from collatio.translation.expansion import frequencies
from collatio.translation.expansion.dictionary import Dictionary
from collatio.translation.expansion.expander import NOT_LATIN, Resolved, standard
from collatio.translation.expansion.spelling import fold, key, writes_diphthongs
from collatio.workspace.record import text_hash

UNKNOWN, NAME = "?", "name"
_WIDTH, _COLUMN = 100, 24
_MOST_SENSES, _MOST_FORMS = 4, 3
_ENCLITICS = {"que": "and", "ne": "asks a question", "ve": "or", "cum": "with", "met": "self", "pte": "own"}
_PREFIX = re.compile("(super|prae|pre|inter|circum|sub|per|con|com|re|ex|i[mn])(.{5,})")
_WITH_IPSE = re.compile("(.{2,5}?)(?:met)?(ips.+)")
# Counting cannot part a word from its namesakes that have no other form. For common ones, this comes first.
_FIRST = {
    word: part
    for part, words in {
        "pron.": "qui quae que quod qua quo eo ea hoc hac",
        "prep.": "cum post contra circa ante inter super prope extra intra iuxta secundum aduersus",
        "adv.": "quam maxime minus magis primum tantum bene satis statim",
        "noun": "loco tempore iure nocte die nomine causa gratia",
    }.items()
    for word in words.split()
}
# From what scribes and printers write to what the dictionary has.
_RESPELLINGS = [
    (re.compile(written), usual)
    for written, usual in (
        *[("ci(?=[aeiou])", "ti"), ("ti(?=[aeiou])", "ci"), ("y", "i"), ("k", "c"), ("f", "ph"), ("ph", "f")],
        *[("^h", ""), ("^(?=[aeiou])", "h"), ("(?<=[ctr])h", ""), ("mp(?=[nst])", "m")],
        *[("n(?=[bmpq])", "m"), ("m(?=[cdfpqt])", "n"), (r"([b-t])\1", r"\1"), ("^ex(?=[ptceiu])", "exs")],
        *[(r"^a([cfglprst])(?=\1)", "ad"), ("^ad([cfglprst])", r"a\1\1"), (r"^(i|co)([lmr])(?=\2)", r"\1n")],
        *[("^(i|co)n([lr])", r"\1\2\2"), (r"(?<=[aeiou])([cflmprst])(?=[aeiou])", r"\1\1")],
        # Shortened perfects: amasse, audiit, norunt.
        *[("(?<=[aeio])(?=s(se|ti))", "ui"), ("(?<=[aeo])(?=r(u?nt|a[mnst]|i[mnst]))", "ue")],
        *[("(?<=i)(?=it$|er[aiou]|isse)", "u"), ("^(.*[^i])i(?=c(i|e))", r"\1ii"), ("und(?=[aiou])", "end")],
        *[("^sexc", "sesc"), ("(?<=u)o(?=l[tgn]|[sm]$)", "u")],
    )
]


class Sense(NamedTuple):
    lemma: str
    form: str
    meaning: str

    def __str__(self) -> str:
        return f"{self.lemma} ({self.form}): {self.meaning}"


def gloss_text(text: str, latin: bool = False) -> Layer:
    """A span for every word, read as expanded. Its text is the likeliest sense, or "?" if none is known.

    The layer's text sets the senses under the words. Text in another language gets a flag and no spans,
    unless `latin` says that it is Latin.
    """
    dictionary = dictionaries.installed()
    if dictionary is None:
        raise UsageError(
            'the gloss needs the Latin dictionary. In Collatio\'s folder, run: pip install ".[latin]"'
        )
    layer = Layer(text="", made_from=text_hash(text), engine="gloss")
    words = standard().resolve(text, latin=latin)
    if words is None:
        layer.flags = [Flag(kind=NOT_LATIN, end=len(text), note="not Latin, so not glossed")]
        return layer
    classical = writes_diphthongs(text)
    lines: list[list[tuple[str, Sense | None]]] = []
    previous = None
    for word in words:
        found = _senses(dictionary, word.text, classical)
        layer.spans.append(_span(word, found))
        if previous is None or "\n" in text[previous : word.token.start]:
            lines.append([])
        lines[-1].append((word.text, found[0] if found else None))
        previous = word.token.start
    layer.text = "\n\n".join(block for line in lines for block in _interlinear(line))
    return layer


def _span(word: Resolved, senses: tuple[Sense, ...]) -> Span:
    best, *others = map(str, senses) if senses else [UNKNOWN]
    return Span(start=word.token.start, end=word.token.end, text=best, alternatives=others, note=word.text)


@lru_cache(200_000)
def _senses(dictionary: Dictionary, word: str, classical: bool) -> tuple[Sense, ...]:
    """Likeliest first."""
    if " " in word:  # et cetera
        parts = [_senses(dictionary, part, classical)[:1] for part in word.split()]
        return (
            (Sense(*map(" + ".join, zip(*(part[0] for part in parts), strict=True))),) if all(parts) else ()
        )
    folded = fold(word)
    value = roman(folded)
    numeral = (Sense(word, "num.", str(value)),) if value else ()
    if numeral and (word.isupper() or not dictionary.parses(folded)):
        return numeral
    capital = word[0].isupper()
    # A name respelt would turn into some other word.
    is_name = frequencies.shipped().is_name(key(word))
    may_be_name = is_name or (capital and not _usual(folded))
    for spelling in [folded, *_usual(folded)] if may_be_name else _spellings(folded):
        if senses := _ranked(dictionary, spelling, capital, classical):
            return senses + numeral
        for enclitic, meaning in _ENCLITICS.items():
            host = spelling.removesuffix(fold(enclitic))
            if host != spelling and (senses := _ranked(dictionary, host, capital, classical)):
                return tuple(
                    Sense(f"{s.lemma} + -{enclitic}", s.form, f"{s.meaning} (+ {meaning})") for s in senses
                )
    if is_name:
        return (Sense(word, NAME, word.title()),)
    if pair := _WITH_IPSE.fullmatch(folded):
        return _senses(dictionary, f"{pair[1]} {pair[2]}", classical)
    if not capital and (pair := _PREFIX.fullmatch(folded)):
        senses = _ranked(dictionary, pair[2], capital, classical)
        return tuple(Sense(f"{pair[1]}- + {s.lemma}", s.form, f"{pair[1]}- + {s.meaning}") for s in senses)
    return ()


def _usual(word: str) -> list[str]:
    usual = frequencies.shipped().usual(key(word))
    return [fold(usual)] if usual else []


def _spellings(word: str) -> Iterator[str]:
    yield word
    yield from _usual(word)
    if len(word) > 3:
        for written, usual in _RESPELLINGS:
            for match in written.finditer(word):
                yield word[: match.start()] + match.expand(usual) + word[match.end() :]


def _ranked(dictionary: Dictionary, word: str, capital: bool, classical: bool) -> tuple[Sense, ...]:
    entries: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for entry, form, weight, diphthongs in dictionary.parses(word):
        if diphthongs < 0 or (diphthongs and classical):
            weight *= 0.001
        lemma, part, _ = dictionary.entry(entry)
        if lemma[0].isupper():
            weight *= 5 if capital else 0.3
        if (lemma, part) == (word, "pron."):
            weight *= 20  # quis is also an old form of quibus
        entries[entry][form] = max(weight, entries[entry].get(form, 0))
    # WORDS often has several entries for one word. The likeliest gives the meaning, and all give forms.
    meanings: dict[tuple[str, str], str] = {}
    merged: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for entry in sorted(entries, key=lambda entry: -sum(entries[entry].values())):
        lemma, part, meaning = dictionary.entry(entry)
        meanings.setdefault((lemma, part), meaning)
        merged[lemma, part].update(entries[entry])
    ranked = sorted(merged, key=lambda each: (each[1] != _FIRST.get(word), -merged[each].total()))
    return tuple(
        Sense(lemma, f"{part} {_forms(merged[lemma, part])}".strip(), meanings[lemma, part])
        for lemma, part in ranked[:_MOST_SENSES]
    )


def _forms(weights: Counter[str]) -> str:
    """The likelier forms, with those that differ only in their case or person set together: nom./acc. pl."""
    ranked = weights.most_common()
    likely = [form for form, weight in ranked if weight >= ranked[0][1] / 6]
    firsts = defaultdict(list)
    for form in likely:
        first, _, rest = form.partition(" ")
        firsts[rest].append(first)
    return " or ".join([f"{'/'.join(each)} {rest}".strip() for rest, each in firsts.items()][:_MOST_FORMS])


def _interlinear(line: list[tuple[str, Sense | None]]) -> Iterator[str]:
    """Rows of words, lemmas, forms and meanings, in columns, as many blocks as the line needs."""
    block: list[tuple[str, ...]] = []
    for word, sense in line:
        column = _column(word, sense)
        if block and sum(len(each[0]) for each in block) + len(column[0]) > _WIDTH:
            yield _rows(block)
            block = []
        block.append(column)
    yield _rows(block)


@lru_cache(50_000)
def _column(word: str, sense: Sense | None) -> tuple[str, ...]:
    if sense:
        meaning = sense.meaning.partition(";")[0]
        if len(meaning) > _COLUMN:
            meaning = re.sub(r"[,/ ][^,/]*$", "", meaning[: _COLUMN + 1])
        cells = (word, sense.lemma, sense.form.partition(" or ")[0], meaning)
    else:
        cells = (word, UNKNOWN, "", "")
    width = max(map(len, cells)) + 2
    return tuple(cell.ljust(width) for cell in cells)


def _rows(block: list[tuple[str, ...]]) -> str:
    return "\n".join("".join(row).rstrip() for row in zip(*block, strict=True))
