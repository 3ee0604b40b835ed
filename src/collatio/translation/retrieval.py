"""Finding the dictionary entries and parallel passages that bear on a passage."""

import hashlib
import json
import threading
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from collatio.text.cache import cache_folder
from collatio.text.profiles import PROFILES
from collatio.translation import encoders
from collatio.translation.references import Kind, Reference, read_references

CANDIDATES = 50  # from each source
KEPT = 10
MAX_CONTEXT = 3000  # characters in all; more distracts the model

_INDEX_FORMAT = 1
_CHUNK = 2048  # entries in one file of the index, so that an interrupted run keeps its work


class Source:
    """One file of references, and its index."""

    def __init__(self, path: Path, kind: Kind, report: Callable[[str], object]) -> None:
        self.references = read_references(path, kind)
        self.key = _hash(self.references)
        self._path, self._report = path, report

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        texts = [_indexed(reference) for reference in self.references]
        chunks = [texts[at : at + _CHUNK] for at in range(0, len(texts), _CHUNK)]
        return np.concatenate([self._embedded(chunk, at * _CHUNK) for at, chunk in enumerate(chunks)])

    def _embedded(self, texts: list[str], done: int) -> NDArray[np.float32]:
        path = cache_folder() / "retrieval" / f"{_hash([_INDEX_FORMAT, encoders.EMBEDDER, texts])}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.load(path)
        self._report(f"Indexing {self._path}, once: {done:,} of {len(self.references):,} entries")
        vectors = encoders.embed(texts)
        with suppress(OSError):  # without a cache it is only slower
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(partial := path.with_name(f"{uuid.uuid4().hex}.part.npy"), vectors)
            partial.replace(path)
        return vectors


class Retriever:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.key = _hash([source.key for source in sources])
        self._lock = threading.Lock()
        self._find = lru_cache(maxsize=4096)(self._search)

    def load(self) -> None:
        """Raises UsageError if a model cannot be had."""
        encoders.relevance("", [""])
        encoders.embed([""])

    def find(self, text: str, entries: Sequence[Reference] = ()) -> list[Reference]:
        """Best first. `entries` is one more source, made for this text: the dictionary's, for its words."""
        with self._lock:
            return self._find(" ".join(text.split()), tuple(entries))

    def _search(self, text: str, entries: tuple[Reference, ...]) -> list[Reference]:
        query = encoders.embed([text])[0]
        sources = [(source.references, source.vectors) for source in self.sources]
        if entries:
            sources.append((list(entries), encoders.embed([_indexed(entry) for entry in entries])))
        distinct: dict[str, Reference] = {}
        for references, vectors in sources:
            for at in np.argsort(-(vectors @ query), kind="stable")[:CANDIDATES]:
                distinct.setdefault(PROFILES["medieval"].normalise(references[at].shown), references[at])
        if not (candidates := list(distinct.values())):
            return []
        scores = encoders.relevance(text, [_indexed(candidate) for candidate in candidates])
        kept, room = [], MAX_CONTEXT
        for at in np.argsort(-scores, kind="stable")[:KEPT]:
            if len(candidates[at].shown) <= room:
                kept.append(candidates[at])
                room -= len(candidates[at].shown)
        return kept


def _indexed(reference: Reference) -> str:
    """A passage is matched by its original alone, which is all that the query can resemble."""
    return reference.source if reference.kind == "parallel" else reference.shown


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
