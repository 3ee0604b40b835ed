"""What an abbreviated word most likely stands for, by its signs alone.

`expand` does better, with a dictionary. This is quick enough for every page that is indexed.
"""

import re
import unicodedata
from functools import lru_cache


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


# Stems that are contracted rather than marked by a sign. The ending stays as it is written.
_STEMS = _table("""
    abb=abbat ai=anim apl=apostol dn=domin eccl=ecclesi eccli=ecclesi ep=episcop fr=fratr gl=glori gli=glori
    gr=grati ioh=iohann ip=ips nr=nostr oi=omni om=omn pr=patr sc=sanct ur=uestr xp=christ
""")
_WORDS = _table("""
    apd=apud aut=autem d=de di=dei dm=deum dns=dominus do=deo ds=deus e=est ee=esse epc=episcopus
    epm=episcopum eps=episcopus fr=frater frs=fratres ihs=iesus ihu=iesu iohs=iohannes ipius=ipsius
    ipm=ipsum n=non nc=nunc nrm=nostrum oms=omnes pr=pater q=que qd=quod qm=quoniam qn=quando scs=sanctus
    sic=sicut sps=spiritus st=sunt tam=tamen tc=tunc tn=tamen ul=uel urm=uestrum xpm=christum xps=christus
""")
_CONTRACTED = re.compile(f"({'|'.join(_STEMS)})([aeiou]|[aeou]m|[aeio]s|ae|ia|ibus|[ao]rum)(q;)?")
_STROKE = "\u0303"
_STROKES = str.maketrans({"\u0304": _STROKE, "\u0305": _STROKE, "ſ": "s", "v": "u"})
_CROSSED = str.maketrans("łđħƀ", "ldhb", _STROKE + "\u0336\u0328")
# A sign, its usual meaning, and its next.
_SIGNS = [
    (re.compile(sign), usual, other or usual)
    for sign, usual, other in [
        ("[&⁊]", "et", "and"),
        (f"q{_STROKE}?[;ꝫʒ]", "que", ""),
        ("(?<=b)[;ꝫ]|[ꝰ⁹]", "us", ""),
        ("ꝫ", "et", "m"),
        ("ꝑ", "per", "par"),
        ("ꝓ", "pro", ""),
        ("ꝗ", "qui", "quam"),
        ("ꝙ", "quod", ""),
        ("ꝯ(?=[bmp])", "com", ""),
        ("ꝯ", "con", "cum"),
        ("[ꝵꝝ]", "rum", ""),
        ("ꝭ", "is", "es"),
        ("ẜ", "ser", ""),
        ("\u1dd1", "ur", ""),
        ("\u033e", "er", "re"),
        (f"p{_STROKE}", "pre", "prae"),
        (f"q{_STROKE}", "que", "quae"),
        (f"b{_STROKE}", "ber", ""),
        (f"t{_STROKE}", "ter", "tur"),
        (f"(?<=[aeiouy]){_STROKE}(?=[bp])", "m", ""),
        (f"(?<=[aeiouy]){_STROKE}(?=m|$)", "m", "n"),
        (f"(?<=[aeiouy]){_STROKE}", "n", "m"),
        ("(?<=[aou])\u0364", "", "e"),  # an umlaut
        ("e\u0328", "ae", ""),
    ]
]
_RAISED = dict(zip("\u0363\u0364\u0365\u0366\u0367", "aeiou", strict=True))
_RAISED_VOWEL = re.compile("(.)([\u0363-\u0367])")
_MARKED = re.compile("[&⁊;ꝑ-ꝵ⁹ẜʒłđħƀ\u0303\u0328\u0336\u033e\u1dd1\u0363-\u0367]")


@lru_cache(maxsize=2**16)
def spellings(written: str) -> tuple[str, ...]:
    """The likeliest first, and nothing for a word without a sign."""
    word = re.sub(r"\W?\s+", "", unicodedata.normalize("NFD", written.lower()).translate(_STROKES))
    if not _MARKED.search(word):
        return ()
    likely = other = word
    for sign, usual, next_ in _SIGNS:
        likely, other = sign.sub(usual, likely), sign.sub(next_, other)
    found = [_RAISED_VOWEL.sub(_lowered, each) for each in (likely, other)]
    if (bare := word.translate(_CROSSED)) != word:
        contracted = _CONTRACTED.fullmatch(bare.replace("b;", "bus"))
        if bare in _WORDS:
            found.insert(0, _WORDS[bare])
        elif contracted:
            found.insert(0, _STEMS[contracted[1]] + contracted[2] + "que" * bool(contracted[3]))
    return tuple(dict.fromkeys(found))


def _lowered(found: re.Match[str]) -> str:
    """A raised vowel brings a u after q, and an r after other stops."""
    return found[1] + ("u" if found[1] == "q" else "r" * (found[1] in "bcfgpt")) + _RAISED[found[2]]
