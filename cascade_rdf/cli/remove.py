"""`cascade-rdf remove`"""

from pathlib import Path

import click

from cascade_rdf import Store
from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import say


@click.command("remove")
@click.argument("clips", nargs=-1)
@options.store()
@click.option("--graph", metavar="IRI", help="Take out a graph that `load --graph` attached.")
def command(clips: tuple[str, ...], directory: Path, graph: str | None) -> None:
    """Take clips out of a store, by their whole ids. The catalogue keeps their documents."""
    if bool(clips) == bool(graph):
        raise click.UsageError("Give clip ids, or --graph.")
    with Store(directory) as store:
        if graph:
            store.detach(graph)
            say(f"Removed the graph <{graph}>.")
        else:
            store.remove(*clips)
            say(f"{len(set(clips))} removed. Clips in the store: {len(store.clip_ids())}.")
