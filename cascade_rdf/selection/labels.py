"""Reads which clips are nominal from a CSV file, as a spreadsheet saves it."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path

from cascade_rdf.errors import DataError

ID_COLUMNS = ("clipid", "clipids", "clipuuid", "clip", "videoid", "id", "ids")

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
_DELIMITERS = ",;\t|"


def plain(text: str) -> str:
    """A heading or word without its case, spaces and joiners.

    >>> plain(" Clip ID"), plain("non-nominal")
    ('clipid', 'nonnominal')
    """
    return re.sub(r"[\s_-]+", "", text).casefold()


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(json.detect_encoding(data), errors="replace")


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
    text = read_text(path)
    if text.startswith("PK\x03\x04"):
        raise DataError(f"{path} is a workbook or an archive; save the sheet as CSV")
    lines = io.StringIO(text, newline="").readlines()
    try:
        start, delimiter, header = _header(path, lines)
    except csv.Error as error:
        raise DataError(f"{path} is not a CSV file: {error}") from error
    names = _names(header)
    clip_at = next(names.index(name) for name in ID_COLUMNS if name in names)
    labels_at = [at for at, name in enumerate(names) if name in _LABEL_COLUMNS]
    if len(labels_at) > 1:
        found = " and ".join(repr(header[at]) for at in labels_at)
        raise DataError(f"{path}: {found} could each hold the labels; keep one")
    # Strict, or a quote left open in a note would swallow the rows after it.
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            clip, label = (row[at].strip() if at < len(row) else "" for at in (clip_at, *labels_at))
            if label and _names(row) != names:
                yield start + rows.line_num, clip, label, names[labels_at[0]]
    except csv.Error as error:
        raise DataError(f"{path}, line {start + rows.line_num}: {error}") from error


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The first line that names both columns: its number, its delimiter and its cells."""
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = set(_names(cells))
            if names.intersection(ID_COLUMNS) and names.intersection(_LABEL_COLUMNS):
                return number, delimiter, cells
    raise DataError(
        f"{path} has no header row with a clip_id column and a label, nominal or eventful column"
    )


def _names(cells: list[str]) -> list[str]:
    return [plain(cell).removeprefix("is").removesuffix("?") for cell in cells]
