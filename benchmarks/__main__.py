"""`python -m benchmarks [PART...]`: time all that users call, and check each target."""

import secrets
import tempfile
import traceback
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import RELEASE_CLIPS, Bench, Row
from benchmarks.tables import Timings, cells, cost, interfaces_table, targets_table

INTERFACES = ("commands", "library", "routes")
TARGETS = (
    "loading",
    "stacks",
    "validation",
    "reasoning",
    "growth",
    "analysis",
    "endpoint",
    "scoring",
    "submissions",
    "selection",
    "explorer",
)


class Results:
    """Each is also reported as it comes, since a whole run takes over an hour."""

    def __init__(self) -> None:
        self.timings: Timings = defaultdict(dict)
        self.rows: list[tuple[int, Row]] = []

    def add(self, part: str, bench: Bench) -> None:
        if part in INTERFACES:
            measure = import_module(f"benchmarks.interfaces.{part}").measure
            for clips in bench.sizes:
                for work, timing in measure(bench, clips):
                    self.timings[work][bench.stage, clips] = timing
                    click.echo(f"{bench.stage} | {work} | {clips:,} | {cost(timing)}", err=True)
        else:
            for row in import_module(f"benchmarks.{part}").measure(bench):
                self.rows.append((bench.stage, row))
                click.echo(" | ".join([str(bench.stage), *cells(row)]), err=True)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*TARGETS, *INTERFACES, "large"]))
@click.option("--clips", default=RELEASE_CLIPS, show_default=True)
@click.option("--stage", type=click.IntRange(1, 2), help="By default both.")
@click.option("--seed", type=int, help="By default a new one, which nothing was tuned to.")
@click.option("--tenfold/--no-tenfold", default=True, help="Measure ten times the clips too.")
def main(
    parts: tuple[str, ...], clips: int, stage: int | None, seed: int | None, tenfold: bool
) -> None:
    seed = secrets.randbelow(10**6) if seed is None else seed
    click.echo(f"Synthetic clips, seed {seed}\n")
    results, failed = Results(), []
    for each in [stage] if stage else [1, 2]:
        with tempfile.TemporaryDirectory(prefix="cascade-rdf-benchmarks-") as folder:
            bench = Bench(Path(folder), clips, seed, each, tenfold)
            for part in parts or (*TARGETS, *INTERFACES):
                try:
                    results.add(part, bench)
                except Exception:  # one part's failure should not cost the others' results
                    traceback.print_exc()
                    failed.append(f"{part} in Stage {each}")
    if results.rows:
        click.echo(targets_table(results.rows) + "\n")
    if results.timings:
        click.echo(interfaces_table(results.timings))
    if failed:
        raise click.ClickException(f"did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
