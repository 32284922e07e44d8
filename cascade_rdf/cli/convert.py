"""`cascade-rdf convert`"""

import sys
from pathlib import Path
from typing import Any

import click

from cascade_rdf import convert
from cascade_rdf.annotation.sources import count_files
from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import progress_bar, say, say_outcome
from cascade_rdf.conversion.clips import FORMATS


@click.command("convert")
@options.paths()
@click.option("--to", required=True, type=click.Choice(FORMATS))
@options.output
@options.base
@options.workers
@options.limits(*options.CLIP_LIMITS)
def command(
    paths: tuple[Path, ...],
    to: str,
    output: Path | None,
    **choices: Any,
) -> None:
    """Convert the asserted content of annotations, with no store.

    For json and openlabel, -o names a folder, a .jsonl file, or a .json file for one clip.
    """
    with progress_bar("Converting", lambda: count_files(paths)) as progress:
        report = convert(*paths, to=to, output=output, progress=progress, **choices)
    say_outcome(report)
    if output:
        say(report)
    sys.exit(bool(report.problems))
