"""Bearer tokens, which say who someone is and in which role. Only their hashes are kept."""

import hashlib
import secrets
import unicodedata
from typing import NamedTuple

from cascade_rdf.errors import NotFoundError, UsageError
from cascade_rdf.review.errors import NotAllowedError, TokenError
from cascade_rdf.store.catalogue import Catalogue, now

ANNOTATOR, REVIEWER = ROLES = ("annotator", "reviewer")
LONGEST_NAME = 100
_PREFIX = "cascade_"  # so that no token starts like an option, and a leaked one is recognised


class Person(NamedTuple):
    name: str
    role: str

    def require(self, role: str) -> None:
        if self.role != role:
            raise NotAllowedError(f"this takes the role {role}; the token's is {self.role}")


class Token(NamedTuple):
    id: int
    name: str
    role: str
    added_at: str
    revoked_at: str | None


class Tokens:
    """A store's tokens. A change holds at once for a server that is running."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def add(self, name: str, role: str) -> str:
        """A new token, which cannot be shown again. One person may have several."""
        if role not in ROLES:
            raise UsageError(f"the role must be {' or '.join(ROLES)}")
        token = _PREFIX + secrets.token_urlsafe(32)
        with self._catalogue.transaction() as db:
            name = self.spelling(name)
            if not (name and name.isprintable() and len(name) <= LONGEST_NAME):
                raise UsageError(f"a name is 1 to {LONGEST_NAME} printable characters")
            row = _hash(token), name, role, now()
            db.execute("INSERT INTO tokens VALUES (NULL, ?, ?, ?, ?, NULL)", row)
        return token

    def all(self) -> list[Token]:
        """Oldest first, revoked ones too."""
        query = f"SELECT {', '.join(Token._fields)} FROM tokens ORDER BY id"
        return [Token(*row) for row in self._catalogue.db.execute(query)]

    def revoke(self, name: str, role: str | None = None, token_id: int | None = None) -> int:
        """Revoke a person's tokens, or only those with this role or id. Gives their number."""
        with self._catalogue.transaction() as db:
            name = self.spelling(name)
            chosen = [
                (now(), token.id)
                for token in self.all()
                if (token.name, token.revoked_at) == (name, None)
                and role in (None, token.role)
                and token_id in (None, token.id)
            ]
            if not chosen:
                raise NotFoundError(f"{name!r} has no such token in use; see `token list`")
            db.executemany("UPDATE tokens SET revoked_at = ? WHERE id = ?", chosen)
        return len(chosen)

    def holder(self, token: str | None) -> Person:
        if not token:
            raise TokenError("this takes a bearer token, which `cascade-rdf token add` makes")
        query = "SELECT name, role FROM tokens WHERE hash = ? AND revoked_at ISNULL"
        if row := self._catalogue.db.execute(query, (_hash(token),)).fetchone():
            return Person(*row)
        raise TokenError("the token is unknown to this store, or has been revoked")

    def spelling(self, name: str) -> str:
        """The name as it was first given: `Ada` and `ada` are one person."""
        name = " ".join(unicodedata.normalize("NFKC", name).split())
        known = (token.name for token in self.all())
        return next((one for one in known if one.casefold() == name.casefold()), name)


def _hash(token: str) -> str:
    """A token is 256 random bits, so a quick hash with no salt is enough."""
    return hashlib.sha256(token.encode()).hexdigest()
