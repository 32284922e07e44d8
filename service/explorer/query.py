"""`/query`: the editor. Its script asks `/sparql`, and comes here for charts and files."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import Field, TypeAdapter, ValidationError

from cascade_rdf.analysis.questions import questions
from cascade_rdf.drawing.charts import bar_chart
from cascade_rdf.errors import NotFoundError, UsageError
from cascade_rdf.limits import KB
from cascade_rdf.names import PREFIXES
from cascade_rdf.querying.display import for_spreadsheets
from cascade_rdf.querying.errors import limit_of
from cascade_rdf.querying.evaluation import Question
from cascade_rdf.querying.formats import CSV, JSON, RDF_NAMES, TSV, XML
from cascade_rdf.vocabulary import vocabulary

from ..context import Served
from ..receiving import read_body, while_connected
from .clips import search_of
from .pages import HEADERS, attachment, page, render
from .summaries import Summarised

MOST_BARS = 50
_CHART_KB = 100
_FIRST_QUESTION = "why-the-ego-brakes"
#: By the suffix of the file.
_TABLES = {"csv": CSV, "tsv": TSV, "json": JSON, "xml": XML}
_GRAPHS = dict(zip(("ttl", "nt", "jsonld", "rdf"), RDF_NAMES.values(), strict=True))
_BARS: TypeAdapter[list[tuple[str, float]]] = TypeAdapter(
    Annotated[list[tuple[str, float]], Field(max_length=MOST_BARS)]
)

router = APIRouter()


@page(router, "/query")
async def query(
    request: Request,
    service: Served,
    summaries: Summarised,
    example: str | None = None,
    origin: Annotated[str | None, Query(alias="from")] = None,
) -> Response:
    """With an example, or with `from=clips` and the fields of that list."""
    by_name = {question.name: question for question in questions()}
    if origin == "clips":
        directory, _ = await summaries.directory.required()
        text = await run_in_threadpool(search_of(request, directory).sparql, service.limits)
    elif question := by_name.get(example or _FIRST_QUESTION):
        text = question.text
    else:
        raise NotFoundError(f"there is no example {example!r}")
    settings = {"base": service.store.base, "prefixes": PREFIXES, "mostBars": MOST_BARS}
    return render(
        request,
        "query.html",
        text=text,
        example=None if origin else example or _FIRST_QUESTION,
        questions=questions(),
        settings=settings,
        formats={"table": _TABLES, "graph": _GRAPHS},
    )


@router.get("/query/terms")
async def terms() -> Response:
    """For completion."""
    current = (term for term in vocabulary().terms.values() if not term.deprecated)
    listed: list[Any] = [[f"cascade:{term.name}", term.kind, term.definition] for term in current]
    return JSONResponse(listed, headers=HEADERS)


@router.post("/query/chart")
async def chart(request: Request, width: Annotated[int, Query(ge=0, le=10**5)]) -> Response:
    """From JSON pairs of a label and a number, for a place that is `width` pixels wide."""
    body = await read_body(request, _CHART_KB * KB, f"a chart's {_CHART_KB} kB")
    try:
        bars = _BARS.validate_json(body)
    except ValidationError:
        raise UsageError(f"a chart takes up to {MOST_BARS} pairs of label and number") from None
    labels, values = [label for label, _ in bars], [value for _, value in bars]
    drawing = bar_chart(labels, values, title="The result as bars", width=min(max(width, 280), 760))
    return HTMLResponse(drawing.__html__(), headers=HEADERS)


@router.post("/query/download")
async def download(request: Request, service: Served, suffix: str) -> Response:
    """The result of the query in the body. Unlike the endpoint's, this CSV is for spreadsheets."""
    limits = service.limits
    body = await read_body(request, limits.query_kb * KB, limit_of(limits, "query_kb"))
    question = Question(body.decode(errors="replace"), _TABLES.get(suffix), _GRAPHS.get(suffix))
    answer = await while_connected(request, service.engine.answer_async(question))
    content = answer.body
    if suffix == "csv":
        content = await run_in_threadpool(for_spreadsheets, content)
    return attachment(content, answer.media_type, f"result.{suffix}")
