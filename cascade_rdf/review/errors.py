"""The ways in which a submission or a review is turned down."""

from typing import Any

from cascade_rdf.errors import DataError, UsageError


class TokenError(UsageError):
    """The token is missing, unknown or revoked."""


class NotAllowedError(UsageError):
    """The token is good, but its holder may not do this."""


class ConflictError(DataError):
    """The request does not fit the state of the clip or of the submission."""


class InvalidError(DataError):
    """The document does not pass validation. `report` is the JSON report, `turtle` the W3C one."""

    def __init__(self, message: str, report: dict[str, Any], turtle: str = "") -> None:
        super().__init__(message)
        self.report, self.turtle = report, turtle

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.report, self.turtle)
