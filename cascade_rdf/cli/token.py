"""`cascade-rdf token`"""

from contextlib import closing
from pathlib import Path

import click

from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import say
from cascade_rdf.review.tokens import ROLES, Token, Tokens
from cascade_rdf.store.catalogue import FILE_NAME, Catalogue


@click.group("token")
def command() -> None:
    """Manage the tokens of annotators and reviewers. A running server follows at once."""


@command.command()
@click.argument("name")
@click.option("--role", required=True, type=click.Choice(ROLES))
@options.store()
def add(name: str, role: str, directory: Path) -> None:
    """Print a new token for the person NAME. It is shown this once."""
    is_new = not (directory / FILE_NAME).exists()
    with closing(Catalogue(directory, create=True)) as catalogue:
        if is_new:
            say(f"There was no store in {directory}, so this is a new, empty one.")
        click.echo(Tokens(catalogue).add(name, role))


@command.command("list")
@options.store()
def list_(directory: Path) -> None:
    """List who has tokens, and in which role."""
    from tabulate import tabulate

    with closing(Catalogue(directory, create=False)) as catalogue:
        click.echo(tabulate(Tokens(catalogue).all(), Token._fields, disable_numparse=True))


@command.command()
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES), help="Only the tokens with this role.")
@click.option("--id", "token_id", type=int, help="Only the token with this id in the list.")
@options.store()
def revoke(name: str, role: str | None, token_id: int | None, directory: Path) -> None:
    """Revoke the tokens of the person NAME. Their work stays."""
    with closing(Catalogue(directory, create=False)) as catalogue:
        say(f"{Tokens(catalogue).revoke(name, role, token_id)} revoked.")
