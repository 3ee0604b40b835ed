"""A word's bare letters: what is left when all that transcribers' conventions differ on is taken away."""

import re
import unicodedata
from functools import lru_cache

# A tag, the label of a code fence, or a transcriber's mark of a gap.
_NOT_WRITTEN = re.compile(r"</?[a-z][a-z\d]{0,9}/?>|^```\w*$|\[(?:illegible|unreadable|unclear|gap|sic)\]")
_SAME = str.maketrans(
    {
        **dict(zip("vjıꝛłđħƀẜꝑꝓꝗꝙꝵꝯøð⁊", "uiirldhbsppqqrcod&", strict=True)),
        **dict(zip("ٱىیکة", "اييكه", strict=True)),
        **dict.fromkeys("ꝰꝭـʼ", ""),
        "æ": "ae",
        "œ": "oe",
    }
)


@lru_cache(maxsize=50_000)
def bare(word: str) -> str:
    """Without case, punctuation, accents, vowel marks and abbreviation signs; v as u, j as i."""
    letters = (
        unicodedata.normalize("NFKD", _NOT_WRITTEN.sub("", word.casefold()).translate(_SAME))
        .casefold()
        .translate(_SAME)
    )
    return "".join(str(unicodedata.digit(c, c)) for c in letters if c.isalnum() or c == "&")
