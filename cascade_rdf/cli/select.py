"""`cascade-rdf select`"""

from contextlib import closing
from pathlib import Path

import click

from cascade_rdf.cli import options
from cascade_rdf.conversion.outputs import opened
from cascade_rdf.review.submissions import Submissions
from cascade_rdf.selection import Selection, select_candidates
from cascade_rdf.selection.candidates import TOP_PERCENT
from cascade_rdf.selection.classifier import FOLDS
from cascade_rdf.store.catalogue import Catalogue


@click.command("select")
@click.option(
    "--embeddings",
    required=True,
    type=options.EXISTING_FILE,
    help="A vector for each clip: Parquet, .npz, or .npy with --ids.",
)
@click.option("--ids", type=options.EXISTING_FILE, help="The clip id of each row of a .npy file.")
@click.option(
    "--labels",
    required=True,
    type=options.EXISTING_FILE,
    help="A CSV file that says which clips are nominal and which eventful.",
)
@click.option(
    "--count", required=True, type=click.IntRange(0), help="Most unlabelled clips to choose."
)
@click.option(
    "--top-percent",
    type=options.Number(0, 100, min_open=True),
    default=TOP_PERCENT,
    show_default=True,
    help="Choose only among this share of the unlabelled clips, by score.",
)
@options.store(required=False)
@options.output
def command(
    embeddings: Path,
    ids: Path | None,
    labels: Path,
    count: int,
    top_percent: float,
    directory: Path | None,
    output: Path | None,
) -> None:
    """Choose clips to annotate, as a ranked CSV. With --store, leave out those annotated."""
    if (
        output
        and output.exists()
        and any(map(output.samefile, (embeddings, labels, ids or labels)))
    ):
        raise click.UsageError(f"the output would overwrite {output}, which is an input")
    selection = select_candidates(
        embeddings, labels, count, ids=ids, top_percent=top_percent, exclude=_annotated(directory)
    )
    with opened(output) as file:
        file.write(selection.csv())
    click.echo("\n".join(_summary(selection, count, top_percent)), err=True)


def _annotated(directory: Path | None) -> list[str]:
    if directory is None:
        return []
    with closing(Catalogue(directory, create=False)) as catalogue:
        return catalogue.clip_ids() + Submissions(catalogue).clips_in_progress()


def _summary(selection: Selection, count: int, top_percent: float) -> list[str]:
    quality = selection.quality
    predicted = sum(candidate.source == "predicted" for candidate in selection.candidates)
    lines = [
        f"Trained on {selection.eventful:,} eventful and {selection.nominal:,} nominal clips.",
        f"{FOLDS}-fold cross-validation: precision {quality.precision:.3f}, "
        f"recall {quality.recall:.3f}, ROC AUC {quality.roc_auc:.3f} "
        f"(guessing has precision {quality.base_rate:.3f}).",
        f"Chose {predicted:,} of {selection.unlabelled:,} unlabelled clips, "
        f"and {len(selection.candidates) - predicted:,} labelled eventful.",
    ]
    if predicted < count:
        lines.append(
            f"warning: the top {top_percent:g}% offers only {predicted:,} of the {count:,} clips "
            "asked for; --top-percent widens it"
        )
    if selection.missing:
        lines.append(
            f"warning: no embedding for {len(selection.missing):,} of the labelled clips, "
            f"such as {selection.missing[0]}"
        )
    if not quality.beats_chance:
        lines.append("warning: the classifier does no better than chance; do not trust its ranking")
    return lines
