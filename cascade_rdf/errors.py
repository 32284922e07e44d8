"""The failures that users can cause. Each message is one that they can act on."""


class CascadeError(Exception):
    """Base of every expected failure; the fronts show its message and no traceback."""

    exit_status = 1


class DataError(CascadeError):
    """The data is at fault: unreadable, over a limit or refused."""


class UsageError(CascadeError):
    """The call is at fault: a wrong argument, a missing store, a malformed query."""

    exit_status = 2


class NotFoundError(UsageError):
    """The call names a clip, or something else, that is not there."""


class StoreBusyError(UsageError):
    """Another process is writing to the store."""


class StorageError(CascadeError):
    """The store could not be read or written, as on a full disk."""


class WorkerError(UsageError):
    """The processes or the cluster that were to do the work are gone, or unfit for it."""
