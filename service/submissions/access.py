"""Who is asking. Routes check this before they read a body."""

from typing import Annotated

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from cascade_rdf.review.errors import TokenError
from cascade_rdf.review.tokens import Person, Tokens

from ..context import Served

#: For answers that only the holder of a token may see.
PRIVATE = {"Cache-Control": "no-store"}

_bearer = HTTPBearer(auto_error=False, description="From `cascade-rdf token add`.")
Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


def holder(service: Served, credentials: Credentials) -> Person:
    token = credentials.credentials if credentials else None
    try:
        return Tokens(service.store.catalogue).holder(token)
    except TokenError as error:
        challenge = 'Bearer realm="cascade-rdf"' + ', error="invalid_token"' * bool(credentials)
        raise HTTPException(401, str(error), {"WWW-Authenticate": challenge}) from None


#: The type of a route's parameter that receives the holder of a token in either role.
Anyone = Annotated[Person, Depends(holder)]
