"""The ways in which a query, or other work for the pool, can fail."""

from functools import cache

from cascade_rdf.errors import CascadeError, UsageError
from cascade_rdf.limits import Limits


class QueryError(UsageError):
    """The query is malformed, or uses a term or function that does not exist."""


class RefusedError(QueryError):
    """The query asks for what is not allowed: an update, or a call to an unlisted endpoint."""


class FormatError(QueryError):
    """No format that was asked for suits the query's form."""


class LimitError(QueryError):
    """The work passed a limit, and was stopped."""


class TimeLimitError(LimitError):
    """The work took too long."""


class TooLongError(LimitError):
    """The input is longer than its limit."""


class PeerError(CascadeError):
    """An endpoint called by `SERVICE` failed."""


class BusyError(CascadeError):
    """No worker is free; the same call may succeed later."""


@cache
def limit_of(limits: Limits, name: str) -> str:
    """A limit with its setting, for messages.

    >>> limit_of(Limits(), "query_timeout_s")
    'the limit of 30 s (--query-timeout)'
    """
    unit = {"s": "s", "kb": "kB", "mb": "MB"}[name.rpartition("_")[2]]
    return f"the limit of {getattr(limits, name):g} {unit} ({Limits.flag(name)})"
