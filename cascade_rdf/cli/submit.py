"""`cascade-rdf submit`"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from cascade_rdf.annotation.documents import Document, Problem
from cascade_rdf.annotation.sources import read_documents
from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import say
from cascade_rdf.drawing.markup import printable
from cascade_rdf.errors import DataError
from cascade_rdf.limits import Limits
from cascade_rdf.review.client import ReviewClient
from cascade_rdf.review.errors import InvalidError


def server(command: Callable[..., Any]) -> Callable[..., Any]:
    """`--url` and `--token`. The command receives them as `client`."""

    @options.setting("--url", required=True, help="The server's address.")
    @options.setting(
        "--token", required=True, help="Your token. Other users can see a flag, not the variable."
    )
    @wraps(command)
    def connected(url: str, token: str, **given: Any) -> Any:
        with ReviewClient(url, token) as client:
            return command(client=client, **given)

    return connected


def finding_line(path: str, finding: dict[str, Any]) -> str:
    place = finding["pointer"] or (finding["focus"] and f"<{finding['focus']}>")
    severity = "inherited " * finding.get("inherited", False) + finding["severity"]
    where = ":".join(filter(None, (path, place)))
    return printable(f"{where}: {severity}: {finding['message']} [{finding['rule']}]")


def say_findings(path: str, findings: Iterable[dict[str, Any]]) -> None:
    for finding in findings:
        say(finding_line(path, finding))


def say_report(path: str, error: InvalidError) -> None:
    say_findings(path, (one for file in error.report["files"] for one in file["findings"]))


@click.command("submit")
@options.paths()
@server
@click.option("--stage", type=click.IntRange(1, 2), default=1, show_default=True)
@click.option(
    "--against",
    type=click.IntRange(1),
    metavar="VERSION",
    help="The version that the work began from. Refuse if another is published.",
)
@click.option("--again", is_flag=True, help="Reopen documents that have been reviewed.")
@options.limits("clip_mb")
def command(client: ReviewClient, paths: tuple[Path, ...], limits: Limits, **choices: Any) -> None:
    """Submit each clip in the files and folders for review, and print its id and state.

    A refused clip does not stop the others, and sending a folder twice does no harm.
    """
    outcomes = Counter(_send(client, item, choices) for item in read_documents(paths, limits))
    kinds = ("submitted", "sent before", "refused")
    say(", ".join(f"{outcomes[kind]} {kind}" for kind in kinds) + ".")
    if outcomes["refused"]:
        sys.exit(1)


def _send(client: ReviewClient, item: Document | Problem, choices: dict[str, Any]) -> str:
    try:
        if isinstance(item, Problem):
            raise DataError(item.cause)
        answer = client.submit(item, **choices)
    except DataError as error:
        if isinstance(error, InvalidError):
            say_report(item.name, error)
        say(f"error: {item.name}: {error}")
        return "refused"
    click.echo("\t".join(printable(str(answer[key])) for key in ("id", "state", "clip_id")))
    if not answer["duplicate"]:
        say_findings(item.name, answer["findings"])
        return "submitted"
    if answer["state"] == "failed":
        say(f"warning: {item.name}: {answer['reviewer']} failed this document: {answer['comment']}")
    if answer["outdated"]:
        say(f"warning: {item.name}: the clip has changed since this was sent; see --again")
    return "sent before"
