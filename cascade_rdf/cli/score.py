"""`cascade-rdf score`"""

import sys
from pathlib import Path
from typing import Any

import click

from cascade_rdf.annotation.sources import count_files, read_documents
from cascade_rdf.cli import options
from cascade_rdf.cli.reporting import progress_bar, say_all, say_unknown_keys
from cascade_rdf.conversion.outputs import opened
from cascade_rdf.scoring import KINDS, Scores, compare, score


@click.command("score")
@click.option(
    "--truth",
    required=True,
    multiple=True,
    type=options.EXISTING_PATH,
    help="The true annotations: a file or a folder. Several are pooled.",
)
@click.option(
    "--prediction",
    "predictions",
    required=True,
    multiple=True,
    type=options.EXISTING_PATH,
    help="The predicted annotations. Give it twice to compare two.",
)
@options.profile("stage1 leaves containment and pose unscored. It also picks the shapes.")
@click.option("--kinds", multiple=True, help=f"Score only these, from: {', '.join(KINDS)}.")
@click.option("--iou", default=0.5, show_default=True, help="Least temporal IoU of a match.")
@click.option("--seed", default=0, show_default=True, help="Seed of the bootstrap.")
@options.output_format("table", "json", "html")
@options.output
@options.workers
@options.limits(*options.CLIP_LIMITS)
def command(
    truth: tuple[Path, ...],
    predictions: tuple[Path, ...],
    kinds: tuple[str, ...],
    output_format: str,
    output: Path | None,
    **choices: Any,
) -> None:
    """Score predicted annotations against ground truth, element by element.

    A missing or unreadable prediction counts as empty. Only unreadable truth gives status 1.
    """
    if len(predictions) > 2:
        raise click.UsageError("Give one --prediction, or two to compare them.")
    if output and output.is_file():  # reading starts by refusing an output that is also an input
        next(read_documents([truth, predictions], output=output), None)

    def scored(prediction: Path) -> Scores:
        with progress_bar("Scoring", lambda: count_files(truth)) as progress:
            scores = score(truth, prediction, kinds=kinds or None, progress=progress, **choices)
        say_all("warning", [*scores.unreadable_predictions, *scores.repeated])
        say_unknown_keys(scores.unknown_keys)
        return scores

    with opened(output) as stream:
        first, *others = map(scored, predictions)
        names = str(predictions[0]), str(predictions[-1])
        result = compare(first, others[0], names) if others else first
        stream.write(getattr(result, output_format)().encode(errors="replace"))
    say_all("error", first.unreadable_truth)
    if first.unreadable_truth:
        sys.exit(1)
