"""The set phrases with which scribes and printers name a work and sign it off."""

import re
from functools import lru_cache

from collatio.cataloguing.record import Field


def _any(*words: str) -> re.Pattern[str]:
    return re.compile("|".join(" ".join(words).split()))


# Each pattern is for one word as `words.plain` spells it.
_COPIED = _any(
    r"(con|per|trans?|ex|re)?s(cri|ci)p(t(um|us|a|o|i|e)(que)?|sit|si(que)?|sique) scribebat\w*",
    r"exara(t|ui)\w*",
    r"finit(um|us|a|o|ur|e)?(que)? finiui\w* finis co[mn]?ple(t(um|us|a|o|e)|ui|uit)\w* explet\w+",
    r"explici(t|unt)",
    r"expl absolu(t(um|us|a)|i|it) termina(t(um|us|a)|ui) consumm?at(um|us|a) perfec(i|tum|tus)",
    r"copia(t|ui)\w*",
    r"impress(um|us|a|it) imprim\w+ excu(debat|sum|sa|dit) datum data dat actum acta",
    r"acheue escript escrit imprime scritto stampato geschrieben gedruckt",
    r"[وف]?(فرغ|فرغت|الفراغ|فراغ|فراغه|تم|تمت|كمل|كملت|نجز|نجزت|انتهي|كتبه|كتبها|كتبت|كتابته|كتابتها)",
    r"[وف]?(نسخه|نسخها|نسخت|حرر|حرره|تحريرا|تحريره|علقه|تعليقه|طبع|طبعه)",
)
_COMPOSED = _any(
    r"compos(it(um|us|a)|uit) compila(t|ui)\w* edit(um|us|a) edidit transla(t(um|us|a))  transtulit",
    r"composed",
    r"[وف]?(تاليفه|تاليفها|تصنيفه|الفه|صنفه|مولفه|المولف|المصنف|تسويده)",
)
# These are so common in prose that they count only just before a year.
ENGLISH = _any("written copied finished printed dated")
# What else a colophon is apt to say: whose hand, which book, and a prayer.
SIGNING = _any(
    r"manu[ms]? me ego scriptor\w* gra[ct]ias amen laus orate oretis iste istud presens libellus codex",
    r"opus finis",
    r"[وف]?(الكتاب|النسخه|الرساله|يد|بخط|الفقير|الحقير|كاتبه|لكاتبه|غفر|امين|بحمد|بعون)",
)
_UNMISTAKABLE = _any(
    r"explici(t|unt) incipi(t|unt) finit(o|us|ur)_lib\w+ (scrip|finit|co[mn]plet|impress)(t?um|t?us|t?a)_per",
    r"[وف]?(كان|وقع|وافق|حصل|تم)_الفراغ [وف]?(تم|تمت|كمل|نجز)_(ال)?(كتاب|رساله|نسخه)",
)
_OPENS = _any(r"incipi(t|unt) تاليف تصنيف")
ERA = _any(
    r"an+(o|i|us|um)? ano? domini dni? dmi incarna\w+ natiuita\w+ salutis gra[ct]ie christi xpi ad",
    r"year lan iahr?e?",
)

# A word that shortly precedes a value of the field, or is its first.
_LEADS: dict[Field, re.Pattern[str]] = {
    "title": _any(
        r"incipi(t|unt) explici(t|unt) expl finit\w* intitula\w+ [وف]?(ال)?(كتاب|رساله) المسم[يا]ه?"
    ),
    "author": _any(
        r"auc?th?ore compos\w+ compila\w+ edit\w+ edidit magistr[io] beat[io] sancti fratris",
        r"uenerabilis secundum",
        r"incipi(t|unt) explici(t|unt) liber tractatus",
        r"تاليف تصنيف ل?ل?لشيخ للامام لمولفه مولفه",
    ),
    "scribe": _any(r"per manu[ms]? ego me scrip\w+ nomine by يد بخط بقلم [وف]?كتبها? كاتبه ناسخه الفقير"),
    "place": _any(
        r"in apud at datum actum impress\w+ scrip\w+ finit\w+ co[mn]plet\w+",
        r"في ب?(مدينه|بلده?|قريه|مدرسه|جامع|محروسه) ب\w{3,}",
    ),
}
_LEAD_WORDS, _HEADING_WORDS = 5, 15


@lru_cache(100_000)
def kind(word: str) -> str | None:
    """Which sort of formula the word belongs to, if any."""
    kinds = {"copied": _COPIED, "composed": _COMPOSED, "opens": _OPENS}
    return next((name for name, pattern in kinds.items() if pattern.fullmatch(word)), None)


def anchors(words: list[str]) -> list[int]:
    """Where there is a formula that prose does not use. Most words of one are common: scriptum est, تم."""
    found = []
    for at, word in enumerate(words):
        if kind(word):
            phrases = (word, "_".join(words[at : at + 2]), "_".join(words[max(0, at - 1) : at + 1]))
            if any(map(_UNMISTAKABLE.fullmatch, phrases)) or (kind(word) == "opens" and at < _HEADING_WORDS):
                found.append(at)
    return found


def leads(field: Field, words: list[str], at: int) -> bool:
    """Whether a formula for this field introduces the word at this place."""
    pattern = _LEADS.get(field)
    if field == "place" and "anno" in words[at + 1 : at + 3]:
        return True  # Parisiis anno ...
    return pattern is None or any(map(pattern.fullmatch, words[max(0, at - _LEAD_WORDS) : at + 1]))
