"""`cascade-rdf explain`."""

from pathlib import Path

import click

from cascade_rdf.cli import options
from cascade_rdf.errors import UsageError


@click.command()
@click.argument("clip")
@options.store()
@click.option("--at", metavar="SECONDS", help="Give the scene graph at this time.")
@click.option("--frame", type=int, metavar="N", help="Give the scene graph at this frame, from 0.")
@click.option("--scenario", metavar="NAME", help="Give the rule and the facts behind this label.")
@options.output_format("text", "json", "svg", "html")
@options.output
def command(
    clip: str,
    directory: Path,
    at: str | None,
    frame: int | None,
    scenario: str | None,
    output_format: str,
    output: Path | None,
) -> None:
    """Say what happened in a clip, and why.

    Gives each action of the ego with its causes, the ego's effects on others, and the clip's
    scenarios; with --format svg, its timeline. CLIP is a clip's id, or the start of one.
    """
    from cascade_rdf.analysis.explanation import explain
    from cascade_rdf.conversion.outputs import opened
    from cascade_rdf.store.store import Store

    if sum(choice is not None for choice in (at, frame, scenario)) > 1:
        raise UsageError("give only one of --at, --frame and --scenario")
    with Store(directory) as store:
        explanation = explain(store, clip)
    scene = None if at is None and frame is None else explanation.scene(at, frame=frame)
    evidence = None if scenario is None else explanation.scenario(scenario)
    if output_format == "svg":
        marks = evidence.marks() if evidence else []
        text = explanation.timeline(marks, scene.at_s if scene else None).svg()
    else:
        text = getattr(scene or evidence or explanation, output_format)()
    with opened(output) as stream:
        stream.write(f"{text.rstrip()}\n".encode())
