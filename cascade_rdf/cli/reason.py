"""`cascade-rdf reason`"""

import sys
from pathlib import Path
from typing import Any

import click

from cascade_rdf.annotation.sources import count_files
from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import progress_bar, say, say_all
from cascade_rdf.reasoning.consistency import check_consistency


@click.command("reason")
@options.paths(required=False)
@click.option("--ontology", multiple=True, type=options.EXISTING_FILE, help="Your own axioms.")
@click.option("--explain", is_flag=True, help="Find the facts that conflict. Slow.")
@options.jobs
@options.limits(*options.CLIP_LIMITS)
def command(paths: tuple[Path, ...], **choices: Any) -> None:
    """Check the ontology, and any annotations, for OWL 2 DL consistency with HermiT.

    Needs Java. Exits with 1 if a clip is inconsistent or unreadable, or a class unsatisfiable.
    """
    with progress_bar("Reasoning", lambda: count_files(paths)) as progress:
        report = check_consistency(*paths, progress=progress, **choices)
    say_all("error", report.problems)
    click.echo(report.text().encode())
    if report.contradictions and not choices["explain"]:
        say("--explain finds the facts that conflict.")
    if not report.consistent:
        sys.exit(1)
