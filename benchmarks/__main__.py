"""`python -m benchmarks [PART...]`: run the benchmarks and print one table."""

import secrets
import tempfile
import traceback
from importlib import import_module
from pathlib import Path

import click
from tabulate import tabulate

from benchmarks.harness import RELEASE_CLIPS, Bench, Row, duration

PARTS = (
    "loading",
    "validation",
    "reasoning",
    "analysis",
    "endpoint",
    "scoring",
    "submissions",
    "selection",
    "explorer",
    "stacks",
    "growth",
    "publishing",
)


def cells(row: Row) -> list[str]:
    figure = "" if row.figure is None else f"{row.figure:,.{0 if row.figure >= 100 else 2}f} "
    return [
        row.work,
        "" if row.seconds is None else duration(row.seconds),
        "" if row.peak_mb is None else f"{row.peak_mb:,.0f}",
        figure + row.against,
        "" if row.target is None else f"{row.target[0]} {row.target[1]:g}",
        {None: "", True: "met", False: "**missed**"}[row.met],
    ]


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*PARTS, "large"]))
@click.option("--clips", default=RELEASE_CLIPS, show_default=True)
@click.option("--stage", type=click.IntRange(1, 2), default=1, show_default=True)
@click.option("--seed", type=int, help="By default a new one, which nothing was tuned to.")
@click.option("--tenfold/--no-tenfold", default=True, help="Measure ten times the clips too.")
def main(parts: tuple[str, ...], clips: int, stage: int, seed: int | None, tenfold: bool) -> None:
    seed = secrets.randbelow(10**6) if seed is None else seed
    click.echo(f"{clips:,} synthetic Stage {stage} clips, seed {seed}\n")
    table, failed = [], []
    with tempfile.TemporaryDirectory(prefix="cascade-rdf-benchmarks-") as folder:
        bench = Bench(Path(folder), clips, seed, stage, tenfold)
        for part in parts or PARTS:
            try:
                for row in import_module(f"benchmarks.{part}").measure(bench):
                    table.append(cells(row))
                    click.echo(" | ".join(table[-1]), err=True)
            except Exception:  # one part's failure should not cost the others' results
                traceback.print_exc()
                failed.append(part)
    headers = ["Work", "Time", "Peak MB", "Figure", "Target", ""]
    click.echo(tabulate(table, headers, tablefmt="github", disable_numparse=True))
    if failed:
        raise click.ClickException(f"did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
