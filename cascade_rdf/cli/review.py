"""`cascade-rdf review`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from cascade_rdf.annotation.documents import Document, Problem
from cascade_rdf.annotation.sources import read_documents
from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import say
from cascade_rdf.cli.submit import finding_line, say_report, server
from cascade_rdf.conversion.outputs import opened
from cascade_rdf.drawing.markup import printable
from cascade_rdf.errors import DataError
from cascade_rdf.limits import Limits
from cascade_rdf.review.client import ReviewClient
from cascade_rdf.review.errors import InvalidError

_COLUMNS = ("id", "clip_id", "stage", "round", "state", "annotator", "submitted_at", "reviewer")
_submission_id = click.argument("submission_id", metavar="ID", type=click.IntRange(1))


@click.group("review")
def command() -> None:
    """List, inspect, pass or fail submissions on a server."""


@command.command("list")
@server
@click.option("--state", type=click.Choice(["pending", "passed", "failed"]))
@click.option("--clip", "clip_id", help="Only this clip's.")
@click.option("--stage", type=click.IntRange(1, 2))
@click.option("--annotator", metavar="NAME")
@click.option("--reviewer", metavar="NAME")
@options.output_format("table", "csv", "json")
@options.output
def list_(client: ReviewClient, output_format: str, output: Path | None, **filters: Any) -> None:
    """List submissions, oldest first."""
    if output_format == "csv":
        content = client.csv(**filters)
    else:
        found = list(client.submissions(**filters))
        content = f"{_json(found) if output_format == 'json' else _table(found)}\n".encode()
    with opened(output) as file:
        file.write(content)


@command.command()
@_submission_id
@server
@options.output_format("text", "json")
def show(client: ReviewClient, submission_id: int, output_format: str) -> None:
    """Show a submission's findings, changes and history."""
    one = client.submission(submission_id)
    click.echo(_json(one) if output_format == "json" else "\n".join(_account(one)))


@command.command()
@_submission_id
@server
@click.option("--corrected", is_flag=True, help="The reviewer's correction instead.")
@options.output
def get(client: ReviewClient, submission_id: int, corrected: bool, output: Path | None) -> None:
    """Write out a submission's document."""
    content = client.document(submission_id, corrected)
    with opened(output) as file:
        file.write(content)


def _add_decision(decision: str, summary: str) -> None:
    @command.command(decision, help=summary)
    @_submission_id
    @server
    @click.option("-m", "--comment", required=decision == "fail", help="For the annotator.")
    @click.option("--document", type=options.EXISTING_FILE, help="The annotation, corrected.")
    @options.limits("clip_mb")
    def decide(
        client: ReviewClient,
        submission_id: int,
        comment: str | None,
        document: Path | None,
        limits: Limits,
    ) -> None:
        correction = _one_clip(document, limits) if document else None
        try:
            one = client.review(submission_id, decision, comment, correction)
        except InvalidError as error:
            say_report(str(document or submission_id), error)
            raise
        published, returned = f"version {one['version']} is published", "it is back for rework"
        outcome = published if one["version"] else returned
        say(f"Submission {one['id']} of clip {one['clip_id']} {one['state']}: {outcome}.")


_add_decision("pass", "Pass a submission, which publishes it.")
_add_decision("fail", "Return a submission for rework.")


def _one_clip(path: Path, limits: Limits) -> Document:
    # An editor's export takes its clip's id from the submission, whatever its file is called.
    items = list(read_documents([path], limits))
    if problem := next((item for item in items if isinstance(item, Problem)), None):
        raise DataError(str(problem))
    if len(items) != 1 or not isinstance(items[0], Document):
        raise DataError(f"{path}: a correction is one clip, not {len(items)}")
    return items[0]


def _json(value: Any) -> str:
    return json.dumps(value, indent=2)


def _state(one: dict[str, Any]) -> str:
    notes = ["outdated"] * one["outdated"]
    if one["newer"] and one["state"] == "pending":
        notes.append(f"{one['newer']} is newer")
    return f"{one['state']} ({'; '.join(notes)})" if notes else str(one["state"])


def _table(found: list[dict[str, Any]]) -> str:
    from tabulate import tabulate

    shown = (one | {"state": _state(one)} for one in found)
    rows = [[printable(str(one[column] or "")) for column in _COLUMNS] for one in shown]
    return tabulate(rows, _COLUMNS, disable_numparse=True)


def _account(one: dict[str, Any]) -> Iterator[str]:
    yield printable(
        f"Submission {one['id']}: clip {one['clip_id']}, Stage {one['stage']}, "
        f"round {one['round']}, by {one['annotator']}: {_state(one)}"
    )
    sections = {"Findings": [finding_line("", finding) for finding in one["findings"]]}
    changes = {
        "differences": "From what is published now to this submission",
        "corrections": "Reviewer's corrections",
    }
    for key, title in changes.items():
        if one[key] is not None:
            sections[title] = [difference["sentence"] for difference in one[key]]
    sections["History"] = [_event(event) for event in one["history"]]
    for title, lines in sections.items():
        yield from ("", f"{title}:", *(f"  {printable(line)}" for line in lines or ["none"]))


def _event(event: dict[str, Any]) -> str:
    line = "{at} {by} {event} {submission} (Stage {stage}, round {round})".format_map(event)
    return f"{line}: {event['comment']}" if event["comment"] else line
