"""Latin spellings that stand for one word."""

import re
import unicodedata

_LETTERS = str.maketrans({"ſ": "s", "v": "u", "j": "i", "æ": "ae", "œ": "oe", "ꝛ": "r"})
_TAILED_E = re.compile("e[\u0327\u0328]")
_MARK = re.compile("[\u0300-\u036f]")
DIPHTHONG = re.compile("[ao]e")
_HABITS = [
    (re.compile(habit), usual)
    for habit, usual in (
        ("ti(?=[aeiou])", "ci"),
        ("m(?=[cdfqt])", "n"),
        ("n(?=[bmp])", "m"),
        ("mp(?=[nst])", "m"),
        ("(?<=[mn]i)ch(?=i)", "h"),
    )
]
_CONSONANT_U = re.compile("(?:^|(?<=[aeio]))u(?=[aeio])|(?<=[aeio])u(?=u)")
_VOWEL_V = re.compile("v(?![aeiouyæœęȩ])|(?<=q)v")


def fold(text: str) -> str:
    """In small letters without accents, with u for v, i for j, and ae for æ and ę."""
    text = text.lower()
    if text.isascii():
        return text.replace("v", "u").replace("j", "i")
    return _MARK.sub("", _TAILED_E.sub("ae", unicodedata.normalize("NFD", text))).translate(_LETTERS)


def plain_e(text: str) -> str:
    return text.replace("ae", "e").replace("oe", "e")


def key(text: str) -> str:
    """What the classical and the medieval spellings of a word, or of each in a list, have in common."""
    text = plain_e(fold(text)).replace("y", "i").replace("ph", "f")
    for habit, usual in _HABITS:
        text = habit.sub(usual, text)
    return text


def writes_diphthongs(text: str) -> bool:
    """Most medieval scribes write e for ae, which is then to be found only in a name or two."""
    text = text.lower()
    return text.count("ae") + text.count("æ") > len(text) / 400


def with_u_and_v(word: str, usual: str | None) -> str:
    """With v for the consonant and u for the vowel, as in the word's `usual` spelling or else by rule."""
    small = word.lower()
    if len(small) != len(word) or not ("u" in small or "v" in small):
        return word
    ruled = _VOWEL_V.sub("u", small)
    places = [at for at, letter in enumerate(small) if letter in "uv"]
    model = [letter for letter in usual or "" if letter in "uv"]
    if "v" in ruled[1:] and word.islower():
        model = [ruled[at] for at in places]  # the writer tells them apart, as in volvit beside voluit
    elif len(model) != len(places):
        ruled = _CONSONANT_U.sub("v", ruled)
        model = [ruled[at] for at in places]
    letters = list(word)
    for at, letter in zip(places, model, strict=True):
        letters[at] = letter.upper() if word[at].isupper() else letter
    return "".join(letters)
