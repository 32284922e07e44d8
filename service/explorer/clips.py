"""`/clips`: the list, with its search and its facets."""

import math
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from cascade_rdf.analysis.browsing.directory import Directory
from cascade_rdf.analysis.browsing.facets import FACETS, REACTION, Choice
from cascade_rdf.analysis.browsing.search import Search

from .pages import links, page, render
from .summaries import Summarised

PAGE_CLIPS = 25

router = APIRouter()


def search_of(request: Request, directory: Directory) -> Search:
    """From a field for each choice; `q`; and `does` and `because`, which a form sends apart."""
    fields = request.query_params
    choices = [Choice(*field) for field in fields.multi_items() if field[0] in FACETS and field[1]]
    does, because = fields.get("does"), fields.get("because")
    if because:
        choices.append(Choice(REACTION, f"{does or 'Action'} {because}"))
    elif does:
        choices.append(Choice("ego-action", does))
    return Search(directory, tuple(dict.fromkeys(choices)), fields.get("q", "").strip())


@page(router, "/clips")
async def clips(
    request: Request, summaries: Summarised, number: Annotated[int, Query(alias="page", ge=1)] = 1
) -> Response:
    directory, is_current = await summaries.directory.required()
    search, url = search_of(request, directory), links(request)

    def toggled(choice: Choice) -> str:
        others = [other for other in search.choices if other != choice]
        return url(
            "clips", others if choice in search.choices else [*others, choice], q=search.text
        )

    def draw() -> Response:
        pages = max(math.ceil(search.total / PAGE_CLIPS), 1)
        shown = min(number, pages)
        return render(
            request,
            "clips.html",
            search=search,
            is_current=is_current,
            listed=search.listed((shown - 1) * PAGE_CLIPS, shown * PAGE_CLIPS),
            shown=shown,
            pages=pages,
            toggled=toggled,
            facets=FACETS,
        )

    return await run_in_threadpool(draw)
