"""Reads a CSV file of clips, as a spreadsheet saves it."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from cascade_rdf.errors import DataError

ID_COLUMNS = ("clipid", "clipids", "clipuuid", "clip", "videoid", "id", "ids")
HEADER_WITHIN_LINES = 100
_DELIMITERS = ",;\t|"


def plain(text: str) -> str:
    """A heading or word without its case, spaces and joiners.

    >>> plain(" Clip ID"), plain("non-nominal")
    ('clipid', 'nonnominal')
    """
    return re.sub(r"[\s_-]+", "", text).casefold()


@dataclass(frozen=True)
class Header:
    line: int = 0
    delimiter: str = ","
    cells: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [plain(cell).removeprefix("is").removesuffix("?") for cell in self.cells]

    @property
    def id_column(self) -> int:
        return next(self.names.index(name) for name in ID_COLUMNS if name in self.names)


class Sheet:
    def __init__(self, path: Path) -> None:
        self.path, data = path, path.read_bytes()
        if data.startswith(b"PK\x03\x04"):
            raise DataError(f"{path} is a workbook or an archive; save the sheet as CSV")
        text = data.decode(json.detect_encoding(data), errors="replace")
        self._lines = io.StringIO(text, newline="").readlines()

    def header(self, *columns: Collection[str]) -> Header | None:
        """The first line that has one of the names of each column."""
        for number, line in enumerate(self._lines[:HEADER_WITHIN_LINES], 1):
            for delimiter in _DELIMITERS:
                try:
                    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                except csv.Error as error:
                    raise DataError(f"{self.path} is not a CSV file: {error}") from error
                header = Header(number, delimiter, tuple(cells))
                if all(set(header.names).intersection(names) for names in columns):
                    return header
        return None

    def rows(self, header: Header, *columns: int) -> Iterator[tuple[int, list[str]]]:
        """The line number and these cells of each row under the header, unless it is empty."""
        # Strict, or a quote left open in a note would swallow the rows after it.
        rows = csv.reader(
            self._lines[header.line :],
            delimiter=header.delimiter,
            skipinitialspace=True,
            strict=True,
        )
        try:
            for row in rows:
                if "".join(row).strip() and tuple(row) != header.cells:  # joined files repeat it
                    cells = [row[at].strip() if at < len(row) else "" for at in columns]
                    yield header.line + rows.line_num, cells
        except csv.Error as error:
            raise DataError(f"{self.path}, line {header.line + rows.line_num}: {error}") from error
