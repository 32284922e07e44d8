"""`cascade-rdf stats`."""

from pathlib import Path

import click

from cascade_rdf.cli import options


@click.command()
@options.store()
@options.output_format("table", "json", "html")
@click.option("--compare-paper", is_flag=True, help="Set the paper's numbers beside the store's.")
@options.output
def command(directory: Path, output_format: str, compare_paper: bool, output: Path | None) -> None:
    """Compute the paper's Tables 2 to 5 and Figures 5 to 14 for a store.

    The HTML is one self-contained file with charts.
    """
    from cascade_rdf.analysis.statistics import statistics
    from cascade_rdf.conversion.outputs import opened
    from cascade_rdf.store.store import Store

    with Store(directory) as store:
        found = statistics(store)
    written = {"table": found.text, "json": found.json, "html": found.html}[output_format]
    with opened(output) as stream:
        stream.write(f"{written(compare_paper).rstrip()}\n".encode())
