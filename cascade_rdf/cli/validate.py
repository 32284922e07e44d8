"""`cascade-rdf validate`"""

import sys
from pathlib import Path
from typing import Any

import click

from cascade_rdf.annotation.sources import count_files
from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import progress_bar, say_unknown_keys
from cascade_rdf.validation import Report, validate

_RENDERINGS = {"text": Report.text, "json": Report.json, "turtle": Report.turtle}


@click.command("validate")
@options.paths()
@options.profile("stage1 suits the released data; full also asks for the spatial layer.")
@options.output_format(*_RENDERINGS)
@click.option("--shapes", multiple=True, type=options.EXISTING_FILE, help="Your own SHACL shapes.")
@click.option("--ignore", multiple=True, metavar="RULE", help="Waive a rule.")
@click.option("--summary", is_flag=True, help="Print only the count of findings by rule.")
@options.workers
@options.limits(*options.CLIP_LIMITS)
def command(paths: tuple[Path, ...], output_format: str, summary: bool, **choices: Any) -> None:
    """Check files and folders of annotations, JSON or RDF, against the SHACL shapes.

    Exits with 1 if there is any violation. Warnings alone give 0.
    """
    if summary and output_format != "text":
        raise click.UsageError("--summary goes with --format text.")
    with progress_bar("Validating", lambda: count_files(paths)) as progress:
        report = validate(*paths, progress=progress, **choices)
    say_unknown_keys(report.unknown_keys)
    click.echo((report.summary() if summary else _RENDERINGS[output_format](report)).encode())
    if not report.conforms:
        sys.exit(1)
