"""Letters apart from how they are written: the forms that count as one, and the way that they run."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import Literal

# Forms of one letter, in lower case.
FORMS = dict(zip("vjıꝛøłđħƀẜىیکة", "uiiroldhbsييكه", strict=True)) | {"æ": "ae", "œ": "oe"}

_ARABIC_MARKS = re.compile("[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u0640]")
_ALIFS = re.compile("[أإآٱ]")
# A tag, the label of a code fence, or a transcriber's mark of a gap.
_NOT_WRITTEN = re.compile(r"</?[a-z][a-z\d]{0,9}/?>|^```\w*$|\[(?:illegible|unreadable|unclear|gap|sic)\]")
_SAME = str.maketrans(FORMS) | str.maketrans("ꝑꝓꝗꝙꝵꝯð⁊ٱ", "ppqqrcd&ا", "ꝰꝭـʼ")


def fold_arabic(text: str) -> str:
    """Without vowel marks and tatweel, and with one alif."""
    return _ALIFS.sub("ا", _ARABIC_MARKS.sub("", text))


@lru_cache(maxsize=50_000)
def bare(word: str) -> str:
    """Without case, punctuation, accents, vowel marks and abbreviation signs; v as u, j as i."""
    written = _NOT_WRITTEN.sub("", word.casefold()).translate(_SAME)
    letters = unicodedata.normalize("NFKD", written).casefold().translate(_SAME)
    return "".join(str(unicodedata.digit(c, c)) for c in letters if c.isalnum() or c == "&")


def direction_of(text: str) -> Literal["ltr", "rtl"]:
    """By most of its letters, so that one foreign word at the start does not turn a text round."""
    classes = Counter(map(unicodedata.bidirectional, text))
    return "rtl" if classes["AL"] + classes["R"] > classes["L"] else "ltr"
