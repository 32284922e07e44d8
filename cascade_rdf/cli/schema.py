"""`cascade-rdf schema`"""

import json

import click

from cascade_rdf.cli import options


@click.command("schema")
@click.argument("part", type=click.Choice(["ontology", "shapes", "rules", "json"]))
@options.profile("Which shapes.")
@click.option("--strict", is_flag=True, help="For json: require every key, as some decoders need.")
def command(part: str, profile: str, strict: bool) -> None:
    """Print the ontology, shapes or rules as one Turtle document, or the format's JSON Schema."""
    if part == "ontology":
        from cascade_rdf.vocabulary import vocabulary

        text = vocabulary().turtle()
    elif part == "shapes":
        from cascade_rdf.validation import shapes_turtle

        text = shapes_turtle(profile)
    elif part == "rules":
        from cascade_rdf.reasoning import rules_turtle

        text = rules_turtle()
    else:
        from cascade_rdf.annotation.json_schema import json_schema

        text = json.dumps(json_schema(strict), indent=2)
    click.echo(text.encode())
