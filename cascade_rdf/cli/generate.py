"""`cascade-rdf generate`"""

from pathlib import Path

import click

from cascade_rdf.cli.reporting import progress_bar, say
from cascade_rdf.synthesis import write_corpus
from cascade_rdf.terminal import counted


@click.command("generate")
@click.option(
    "--clips", type=click.IntRange(1), default=2066, show_default=True, help="How many to write."
)
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same files.")
@click.option(
    "--stage",
    type=click.IntRange(1, 2),
    default=1,
    show_default=True,
    help="Stage 2 adds containment, lane control and poses.",
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder in which to make data/.",
)
def command(clips: int, seed: int, stage: int, output: Path) -> None:
    """Write a synthetic corpus with about the release's proportions, in the hub's layout."""
    with progress_bar("Generating", lambda: clips) as progress:
        write_corpus(output, clips, seed, stage, progress=progress)
    say(f"Wrote {counted(clips, f'synthetic Stage {stage} clip')} to {output / 'data'}.")
