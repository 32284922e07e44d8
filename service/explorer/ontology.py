"""`/ontology`: the tree of terms, and one term."""

from contextlib import suppress
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from cascade_rdf.analysis.browsing.directory import TOO_GENERAL
from cascade_rdf.analysis.browsing.facets import Choice
from cascade_rdf.analysis.browsing.terms import TermSheet, forest, term_sheet
from cascade_rdf.querying.errors import BusyError, LimitError
from cascade_rdf.vocabulary import vocabulary

from ..context import Served, Service
from .pages import page, render
from .summaries import Summaries, Summarised

router = APIRouter()


@page(router, "/ontology")
async def ontology(
    request: Request, service: Served, summaries: Summarised, term: str = "", q: str = ""
) -> Response:
    sheet = await run_in_threadpool(term_sheet, term) if term else None
    directory, is_current = await summaries.directory.required()
    uses = None
    if sheet:
        is_class = sheet.term.kind == "class"
        uses = (
            directory.instances.get(term, 0) if is_class else await _uses(service, summaries, sheet)
        )
    draw = partial(
        render,
        request,
        "ontology.html",
        forest=await run_in_threadpool(forest),
        terms=vocabulary().terms,
        instances=directory.instances,
        is_current=is_current,
        wanted=q,
        sheet=sheet,
        uses=uses,
        clips=0
        if term in TOO_GENERAL
        else directory.holding(Choice("has", term)).clips.bit_count(),
        query=sheet and f"SELECT *\nWHERE {{\n  {sheet.usage(service.store.base)}\n}}\nLIMIT 100\n",
    )
    return await run_in_threadpool(draw)


async def _uses(service: Service, summaries: Summaries, sheet: TermSheet) -> int | None:
    """Counted on demand, since counting every property would read every triple."""
    name, version = sheet.term.name, service.store.version
    if summaries.uses.get(name, (None, 0))[0] != version:
        with suppress(BusyError, LimitError):
            counting = f"SELECT (COUNT(*) AS ?n) {{ {sheet.usage(service.store.base)} }}"
            (row,) = await service.engine.query_async(counting)
            summaries.uses[name] = version, row["n"]
    counted_in, uses = summaries.uses.get(name, (None, 0))
    return uses if counted_in == version else None
