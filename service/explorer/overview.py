"""`/`: what is loaded."""

from functools import lru_cache

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from markupsafe import Markup

from cascade_rdf.analysis.browsing.directory import Directory
from cascade_rdf.analysis.browsing.facets import CONFORMANCE, FACETS, RULE
from cascade_rdf.analysis.browsing.leads import lead
from cascade_rdf.analysis.browsing.search import Search, flattened
from cascade_rdf.analysis.statistics import Row, Section, Statistics
from cascade_rdf.drawing import report
from cascade_rdf.drawing.markup import tag
from cascade_rdf.validation import rules

from ..context import Served
from .pages import link, page, render, root_of
from .summaries import Summarised

_STATISTICS_PATIENCE_S = 1.0

router = APIRouter()


@page(router, "/")
async def overview(request: Request, service: Served, summaries: Summarised) -> Response:
    summaries.statistics.refresh()  # so that the two are worked out side by side
    directory, is_current = await summaries.directory.required()
    statistics = await summaries.statistics.get(_STATISTICS_PATIENCE_S)
    search = Search(directory)

    def draw() -> Response:
        knowledge = service.store.knowledge
        return render(
            request,
            "overview.html",
            search=search,
            is_current=is_current and (not statistics or statistics.is_current),
            profile=knowledge.profile,
            scenarios=list(flattened(search.options(FACETS["scenario"]))),
            standings=search.options(FACETS[CONFORMANCE]),
            findings=search.options(FACETS[RULE]),
            rules={rule.name: rule.message for rule in rules()},
            totals=statistics and statistics.value.totals,
            panels=statistics and _panels(directory, statistics.value, root_of(request)),
        )

    return await run_in_threadpool(draw)


@lru_cache(maxsize=1)
def _panels(
    directory: Directory, statistics: Statistics, root: str
) -> list[tuple[Section, Markup]]:
    """Each section that counts anything, drawn with links to its clips."""

    def drawn(section: Section) -> Markup:
        def address(row: Row) -> str | None:
            choice = lead(directory, section, row)
            return choice and link(root, "clips", [choice])

        if section.form != "table":
            return report.figure(section.chart(address))
        rows = (
            [tag("a", row.label, href=href) if (href := address(row)) else row.label, *row.values]
            for row in section.rows
        )
        return report.table([section.heading, *section.columns], rows)

    return [(section, drawn(section)) for section in statistics if section.total()]
