"""A misnamed parameter is refused: `/validate?stage=2` must not quietly check Stage 1."""

from fastapi import Depends, HTTPException, Request


async def _refuse_unknown(request: Request) -> None:
    known = [one.alias for one in request.scope["route"].dependant.query_params]
    for name in request.query_params:
        if name not in known:
            raise HTTPException(400, f"the parameters are {', '.join(known)}; not {name[:50]!r}")


#: For a route's `dependencies`.
STRICT = [Depends(_refuse_unknown)]
