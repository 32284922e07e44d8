"""The `cascade-rdf` command. A subcommand's module is imported only when it is called."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from cascade_rdf.errors import CascadeError

#: Each subcommand's module, which defines `command`, and its line in `--help`.
COMMANDS = {
    "serve": ("service.command", "Serve a store, or files, over SPARQL and in the browser."),
    "load": ("cli.load", "Read, validate, infer and index annotations."),
    "remove": ("cli.remove", "Take clips out of a store."),
    "query": ("cli.query", "Answer a SPARQL query."),
    "validate": ("cli.validate", "Check annotations against the SHACL shapes."),
    "explain": ("cli.explain", "Say what happened in a clip, and why."),
    "stats": ("cli.stats", "Compute the paper's tables and figures for a store."),
    "reason": ("cli.reason", "Check annotations for OWL consistency with HermiT."),
    "score": ("cli.score", "Score predicted annotations against ground truth."),
    "convert": ("cli.convert", "Convert annotations between JSON, RDF and OpenLABEL."),
    "export": ("cli.export", "Write out a store's content."),
    "schema": ("cli.schema", "Print the ontology, shapes, rules or JSON Schema."),
    "generate": ("cli.generate", "Write a synthetic corpus."),
    "select": ("cli.select", "Choose candidate clips to annotate from their embeddings."),
    "token": ("cli.token", "Manage the tokens of annotators and reviewers."),
    "submit": ("cli.submit", "Submit annotations to a server for review."),
    "review": ("cli.review", "List, inspect, pass or fail submissions on a server."),
    "backup": ("cli.backup", "Copy a store, even while it is served."),
    "publish": ("cli.publish", "Keep a SPARQL Graph Store server in step with a store."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"cascade_rdf.{COMMANDS[cmd_name][0]}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # as under `| head`; Python would complain again on exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except (CascadeError, OSError) as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(error.exit_status if isinstance(error, CascadeError) else 2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cascade-rdf")
def main() -> None:
    """CASCADE driving annotations as a knowledge graph."""
