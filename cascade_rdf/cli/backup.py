"""`cascade-rdf backup`"""

from contextlib import closing
from pathlib import Path

import click

from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import say
from cascade_rdf.store.catalogue import Catalogue


@click.command("backup")
@click.argument("target", type=click.Path(file_okay=False, path_type=Path))
@options.store()
def command(target: Path, directory: Path) -> None:
    """Copy a store to the new folder TARGET, even while it is served.

    The copy is a store with no index, which the first command that opens it builds.
    """
    with closing(Catalogue(directory, create=False)) as catalogue:
        catalogue.back_up(target)
    say(f"Backed up {directory} to {target}.")
