"""A clip's earlier versions. They are public for as long as the clip is."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Request, Response

from cascade_rdf.errors import NotFoundError
from cascade_rdf.names import path_segment
from cascade_rdf.store.versions import Publication, version_document, versions

from ..context import Served, Service, public_url
from .access import Credentials, holder
from .uploads import as_given

router = APIRouter(tags=["Submissions"])


@router.get("/clips/{clip_id:path}/versions")
def clip_versions(
    request: Request, service: Served, credentials: Credentials, clip_id: str
) -> dict[str, Any]:
    """Every version in which the clip has been published, oldest first."""
    url = public_url(request, f"/clips/{path_segment(clip_id)}/versions")
    found = _visible(service, credentials, clip_id)
    listed = [one._asdict() | {"url": f"{url}/{one.version}"} for one in found]
    return {"clip_id": clip_id, "versions": listed}


@router.get("/clips/{clip_id:path}/versions/{version}")
def clip_version(
    service: Served,
    credentials: Credentials,
    clip_id: str,
    version: Annotated[int, Path(ge=0, lt=2**63)],
) -> Response:
    """The document of one version, as it was given."""
    _visible(service, credentials, clip_id)
    return as_given(version_document(service.store.catalogue, clip_id, version))


def _visible(service: Service, credentials: Credentials, clip_id: str) -> list[Publication]:
    found = versions(service.store.catalogue, clip_id)
    if found and (found[-1].current or (credentials and holder(service, credentials))):
        return found
    raise NotFoundError(f"there is no clip {clip_id!r} in the store")
