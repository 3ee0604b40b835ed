"""Plain text in each language, for the spelling models. Latin is abbreviated as a scribe might have."""

import re
import unicodedata
from pathlib import Path
from random import Random

from lxml import etree

from collatio.reader.scripts import UNKNOWN_SIGN
from collatio.training.convention import label
from collatio.training.data.repositories import Snapshot

_MOST = 9_000_000  # characters of one repository
_PASSAGE = 12  # words that are abbreviated equally heavily

# Plain letters, and what scribes wrote for them. Each rule applies by chance.
_HABITS = [
    (re.compile(plain), written.split())
    for plain, written in {
        r"\bet\b": "⁊ ⁊ &",
        r"\best\b": "ẽ",
        r"\bnon\b": "ñ nõ",
        r"\bquod\b": "ꝙ qđ",
        r"\bsed\b": "s; sꝫ",
        r"(?<=\w)que\b": "q; q; qꝫ q̃",
        r"(?<=b)us\b": "; ꝰ",
        r"(?<=[ao])rum\b": "ꝵ",
        r"(?<=t)ur\b": "\u1dd1",
        r"(?<=\w\w)us\b": "ꝰ",
        r"p[ea]r": "ꝑ",
        r"pro": "ꝓ",
        r"pre": "p̃ p̾",
        r"\bco[nm](?![aeiou])": "ꝯ",
        r"(?<=[tu])er": "\u033e",
        r"(?<=q)ui|(?<=[ptcg])ri": "\u0365",
        r"(?<=q)ua|(?<=[ptcg])ra": "\u0363",
        r"(?<=q)uo": "\u0366",
        r"(?<=[aeiu])m\b": "\u0303",
        r"(?<=[aeiou])[mn](?=[b-df-hl-t])|\b(?<=i)n\b": "\u0303",
    }.items()
]


def write_prose(snapshot: Snapshot, folder: Path) -> int:
    """Returns the number of characters written."""
    repository, random = snapshot.repository, Random(0)
    names = [name for name in snapshot.files() if name.endswith((".xml", ".lat"))]
    passages = []
    for name in names:
        words = _text(snapshot.read(name), name)[: _MOST // len(names) * 2].split()
        passages += [" ".join(words[at : at + _PASSAGE]) for at in range(0, len(words), _PASSAGE)]
    if repository.language == "lat":
        passages = [_as_scribe(passage, random) for passage in passages]
    labels = (label(passage, "print") for passage in passages)
    text = " ".join(each for each in labels if each and UNKNOWN_SIGN not in each)[:_MOST]
    folder.mkdir(parents=True, exist_ok=True)
    return (folder / f"{repository.language}-{repository.slug}.txt").write_text(text, "utf-8")


def _text(data: bytes, name: str) -> str:
    if name.endswith(".lat"):  # numbered verses, with marks for their layout
        return re.sub(r"\d+:\d+|<.*?>|[\[\]/\\]| (?=[:;?!])", "", data.decode("cp1252", "ignore"))
    root = etree.fromstring(data, etree.XMLParser(recover=True, resolve_entities=False))
    etree.strip_elements(root, "{*}teiHeader", "{*}note", "{*}front", "{*}bibl", with_tail=False)
    return " ".join("".join(map(str, root.itertext())).split())


def _as_scribe(passage: str, random: Random) -> str:
    passage = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", passage))
    passage = passage.replace("æ", "ae").replace("œ", "oe").replace("j", "i")
    if random.random() < 0.15:  # as in print
        return passage
    passage = re.sub("[,;:]", lambda _: random.choice(["", "", "."]), passage).replace("v", "u")
    if random.random() < 0.75:
        passage = re.sub("[ao]e", "e", passage)
    if random.random() < 0.4:
        passage = re.sub("(?<![sx])ti(?=[aeiou])", "ci", passage)
    haste = random.random() * 0.8
    for plain, signs in _HABITS:
        passage = plain.sub(lambda m, s=signs: random.choice(s) if random.random() < haste else m[0], passage)  # type: ignore[misc]
    return passage
