"""The JSON lists of layout blocks that Infinity Parser and GLM-OCR write.

Their boxes are left out: a file gives no image size, nor says whether it counts pixels or thousandths.
"""

import re

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError

from collatio.errors import InputError
from collatio.formats import markdown
from collatio.page import Reading

_FENCE = re.compile(r"\A\s*```\w*|```\s*\Z")
_BLOCK_KEY = re.compile(r'"(?:bbox|bbox_2d|category|label)\\?"')
_PICTURES = ("figure", "image", "picture")


class _Block(BaseModel):
    kind: str = Field(validation_alias=AliasChoices("category", "label"))
    text: str | None = Field(None, validation_alias=AliasChoices("text", "content"))


_PAGES: TypeAdapter[list[_Block] | list[list[_Block]]] = TypeAdapter(list[_Block] | list[list[_Block]])


def read_pages(text: str, name: str) -> list[Reading]:
    """Nothing, where the JSON is of another kind."""
    text = _FENCE.sub("", text).strip()
    if not text.startswith("[") or not (_BLOCK_KEY.search(text) or not text.strip("[], \n")):
        return []
    try:
        found = _PAGES.validate_json(text)
    except ValidationError as error:
        raise InputError(f"{name}: not a list of layout blocks ({error.errors()[0]['msg']})") from error
    pages = [page for page in found if isinstance(page, list)]
    return [_page(page) for page in pages or [[block for block in found if isinstance(block, _Block)]]]


def _page(blocks: list[_Block]) -> Reading:
    texts = (markdown.plain(block.text or "") for block in blocks if block.kind.lower() not in _PICTURES)
    return Reading(text="\n\n".join(filter(None, texts)))
