"""The expected failures. Each message names the file or setting at fault and the cause."""


class CollatioError(Exception):
    """A failure that the user can act on, shown without a traceback."""


class UsageError(CollatioError):
    """The request cannot start: a missing input, an unknown engine, a bad option."""


class InputError(CollatioError):
    """One file or address cannot be read. Other pages go on."""


class EngineError(CollatioError):
    """An engine failed on one page. Other pages go on."""


class StopError(CollatioError):
    """No page can go on: a bad key, a spent quota, the cost limit. What was paid for is kept."""


class Deferred(CollatioError):
    """The reply will come later, from a batch. The page stays waiting, and other pages go on."""


class WorkspaceError(CollatioError):
    """The workspace cannot be read or written."""


class RecordError(CollatioError):
    """One page's files in the workspace are damaged. They are left as they are, and other pages go on."""
