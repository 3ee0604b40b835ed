"""The rule on restricted collections, for pages that are about to be read."""

import os
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from collatio.engines import Composite, Named, is_remote
from collatio.page import Document
from collatio.settings import NAME, Settings
from collatio.sources import Scan
from collatio.text.paths import Where
from collatio.workspace import Workspace
from collatio.workspace.restriction import MARK, refuse


def restricting(option: bool, *files: tuple[Where | None, Settings]) -> str | None:
    """The option or the file of settings, if any, that restricts the whole run."""
    if option:
        return "--restricted"
    return next((str(file or NAME) for file, settings in files if settings.restricted), None)


def admit(
    engines: Sequence[Named],
    scans: Sequence[Scan],
    workspace: Workspace,
    by: str | None,
    dry_run: bool,
    among: Sequence[str] | None = None,
) -> None:
    """Raises UsageError if an engine may not have these pages, and only then asks whether each is ready.

    `by` names an option or setting that restricts the whole run. `among` are the pages whose records may
    hold a restriction, if not all the workspace's.
    """
    if remote := next((named for named in engines if is_remote(named.engine)), None):
        documents = {scan.document.location: scan.document for scan in scans}
        places = [*(scan.source.location for scan in scans), *documents, str(workspace.path / MARK)]
        earlier = _remembered(workspace, documents.keys(), among)
        refuse(f"{remote.name}, or its prior,", places, chain(documents.values(), earlier), by)
    for named in engines:
        if isinstance(named.engine, Composite) and not dry_run:
            named.engine.check()


def _remembered(
    workspace: Workspace, locations: Collection[str], among: Sequence[str] | None
) -> Iterator[Document]:
    """The rights from a table of metadata that this run was not given.

    A document that is no longer in its place counts too, since the run may have it under a new one.
    """
    briefs = workspace.briefs(workspace.names() if among is None else among)
    for location, title, rights in dict.fromkeys((b.document, b.title, b.rights) for b in briefs if b.rights):
        if location in locations or not ("://" in location or os.path.lexists(location)):
            yield Document(location=location, title=title, rights=rights)
