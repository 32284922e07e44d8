"""`cascade-rdf convert`"""

import sys
from pathlib import Path

import click

from cascade_rdf import Limits, convert
from cascade_rdf.annotation.sources import count_files
from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import progress_bar, say, say_outcome
from cascade_rdf.mapping.conversion import FORMATS


@click.command("convert")
@options.paths()
@click.option("--to", required=True, type=click.Choice(FORMATS))
@options.output
@options.base
@options.jobs
@options.limits(*options.CLIP_LIMITS)
def command(
    paths: tuple[Path, ...],
    to: str,
    output: Path | None,
    base: str | None,
    jobs: int | None,
    limits: Limits,
) -> None:
    """Convert the asserted content of annotations, with no store.

    For json and openlabel, -o names a folder, a .jsonl file, or a .json file for one clip.
    """
    with progress_bar("Converting", lambda: count_files(paths)) as progress:
        report = convert(
            *paths, to=to, output=output, base=base, limits=limits, jobs=jobs, progress=progress
        )
    say_outcome(report)
    if output:
        say(report)
    sys.exit(bool(report.problems))
