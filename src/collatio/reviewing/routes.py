"""What the app can ask for. Each method takes the query's values, and the body of a POST as `body`."""

import shutil
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import Response

from collatio import cataloguing, exporting, settings
from collatio.errors import EngineError, UsageError
from collatio.page import Page
from collatio.pipeline.transcription import transcribe
from collatio.reviewing import images, versions
from collatio.reviewing.downloads import Wish, download
from collatio.reviewing.history import History
from collatio.reviewing.relinking import relink
from collatio.reviewing.saving import Edit, save
from collatio.reviewing.views import facts, fingerprint, page_view
from collatio.searching import Index
from collatio.text.geometry import laid_out
from collatio.translation.expansion import expand_text
from collatio.workspace import Workspace
from collatio.workspace.names import portable

Json = dict[str, Any]
Offset = Annotated[int, Field(ge=0, le=10**9)]

_CARDS, _HITS = 48, 20  # at a time
_MOST_DOCUMENTS = 2000  # to choose from in a list


class Rereading(BaseModel):
    engine: str
    lang: str = ""


class Description(BaseModel):
    label: str
    title: str
    shelfmark: str
    rights: str


class Place(BaseModel):
    folder: str


class Routes:
    def __init__(self, workspace: Workspace, index: Index) -> None:
        self._workspace, self._index = workspace, index

    def get_pages(
        self,
        show: str = "all",
        sort: str = "worst",
        document: str | None = None,
        named: str = "",
        offset: Offset = 0,
    ) -> Json:
        found = self._index.pages(
            sort=sort, show=show, document=document, named=named, offset=offset, limit=_CARDS
        )
        about = {"title": self._workspace.path.resolve().name, "counts": self._index.counts(), "step": _CARDS}
        return {**dict(found), **about}

    def get_documents(self) -> object:
        return self._index.documents()[:_MOST_DOCUMENTS]

    def get_search(self, q: str, fuzzy: bool = True, offset: Offset = 0) -> Json:
        return {**dict(self._index.search(q, fuzzy=fuzzy, limit=_HITS, offset=offset)), "step": _HITS}

    def get_neighbours(self, name: str) -> object:
        return self._index.neighbours(name)

    def get_page(self, name: str) -> Json:
        return page_view(self._workspace, self._page(name))

    def post_page(self, name: str, workspace: str, body: Edit) -> Json:
        if workspace != fingerprint(self._workspace):
            raise HTTPException(
                409, "This tab belongs to another workspace. Start collatio review on that one."
            )
        saved = save(self._workspace, self._page(name).name, body)
        return {**dict(saved), "page": (page_view if saved.merged else facts)(self._workspace, saved.page)}

    def get_image(self, name: str, version: str = "") -> Response:
        page = laid_out(self._page(name))
        lasting = {"Cache-Control": "private, max-age=86400"} if version == images.version(page) else {}
        return Response(images.jpeg(self._workspace, page), media_type="image/jpeg", headers=lasting)

    def get_thumbnail(self, name: str) -> Response:
        data = images.jpeg(self._workspace, self._page(name), thumbnail=True)
        return Response(data, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=600"})

    def post_relink(self, name: str, body: Place) -> Json:
        return {"relinked": relink(self._workspace, self._page(name), body.folder)}

    def get_versions(self, name: str) -> object:
        return versions.versions(self._page(name), History(self._workspace, name))

    def get_version(self, name: str, which: str) -> Json:
        return versions.version(self._page(name), History(self._workspace, name), which)

    def get_engines(self, name: str) -> list[str]:
        """Suggestions only. No server is asked what it has."""
        used = [each.engine for each in self._page(name).readings if each.engine and not each.supporting]
        installed = ["builtin", *["tesseract"] * bool(shutil.which("tesseract"))]
        return list(dict.fromkeys([*installed, *settings.load().engines, *used]))

    def post_read(self, name: str, body: Rereading) -> None:
        page = self._page(name)
        if not (page.source and page.document) or images.has_moved(page):
            raise UsageError(f"{name}: its scan has moved; relink it first")
        source, frame = page.source, page.source.frame
        given = page.document.location if source.image_url else Path(source.location)
        options: Json = {"engine": body.engine.strip(), "lang": body.lang, "pages": frame and str(frame)}
        run = transcribe(given, self._workspace.path, **options)
        if cause := run.stopped or next(iter(run.failures.values()), None) or self._page(name).error:
            raise EngineError(cause)

    def get_citation(self, name: str, start: int, end: int) -> str:
        return exporting.citation(self._page(name), start, end)

    def get_formats(self) -> Json:
        return {name: {"about": each.about, "by": each.by} for name, each in exporting.FORMATS.items()}

    def post_export(self, body: Wish, name: str | None = None) -> Response:
        return download(self._workspace, body, self._page(name) if name else None)

    def get_expansion(self, name: str) -> Json:
        """The stored one, which may follow the user's own rules, while it fits the text."""
        page = self._page(name)
        stored = page.layers.get("expanded")
        return {"text": page.text, "layer": stored if stored and not stored.stale else expand_text(page.text)}

    def get_translations(self, name: str) -> Json:
        page = self._page(name)
        layers = {key: layer for key, layer in page.layers.items() if key != "expanded"}
        return {"text": page.text, "layers": layers}

    def get_catalogue(self, name: str) -> object:
        document = self._page(name).document
        return document and cataloguing.stored(self._workspace, document)

    def post_description(self, name: str, body: Description) -> None:
        """The label is this page's. The rest is its document's, and so goes to each page of that."""
        document = self._page(name).document
        wanted = {key: value.strip() for key, value in body.model_dump(exclude={"label"}).items()}
        names = [name]
        if document and document.model_copy(update=wanted) != document:
            rows = self._index.pages(document=document.location, limit=-1).rows
            # This page goes last, so that saving again finishes an interrupted change.
            names = [row.name for row in rows if row.name != name] + names

        def change(page: Page) -> None:
            page.label = body.label.strip() if page.name == name else page.label
            page.document = page.document and page.document.model_copy(update=wanted)

        for each in names:
            self._workspace.update(each, change)

    def _page(self, name: str) -> Page:
        # A portable name has no part that begins with a dot, so it cannot lead out of the workspace.
        if page := name == portable(name) and self._workspace.page(name):
            return page
        raise HTTPException(404, f"{name}: is no page of this workspace, or has not been read yet")
