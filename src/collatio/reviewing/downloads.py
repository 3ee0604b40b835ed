"""An export as one file for the browser to save."""

import shutil
import zipfile
from pathlib import Path
from tempfile import mkdtemp
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel
from starlette.background import BackgroundTask
from starlette.responses import FileResponse

from collatio import exporting
from collatio.errors import UsageError
from collatio.page import Page
from collatio.text.wording import plural
from collatio.workspace import Workspace

_PACKED = (".jpg", ".jpeg", ".png", ".jp2", ".webp", ".pdf", ".docx")  # deflating them again only takes time


class Wish(BaseModel):
    format: str
    pages: Literal["page", "document", "all", "checked"] = "all"
    by: str | None = None


def download(workspace: Workspace, wish: Wish, page: Page | None) -> FileResponse:
    """Several files come as a zip, and so does one that lacks pages, with a list of those."""
    scratch = Path(mkdtemp())
    try:
        done = exporting.export(
            workspace.path,
            wish.format,
            scratch / "files",
            by=wish.by,
            pages=[page.name] if page and wish.pages == "page" else None,
            document=page.document.location if page and page.document and wish.pages == "document" else None,
            checked=wish.pages == "checked",
        )
        causes = [f"{name}: {cause}" for name, cause in done.skipped.items()]
        if not (done.files and done.pages):
            raise UsageError(next(iter(causes), "These pages have nothing to export in that format"))
        file = done.files[0]
        if len(done.files) > 1 or causes:
            file = scratch / f"{workspace.path.resolve().name}-{wish.format}.zip"
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for each in done.files:
                    packing = zipfile.ZIP_STORED if each.suffix.lower() in _PACKED else None
                    archive.write(each, each.relative_to(scratch / "files"), packing)
                if causes:
                    archive.writestr("LEFT OUT.log", "\n".join(causes) + "\n")
    except BaseException:
        shutil.rmtree(scratch)
        raise
    told = [f"Exported {plural(done.pages, 'page')}.", *done.notes]
    told += [f"Left out {len(causes):,}; the file LEFT OUT says why."] * bool(causes)
    headers = {"Collatio-File": quote(file.name), "Collatio-Note": quote(" ".join(told))}
    return FileResponse(
        file, filename=file.name, headers=headers, background=BackgroundTask(shutil.rmtree, scratch)
    )
