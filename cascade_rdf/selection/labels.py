"""Reads which clips are nominal from a CSV file."""

import re
from collections.abc import Iterator
from pathlib import Path

from cascade_rdf.errors import DataError
from cascade_rdf.selection.sheets import ID_COLUMNS, Sheet, plain

#: The names of the label column, each with whether a "yes" in it means eventful.
_LABEL_COLUMNS = {"eventful": True, "nonnominal": True, "nominal": False, "label": True}
#: Words that say the same under any heading, with whether they mean eventful.
_VERDICTS = {
    **dict.fromkeys(("eventful", "nonnominal", "notnominal", "positive"), True),
    **dict.fromkeys(("nominal", "noteventful", "negative"), False),
}
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}


def read_labels(path: Path) -> dict[str, bool]:
    """Whether each labelled clip is eventful. A row with a blank label is not labelled."""
    labels: dict[str, bool] = {}
    lines: dict[str, int] = {}
    for line, clip, label, column in _cells(path):
        where = f"{path}, line {line}"
        eventful = _is_eventful(label, column)
        if eventful is None:
            raise DataError(f"{where}: the label {label!r} is not nominal, eventful, yes or no")
        if not clip:
            raise DataError(f"{where}: the label {label!r} has no clip id")
        if "\N{REPLACEMENT CHARACTER}" in clip:
            raise DataError(f"{where}: the clip id is not UTF-8; save the file as CSV UTF-8")
        if labels.setdefault(clip, eventful) != eventful:
            raise DataError(f"{where}: {clip} has the opposite label on line {lines[clip]}")
        lines.setdefault(clip, line)
    return labels


def _is_eventful(label: str, column: str) -> bool | None:
    answer = _ANSWERS.get(re.sub(r"(?<=^[01])[.,]0+$", "", label.casefold()))
    return _VERDICTS.get(plain(label)) if answer is None else answer == _LABEL_COLUMNS[column]


def _cells(path: Path) -> Iterator[tuple[int, str, str, str]]:
    """The line, clip id, label and label column's name of each labelled row under the header."""
    sheet = Sheet(path)
    if not (header := sheet.header(ID_COLUMNS, _LABEL_COLUMNS)):
        raise DataError(
            f"{path} has no header row with a clip_id column and a label, nominal or eventful "
            "column"
        )
    names = header.names
    labels_at = [at for at, name in enumerate(names) if name in _LABEL_COLUMNS]
    if len(labels_at) > 1:
        found = " and ".join(repr(header.cells[at]) for at in labels_at)
        raise DataError(f"{path}: {found} could each hold the labels; keep one")
    for line, (clip, label) in sheet.rows(header, header.id_column, *labels_at):
        if label:
            yield line, clip, label, names[labels_at[0]]
