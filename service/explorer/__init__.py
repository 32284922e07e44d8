"""The explorer: pages drawn on the server, with small scripts for what a page alone cannot do."""

from fastapi import APIRouter

from . import assets, clip, clips, ontology, overview, query, reference, review, validate
from .summaries import lifespan

router = APIRouter(include_in_schema=False, lifespan=lifespan)
for _part in (overview, clips, clip, query, validate, review, ontology, reference, assets):
    router.include_router(_part.router)
