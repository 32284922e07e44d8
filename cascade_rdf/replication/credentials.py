"""How to log in to a Graph Store server."""

import os
from dataclasses import dataclass, field

from cascade_rdf.errors import UsageError

USER = "CASCADE_RDF_PUBLISH_USER"
PASSWORD = "CASCADE_RDF_PUBLISH_PASSWORD"
TOKEN = "CASCADE_RDF_PUBLISH_TOKEN"
ADVICE = f"set {USER} and {PASSWORD}, or {TOKEN}"


@dataclass(frozen=True)
class Credentials:
    """A user and password, for Basic or Digest as the server asks, or a Bearer token.

    >>> Credentials("dba", "secret")
    Credentials()
    """

    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if (self.token and self.user) or (self.password and not self.user):
            raise UsageError(f"the credentials are incomplete or of two kinds; {ADVICE}")
        is_one_word = self.token.isascii() and " " not in self.token
        if not (is_one_word and (self.user + self.password + self.token).isprintable()):
            raise UsageError("the credentials hold a character that cannot be sent")

    @classmethod
    def from_environment(cls) -> "Credentials":
        """The line break that a secret's file ends in is no part of it."""
        user, password, token = (os.environ.get(name, "") for name in (USER, PASSWORD, TOKEN))
        return cls(user.strip(), password.rstrip("\r\n"), token.strip())
