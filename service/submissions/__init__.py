"""Validation for anyone; submission and review for the holders of tokens; earlier versions."""

from fastapi import APIRouter

from . import reviewing, validating, versions

router = APIRouter()
for _part in (validating, reviewing, versions):
    router.include_router(_part.router)
