"""`/`: what is loaded."""

from functools import lru_cache

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from markupsafe import Markup

from cascade_rdf.analysis.browsing.directory import Directory
from cascade_rdf.analysis.browsing.facets import CONFORMANCE, FACETS, RULE, Choice
from cascade_rdf.analysis.browsing.leads import cell_leads, lead
from cascade_rdf.analysis.browsing.search import Search, flattened
from cascade_rdf.analysis.statistics import Section, Statistics
from cascade_rdf.drawing import report
from cascade_rdf.drawing.charts import matrix_chart
from cascade_rdf.drawing.markup import tag
from cascade_rdf.validation import rules

from ..context import Served
from .pages import link, page, render, root_of
from .summaries import Summarised

router = APIRouter()


@page(router, "/")
async def overview(request: Request, service: Served, summaries: Summarised) -> Response:
    summaries.refresh()
    directory, is_current = await summaries.directory.required()
    statistics = await summaries.statistics.get()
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

    def address(choice: Choice | None) -> str | None:
        return choice and link(root, "clips", [choice])

    def drawn(section: Section) -> Markup:
        if section.form == "matrix":
            labels, values, _ = zip(*section.rows, strict=True)
            cells = [list(map(address, row)) for row in cell_leads(directory, section)]
            chart = matrix_chart(labels, section.columns, values, title=section.title, links=cells)
            return report.figure(chart)
        leads = {row: address(lead(directory, section, row)) for row in section.rows}
        if section.form == "bars":
            return report.figure(section.chart(leads.get))
        rows = (
            [tag("a", row.label, href=href) if href else row.label, *row.values]
            for row, href in leads.items()
        )
        return report.table([section.heading, *section.columns], rows)

    return [(section, drawn(section)) for section in statistics if section.total()]
