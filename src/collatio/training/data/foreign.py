"""Lines in scripts that the Latin model cannot read, so that it learns to say so instead of guessing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import regex

from collatio.reader.scripts import ARABIC_SIGN
from collatio.training.convention import ALPHABETS, ARABIC_VOWELS
from collatio.training.data.fonts import Font
from collatio.training.data.render import Compositor
from collatio.training.data.shards import Sample, ShardWriter

# Common letters are repeated. The other scripts' letters are drawn evenly.
_LETTERS = (
    "αααάὰἀᾶβγδεεεέἐζηήῆθιιίὶἱκκλλμμννννξοοοόὸὁππρρσσςςτττυύῦφχψωῶώ",
    "аааабвввгддееееежзииийккллммннннооооппрррссстттууфхцчшщъыыьэюяяѣі",
    "אאבבגדההווווזחטייייכךללממםנןסעפףצקררששתת",
)
_SCRIPTS = "Han Devanagari Bengali Tamil Thai Tibetan Ethiopic Armenian Georgian Syriac Coptic"


@cache
def _alphabets(font: Font) -> list[str]:
    own = "".join(sorted(font.characters))
    blocks = [
        "".join(regex.findall(rf"(?=[\p{{Ll}}\p{{Lo}}])\p{{{name}}}", own)) for name in _SCRIPTS.split()
    ]
    found = [letters for letters in blocks if len(letters) > 20]
    return found or [letters for letters in _LETTERS if font.characters.issuperset(letters)]


@dataclass
class Stranger(Compositor):
    """Sets random words of one of a font's other scripts, sometimes among Latin ones."""

    def phrase(self, font: Font, length: int) -> str:
        random = self.random
        letters = random.choice(_alphabets(font))
        latin = super().phrase(font, length).split() if random.random() < 0.2 else []
        words = []
        for at in range(max(2, length // 6)):
            word = "".join(random.choices(letters, k=random.randint(2, 9)))
            word = word.capitalize() if random.random() < 0.1 else word
            if "," in font.characters and random.random() < 0.12:
                word += random.choice(",,.")
            words.append(latin[at] if at < len(latin) and random.random() < 0.6 else word)
        return " ".join(words)


def render_foreign(stranger: Stranger, count: int, lines: ShardWriter) -> None:
    stranger.fonts = {"print": [font for font in stranger.fonts["foreign"] if _alphabets(font)]}
    for number in range(count):
        if made := stranger.line("print"):
            lines.add(made[0], text=made[1], folded="", kind="foreign", document=f"foreign/{number // 50}")


def arabic_as_foreign(lines: list[Sample]) -> Iterator[Sample]:
    """Some of the Arabic model's lines, with one sign for every Arabic letter."""
    for line in lines[::10]:
        text = re.sub("[\u0600-\u06ff]", ARABIC_SIGN, ARABIC_VOWELS.sub("", line.about["text"]))
        if set(text) <= set(ALPHABETS["latin"]):
            yield Sample(line.pixels, line.about | {"text": text, "kind": "foreign-arabic"})
