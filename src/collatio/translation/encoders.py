"""The two small models that compare texts. Each is loaded once, on first use."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from collatio.errors import UsageError
from collatio.llm import hub

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_BATCH = 64
_PAIR_TOKENS = 256


def embed(texts: Sequence[str], model: str = EMBEDDER) -> NDArray[np.float32]:
    """A vector of length 1 for each text."""
    return _loaded("SentenceTransformer", model).encode(
        list(texts), batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
    )


def relevance(query: str, texts: Sequence[str]) -> NDArray[np.float32]:
    model = _loaded("CrossEncoder", RERANKER, max_length=_PAIR_TOKENS)
    # Small batches of like length waste little on padding.
    return model.predict([(query, text) for text in texts], batch_size=8, show_progress_bar=False)


@cache
def _loaded(kind: str, name: str, **options: object) -> Any:
    if not find_spec("sentence_transformers"):
        raise UsageError(f"{name} {hub.LACK}")
    with hub.loading(name) as (_, place):
        import sentence_transformers

        return getattr(sentence_transformers, kind)(place, trust_remote_code=False, **options)
