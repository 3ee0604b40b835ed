"""Telling a word that was brought up to date, or written out in full, from one that was misread."""

import re
import unicodedata

from rapidfuzz.distance import LCSseq, Levenshtein

from collatio.text.letters import bare

# Strokes and letters above, and signs of their own. Accents and Arabic vowels abbreviate nothing.
_SIGN = re.compile("[\u0303-\u0305\u0335\u0336\u033e\u0363-\u036f\u1dd1-\u1de6ꝑꝐꝓꝗꝙꝯꝰꝵꝭꝟꝫłđħƀẜ]|[qb];")
_WHOLE = {"&": ("and", "et", "und", "e", "y"), "&c": ("etc", "etcetera"), "ye": ("the",), "yt": ("that",)}
_HOLY = (("xp", "christ"), ("ih", "ies"))  # these names are abbreviated with Greek letters

# Old spellings of English, French, German, Italian, Spanish and Latin, each with what editors put for it.
_RENEWALS = [
    (re.compile(old), new)
    for old, new in [
        (r"([a-z])\1", r"\1"),
        (r"(?<=[aeiou])([lnrst])(?![a-z])", r"\1\1"),
        (r"(?<=..[^e])e(s?)$", r"\1"),
        (r"ie$", "y"),
        (r"y", "i"),
        (r"(?<=i)ck", "c"),
        (r"(?<=..)our", "or"),
        (r"(?<=..[^aeiou])d$", "ed"),
        (r"^shew", "show"),
        (r"^con+ex", "connect"),
        (r"^en(?=[cqt])", "in"),
        (r"eat", "ete"),
        (r"oi(?=(?:s|t|ent)$)", "ai"),
        (r"(?<=[aeiou])s(?=[tmnlcp])", ""),
        (r"(?<=[aeiou])[bcdlp](?=[tu])", ""),
        (r"(?<=..)z$", "s"),
        (r"(?<=..[ae]n)s$", "ts"),
        (r"^sc(?=[ae])", "s"),
        (r"th(?=[aeiour]|$)", "t"),
        (r"(?<=..)ci(?=[aou])", "ti"),
        (r"(?<=..)ti(?=[aou])", "zi"),
        (r"(?<=.)e", "ae"),
        (r"(?<=i)ch(?=i)", "h"),
        (r"mpn", "mn"),
        (r"^h(?=[aeiou])", ""),
        (r"(?<=[aeiou])x(?=[aeiou])", "i"),
    ]
]
_SHORTEST = 3  # letters; between shorter words any change would fit some rule


def is_abbreviated(word: str) -> bool:
    has_sign = not word.isascii() and _SIGN.search(unicodedata.normalize("NFD", word))
    return bool(has_sign) or word.endswith("q;")


def abridged(word: str, seen: str, is_marked: bool) -> str | None:
    """The letters of `word` that the page has, if `seen` could be its abbreviation. Both are bare letters."""
    if word in _WHOLE.get(seen, ()) or word == seen.replace("&", "et") != seen:
        return seen
    if is_marked and any(seen.startswith(greek) and word.startswith(name) for greek, name in _HOLY):
        return seen
    if not (is_marked and seen and len(seen) < len(word) <= 3 * len(seen) + 2):
        return None
    if LCSseq.similarity(word, seen) == len(seen):
        return seen
    supplied = {edit.dest_pos for edit in Levenshtein.editops(seen, word) if edit.tag == "insert"}
    return "".join(letter for at, letter in enumerate(word) if at not in supplied)


def is_modernised(word: str, seen: str) -> bool:
    """Whether one or two changes of spelling lead from the word on the page to this one."""
    word, forms = bare(word), {bare(seen)}
    if min(map(len, (word, *forms))) < _SHORTEST - 1 or not _SHORTEST <= max(map(len, (word, *forms))) <= 30:
        return False
    for left in (1, 0):
        changed = {
            form[: found.start()] + found.expand(new) + form[found.end() :]
            for form in forms
            for old, new in _RENEWALS
            for found in old.finditer(form)
        }
        if word in changed:
            return True
        forms = {form for form in changed if Levenshtein.distance(form, word) <= 2 * left}
    return False
