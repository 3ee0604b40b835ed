"""Taking Markdown and HTML tags out of a transcription.

A page's text is not CommonMark: a parser would take "1789." for a list, "<sic>" for a tag, and drop the cells
of a row that is wider than its header. So only what is unmistakably markup goes. Table cells end up separated
by tabs.
"""

import html
import re

_BLOCK_TAGS = "blockquote|body|br|caption|center|dd|div|dl|dt|figcaption|h[1-6]|hr|html|li|ol|p|pre|table|ul"
_INLINE_TAGS = "a|b|code|del|em|figure|font|i|img|ins|mark|math|s|small|span|strong|sub|sup|u"
_TABLE_TAGS = "tbody|td|tfoot|th|thead|tr"
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"]{0,2000}"|'[^']{0,2000}'|[^\s<>"']+))*\s*/?"""
_TAG = re.compile(rf"<(/?)({_BLOCK_TAGS}|{_INLINE_TAGS}|{_TABLE_TAGS}){_ATTRIBUTES}>", re.IGNORECASE)
_BLOCKS = frozenset(_BLOCK_TAGS.split("|")) | {f"h{level}" for level in range(1, 7)}
_ROW = re.compile(r"<tr\b(?:(?!<tr\b).)*?</tr>\s*", re.IGNORECASE | re.DOTALL)
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#\d{1,7}|#x[\dA-Fa-f]{1,6});")

_IMAGE = r"!\[[^\[\]]{0,2000}\]\([^()\n]*\)"
# Each rule runs only where its sign occurs, which spares most pages all of them.
_RULES = [
    (sign, re.compile(pattern, re.MULTILINE), replacement)
    for sign, pattern, replacement in [
        ("<!--", r"<!--[^<>]*-->", ""),
        ("```", r"^[ \t]*```[\w-]*[ \t]*$\n?", ""),
        ("![", rf"^[ \t]*{_IMAGE}.*$|{_IMAGE}", ""),  # a model's description follows on the same line
        ("](", r"\[([^\[\]\n]+)\]\((?:https?:|mailto:|#)[^()\s]*\)", r"\1"),
        ("# ", r"^ {0,3}#{1,6} +", ""),
        ("|", r"^(?=.*\|)(?=.*-)[ \t|:-]+$\n?", ""),
        ("---", r"^ {0,3}-{3,}[ \t]*$", ""),
        ("===", r"^ {0,3}={3,}[ \t]*$", ""),
        ("***", r"^ {0,3}\*{3,}[ \t]*$", ""),
        ("___", r"^ {0,3}_{3,}[ \t]*$", ""),
        ("**", r"\*\*(?<!\\..)(?=\S)((?:[^*]|\*(?!\*)){1,2000}?)(?<=\S)\*\*", r"\1"),
        ("*", r"\*(?<![\\*\w].)(?=[^\s*])([^*]{1,2000})(?<=[^\s\\])\*(?!\*)", r"\1"),
        ("_", r"(?<![\\\w])(__?)(?=[^\s_])([^_]{1,2000})(?<=[^\s\\])\1(?!\w)", r"\2"),
        ("~~", r"~~([^~]{1,2000})~~", r"\1"),
        ("`", r"(?<![\\\w`])`([^`'\n]+)`(?![\w`])", r"\1"),
    ]
]
_PIPE_ROW = re.compile(r"^[ \t]*\|(.*)\|[ \t]*$", re.MULTILINE)
_PIPE = re.compile(r"(?<!\\)\|")
_ESCAPE = re.compile(r"\\([\\`*_{}\[\]()#+.!|$<>~&-])")


def strip_markup(text: str) -> str:
    for sign, pattern, replacement in _RULES:
        if sign in text:
            text = pattern.sub(replacement, text)
    if "|" in text:
        text = _PIPE_ROW.sub(lambda row: "\t".join(_one_line(cell) for cell in _PIPE.split(row[1])), text)
    if "<" in text:
        text = _TAG.sub(_stand_in, _ROW.sub(lambda row: _one_line(row[0]), text)).replace("\t\n", "\n")
    if "\\" in text:
        text = _ESCAPE.sub(r"\1", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text


def _one_line(cells: str) -> str:
    """Keep a table's row on one line, whatever breaks its cells hold."""
    flat = _TAG.sub(lambda tag: " " if tag[2].lower() in _BLOCKS else tag[0], cells)
    return re.sub(r"(?i) ?(</?t[dhr]\b[^<>]*>) ?", r"\1", " ".join(flat.split()))


def _stand_in(tag: re.Match[str]) -> str:
    closing, name = tag[1], tag[2].lower()
    if name in _BLOCKS or (closing and name == "tr"):
        return "\n"
    return "\t" if closing and name in ("td", "th") else ""
