"""The rule on restricted collections, for pages that are about to be read."""

from collections.abc import Sequence
from itertools import chain

from collatio.engines import Composite, Named, is_remote
from collatio.page import Document
from collatio.sources import Scan
from collatio.workspace import Workspace
from collatio.workspace.restriction import MARK, refuse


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
        # The workspace remembers a table of metadata that this run was not given.
        earlier = (
            Document(location=brief.document, title=brief.title, rights=brief.rights)
            for brief in workspace.briefs(workspace.names() if among is None else among)
            if brief.rights and brief.document in documents
        )
        refuse(f"{remote.name}, or its prior,", places, chain(documents.values(), earlier), by)
    for named in engines:
        if isinstance(named.engine, Composite) and not dry_run:
            named.engine.check()
