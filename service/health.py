"""`/health`, which needs no worker and so answers however busy they are."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from .context import Served

router = APIRouter(tags=["Service"])


class Health(BaseModel):
    status: Literal["ok"]
    data_version: str | None


@router.head("/health", include_in_schema=False)
@router.get("/health")
async def health(service: Served) -> Health:
    """That the server is up. `data_version` changes whenever the data does."""
    return Health(status="ok", data_version=service.store.version)
