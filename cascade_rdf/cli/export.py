"""`cascade-rdf export`"""

import csv
import io
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import click

from cascade_rdf import Store, export
from cascade_rdf.annotation.documents import decode
from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import progress_bar, say, say_outcome
from cascade_rdf.conversion.clips import FORMATS


@click.command("export")
@options.store()
@click.option("--to", required=True, type=click.Choice(FORMATS))
@click.option("--derived", is_flag=True, help="All in the index: inferences, ontology and more.")
@click.option(
    "--clips",
    type=options.EXISTING_FILE,
    help="Only these: an id to a line, or the first column of a CSV file.",
)
@click.option(
    "--clips-per-file",
    type=click.IntRange(1),
    help="Fill the folder -o with compressed N-Quads files, for a bulk loader.",
)
@options.output
@options.jobs
def command(
    directory: Path,
    to: str,
    clips: Path | None,
    output: Path | None,
    **choices: Any,
) -> None:
    """Write the asserted graphs, which load again; with --to json, the original documents."""
    with Store(directory) as store:
        chosen = _listed(clips, store) if clips else None
        with progress_bar("Exporting", lambda: len(chosen or store.clip_ids())) as progress:
            report = export(store, to, output, clips=chosen, progress=progress, **choices)
    say_outcome(report)
    if output:
        say(report)
    sys.exit(bool(report.problems))


def _listed(path: Path, store: Store) -> list[str]:
    present, names = set(store.clip_ids()), []
    for row in filter(None, csv.reader(io.StringIO(decode(path.read_bytes()), newline=""))):
        # An id may hold commas and spaces, and without them be another clip's.
        exact = (name for name in (",".join(row), row[0]) if name in present)
        if name := next(exact, row[0].strip()):
            names.append(name)
    is_heading = names and names[0].lstrip("?").lower() in ("id", "clip", "clip_id", "clipid")
    if is_heading and names[0] not in present:
        del names[0]
    return [unquote(n.removeprefix(store.base)) if n.startswith(store.base) else n for n in names]
