"""`cascade-rdf query`."""

import os
import sys
from pathlib import Path

import click

from cascade_rdf.annotation.documents import decode
from cascade_rdf.cli import options
from cascade_rdf.conversion.outputs import opened
from cascade_rdf.errors import DataError, UsageError
from cascade_rdf.limits import KB, MB, Limits
from cascade_rdf.querying import formats
from cascade_rdf.querying.display import as_table, for_spreadsheets
from cascade_rdf.querying.errors import FormatError, TooLongError, limit_of
from cascade_rdf.querying.evaluation import Question
from cascade_rdf.querying.results import Result

#: The media type that each `--format` means for SELECT and ASK, and for a graph.
FORMATS: dict[str, tuple[str | None, str | None]] = {
    "table": (formats.TSV, formats.TURTLE),
    "csv": (formats.CSV, None),
    "tsv": (formats.TSV, None),
    "json": (formats.JSON, formats.JSON_LD),
    "xml": (formats.XML, formats.RDF_XML),
    **{name: (None, media_type) for name, media_type in formats.RDF_NAMES.items()},
}

peers = options.setting(
    "--peer",
    "peers",
    multiple=True,
    metavar="URL",
    help="An endpoint that SERVICE may call. Repeatable; none by default.",
)


@click.command()
@click.argument("query", required=False)
@click.option("-f", "--file", type=options.EXISTING_FILE, help="Read the query from this file.")
@options.store()
@options.output_format(*FORMATS)
@options.output
@peers
@options.limits(*options.QUERY_LIMITS)
def command(
    query: str | None,
    file: Path | None,
    directory: Path,
    output_format: str,
    output: Path | None,
    peers: tuple[str, ...],
    limits: Limits,
) -> None:
    """Answer a SPARQL query.

    QUERY is the query itself, the name of a file that holds it, or - for standard input, which
    is also the default. Common prefixes such as cascade: and time: are predeclared.
    """
    from cascade_rdf.store.store import Store

    question = Question(_read_query(query, file, limits), *FORMATS[output_format])
    with Store(directory, limits=limits, peers=peers) as store:
        base = store.base
        try:
            answer = store.engine.answer(question)
        except FormatError:
            is_graph = question.graph_type is None
            suitable = [name for name, types in FORMATS.items() if types[is_graph]]
            raise UsageError(f"this query needs --format {', '.join(suitable)}") from None
    body = answer.body
    if output_format == "table" and answer.media_type == formats.TSV:
        body = as_table(Result(answer), base).encode()
    elif output_format == "csv":
        body = for_spreadsheets(body)
    with opened(output) as stream:
        stream.write(body if body.endswith(b"\n") or not body else body + b"\n")


def _read_query(query: str | None, file: Path | None, limits: Limits) -> str:
    if query is not None and file:
        raise UsageError("give the query as an argument or with --file, not both")
    if query is None and not file and sys.stdin.isatty():
        raise UsageError("give a query: as an argument, in a file or on standard input")
    source = str(file or ("-" if query is None else query))
    if source != "-" and not os.path.exists(source):  # noqa: PTH110 - Path raises on long names
        if source.endswith((".rq", ".sparql")) and "{" not in source:
            raise UsageError(f"there is no file {source}")
        return source
    with click.open_file(source, "rb") as stream:
        data = stream.read(most_bytes := int(min(4 * limits.query_kb * KB + 8, 1000 * MB)))
    if len(data) == most_bytes:  # too long in any encoding
        raise TooLongError(f"the query is longer than {limit_of(limits, 'query_kb')}")
    try:
        return decode(data)
    except DataError as error:
        raise UsageError(f"{'standard input' if source == '-' else source} {error}") from None
