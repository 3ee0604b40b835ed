"""Bringing the training sets' transcriptions to one convention, which docs/reader.md describes."""

import re
import string
import unicodedata

import regex

from collatio.reader.scripts import ARABIC_SIGN, UNKNOWN_SIGN

# Decomposed, so that a mark is learnt once for all letters. Class 0 is the CTC blank.
_LATIN = (
    " "
    + string.ascii_letters
    + string.digits
    + ".,;:!?'\"-—()[]/&*+=%$£§¶†°«»¿¡÷½¼¾"
    + "ſßæÆœŒøØþð"
    + "⁊ꝑꝐꝓꝗꝙꝯꝰꝵꝭꝟꝫłđħƀẜ℥"
    + "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327\u0328\u0336\u033e\u1dd1"
    + "\u0363\u0364\u0365\u0366\u0367\u0368\u0369\u036b\u036c\u036d\u036f\u1de0\u1de4"
    + ARABIC_SIGN
    + UNKNOWN_SIGN
)

_ARABIC = (
    " "
    + "".join(map(chr, [*range(0x621, 0x63B), *range(0x641, 0x653), 0x670, *range(0x660, 0x66A)]))
    + '،؛؟.:!()[]«»-/*"'
    + string.digits
    + string.ascii_letters
)
ALPHABETS = {"latin": _LATIN, "arabic": _ARABIC}

ARABIC_VOWELS = re.compile("[\u064b-\u0652\u0670]")

# Where a set writes the first letter for both, the loss accepts either.
FOLDS = ("sſ", "uv", "ij", "UV", "IJ")

_SAME = str.maketrans(
    {
        **dict.fromkeys("¬⸗‐‑\u00ad", "-"),
        **dict.fromkeys("’‘ʼ‚`", "'"),
        **dict.fromkeys("“”„", '"'),
        **dict.fromkeys("⟦⟧‸^_\u0307\ufeff", ""),
        **dict(zip("ᵃᵇᶜᵈᵉⁱˡᵐⁿᵒʳˢᵗᵘ", "abcdeilmnorstu", strict=True)),
        "–": "—",
        "…": "...",
        "·": ".",
        "ꝛ": "r",
        "⁹": "ꝰ",
        "Ꝙ": "ꝙ",
        "Ꝯ": "ꝯ",
        "\u0304": "\u0303",
        "\u0305": "\u0303",
        "\u0335": "\u0336",
        "\u1dd3": "\u0363",
        # Private-use signs of the Medieval Unicode Font Initiative.
        "\uf1ac": ";",
        "\ue8bf": "q;",
        "\ue8b3": "q\u036c",
    }
)
_MEDIEVAL = str.maketrans("ſvjVJ", "suiUI")
_UNREAD = re.compile(r"⟦\s*⟧|><|\[[?.… ]*\]")
_FOREIGN = regex.compile(r"(?![\p{Latin}\p{Common}])\p{L}\p{M}*")
_KNOWN = frozenset(_LATIN)


def label(text: str, kind: str) -> str | None:
    """The text in our convention, or None if it is empty or has gaps or signs that the model cannot learn."""
    if _UNREAD.search(text) or UNKNOWN_SIGN in text or (kind in ("medieval", "cursive") and "[" in text):
        return None
    text = _FOREIGN.sub(UNKNOWN_SIGN, unicodedata.normalize("NFD", text).translate(_SAME))
    if kind == "medieval":
        text = text.translate(_MEDIEVAL)
    elif kind == "cursive":
        text = re.sub("[<>]", "", text).replace("ſ", "s")
    text = " ".join(text.split())
    return text if text and _KNOWN.issuperset(text) else None


def folded_letters(page_text: str, kind: str) -> str:
    """The letters that may stand for two on this page: early print, transcribed without the second one."""
    if kind != "early-print":
        return ""
    lower = "".join(pair[0] for pair in FOLDS[:3] if pair[1] not in page_text)
    return lower + ("UI" if "u" in lower else "")
