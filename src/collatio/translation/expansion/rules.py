"""From the signs of one word to the spellings that they could stand for, each with a cost."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path

Options = list[tuple[float, str]]

_BEAM = 32
_STEM_BONUS = 1.5
# A contraction keeps only the last letter of some endings.
_CUT_ENDINGS = {
    "s": [(0.0, "us"), (0.3, "es"), (0.6, "is")],
    "m": [(0.0, "um"), (0.3, "em")],
    "c": [(0.0, "us")],
}
_SAME = str.maketrans(
    {
        **dict.fromkeys("\u0303\u0304\u0305\u0335\u0336\u0360\u035e\u0311", "~"),
        **dict.fromkeys("\u033e\u035b\u0315\u0313\u0309’ʼ", "'"),
        **dict.fromkeys("ꝫȝ\uf1ac", ";"),
        **dict.fromkeys("⁹9\u1dd2", "ꝰ"),
        **dict.fromkeys("&7", "⁊"),
        **dict.fromkeys("ↄɔ", "ꝯ"),
        **dict(zip("łꝉđħƀꝁ", ("l~", "l~", "d~", "h~", "b~", "k~"), strict=True)),
        **dict(zip("ᵃªᵉⁱᵒº°ᵘᶜᵈᵐʳᵗˢ\u1dd3", "ͣͣͤͥͦͦͦͧͨͩͫͬͭᷤͣ", strict=True)),
        **dict(zip("ſꝛꝺꝝꝷvj", "srdꝵꝥui", strict=True)),
        **dict.fromkeys("\u0300\u0301\u0307", ""),
        "\u0327": "\u0328",
        "\ue8bf": "q;",
        "\ue8b3": "q\u036c",
    }
)
_SIGN = re.compile("[~';⁊÷ꝑꝓꝗꝙꝯꝰꝵꝭꝟẜꝥ\u0363-\u036f\u1dd1-\u1df4]")
_LIP_NASAL = re.compile("N(?=[bpmnq]|$)")
_LETTERS_OF_SIGNS = str.maketrans(
    dict(zip("ꝑꝓꝗꝙꝟẜꝵꝥͣͤͥͦͧͨͩͪͫͬͭͮͯᷠᷤ", "ppqqusrtaeioucdhmrtuxns", strict=True)) | dict.fromkeys("~';\u0328")
)


def canonical(written: str) -> str:
    """In small letters, with one character for each sign, whichever way it was typed."""
    word = unicodedata.normalize("NFD", written.lower()).replace("h\u0307", "h\u0366").translate(_SAME)
    return word[:-1] + ";" if word.endswith(("bz", "qz")) else word


def has_sign(word: str) -> bool:
    return _SIGN.search(word) is not None


def letters_shown(word: str) -> str:
    """The letters that stand on the page, also within a sign or above the line."""
    return word.translate(_LETTERS_OF_SIGNS)


def _options(value: str) -> Options:
    readings = (reading.partition(":") for reading in value.split())
    return [(float(cost or 0), text.replace("_", " ").strip("-")) for text, _, cost in readings]


def _stroke_last(word: str) -> str:
    return word.replace("~", "") + "~" * ("~" in word)


class Rules:
    """The tables of abbreviations.toml. Words are given in their `canonical` form."""

    def __init__(self) -> None:
        tables = tomllib.loads(Path(__file__).with_name("abbreviations.toml").read_text("utf-8"))
        self._signs, self._words, self._unmarked, self._stems = (
            {written: _options(value) for written, value in tables[name].items()}
            for name in ("signs", "words", "unmarked", "stems")
        )
        self._openings = {sign[:end] for sign in self._signs for end in range(1, len(sign) + 1)}

    def unmarked(self, word: str) -> Options:
        return self._unmarked.get(word, [])

    def whole(self, word: str) -> Options:
        return self._words.get(_stroke_last(word), [])

    def by_signs(self, word: str) -> Options:
        return _finished(self._spell(f"^{word}$"))

    def by_stem(self, word: str) -> Options:
        if "~" not in word and "'" not in word:
            return []
        found: Options = []
        for end in range(1, min(len(word), 10) + 1):
            head, rest = word[:end], word[end:]
            stems = self._stems.get(re.sub("[~'\u0328]", "", head))
            if not stems or rest.startswith(("~", "'", "\u0328")):
                continue
            # The stem's stroke often drifts onto the ending, where it may also stand for an m.
            rests = {rest, re.sub("[~']", "", rest, count=1)}
            endings = [ending for rest in rests for ending in self._spell(f"{rest}$")[:6]]
            endings += _CUT_ENDINGS.get(rest.strip("~'"), ())
            found += [
                (cost + more - _STEM_BONUS, _joined(stem, end))
                for cost, stem in stems
                for more, end in endings
            ]
        return _finished(found)

    def _spell(self, word: str) -> Options:
        """The cheapest ways through the word, found from its end."""
        tails: dict[int, Options] = {len(word): [(0, "")]}
        for at in reversed(range(len(word))):
            letter, ways = word[at], []
            for end in range(at + 1, len(word) + 1):
                if word[at:end] not in self._openings:
                    break
                # Over a vowel, a stroke is nearly always the m or n that the vowel's own rule gives.
                unusual = 2 if letter == "~" and word[at - 1] in "aeiou" else 0
                for cost, text in self._signs.get(word[at:end], ()):
                    ways += [(cost + unusual + more, text + tail) for more, tail in tails[end]]
            if not (ways and has_sign(letter)):
                letter = letter.strip("^$")
                ways += [(cost, letter + tail) for cost, tail in tails[at + 1]]
            tails[at] = sorted(ways)[:_BEAM]
        return tails[0]


def _joined(stem: str, ending: str) -> str:
    """The scribe may keep the stem's last i: ecclie beside eccle."""
    return (
        stem + ending[1:]
        if stem[-1] == ending[:1] == "i" and len(ending) > 1 and ending != "is"
        else stem + ending
    )


def _finished(options: Options) -> Options:
    return [
        (cost, _LIP_NASAL.sub("m", text).replace("N", "n") if "N" in text else text) for cost, text in options
    ]


@cache
def shipped() -> Rules:
    return Rules()
