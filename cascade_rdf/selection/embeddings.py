"""Reads clip embeddings from Parquet or NumPy files, a batch at a time, so that memory is flat."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cascade_rdf.errors import DataError, UsageError
from cascade_rdf.selection.sheets import ID_COLUMNS, Header, Sheet, plain

Matrix = NDArray[Any]
Source = tuple[Iterable[Any], Callable[[], Iterator[Matrix]]]

BATCH_ROWS = 4096
_NPY = b"\x93NUM"
_VECTOR_COLUMNS = ("embedding", "embeddings")


class Embeddings:
    """A vector for each clip in `clip_ids`. The file's content gives its format."""

    def __init__(self, path: Path, ids: Path | None = None) -> None:
        self.path = path
        magic = _magic(path)
        with self._reading():
            if magic == _NPY:
                if ids is None:
                    raise UsageError(f"{path} holds no clip ids; give them, one a line, with --ids")
                names, self._batches = _npy(path, ids)
            elif ids is not None:
                raise UsageError(f"--ids goes with a .npy file, which {path} is not")
            elif magic == b"PAR1":
                names, self._batches = _parquet(path)
            elif magic.startswith(b"PK"):
                names, self._batches = _npz(path)
            else:
                raise ValueError("it is not a Parquet, .npz or .npy file")
            self.clip_ids = [_clip_id(name) for name in names]
        for clip, times in Counter(self.clip_ids).most_common(1):
            if times > 1:
                raise DataError(f"{path} has {times} embeddings for {clip}; pool them into one")

    def rows(self, wanted: Sequence[int]) -> Matrix:
        """The vectors at these positions, which ascend."""
        positions = np.asarray(wanted)
        parts = []
        for start, batch in self._numbered_batches():
            first, last = np.searchsorted(positions, (start, start + len(batch)))
            parts.append(batch[positions[first:last] - start])
            if last == len(positions):
                break
        vectors = np.concatenate(parts).astype(np.float64)
        self._require(np.isfinite(vectors).all(axis=1), wanted)
        return vectors

    def project(self, weights: Matrix) -> Matrix:
        """Every vector's dot product with the weights."""
        with np.errstate(invalid="ignore", over="ignore"):
            products = np.concatenate(
                [
                    batch @ weights.astype(np.result_type(batch.dtype, np.float32))
                    for _, batch in self._numbered_batches()
                ]
            )
        self._require(np.isfinite(products), range(len(products)))
        return products.astype(np.float64)

    def _numbered_batches(self) -> Iterator[tuple[int, Matrix]]:
        start = 0
        with self._reading():
            for batch in self._batches():
                yield start, batch
                start += len(batch)

    def _require(self, finite: Any, positions: Sequence[int]) -> None:
        if not finite.all():
            clip = self.clip_ids[positions[finite.argmin()]]
            raise DataError(f"{self.path}: the embedding of {clip} has a missing or infinite value")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise DataError(f"cannot read embeddings from {self.path}: {error}") from error


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _clip_id(name: object) -> str:
    text = (name.decode() if isinstance(name, bytes) else str(name)).strip()
    if name is None or not text:
        raise ValueError("a clip id is blank")
    return text


def _check_matrix(shape: tuple[int, ...], dtype: np.dtype[Any], ids: int) -> None:
    if len(shape) != 2 or not shape[1] or dtype.kind not in "fiu":
        raise ValueError(f"expected numbers, a row for each clip, but found {dtype} of {shape}")
    if shape[0] != ids:
        raise ValueError(f"it has {shape[0]:,} rows for {ids:,} clip ids")


def _id_array(load: Callable[[], Matrix]) -> list[Any]:
    try:
        return list(load().ravel().tolist())
    except ValueError as error:  # unpickling would run whatever the file says
        raise ValueError(f"save the clip ids as text, with .astype(str): {error}") from error


def _listed_ids(path: Path) -> list[Any]:
    """The ids in a .npy file, in a CSV file's id column, or else one on each line."""
    if _magic(path) == _NPY:
        return _id_array(partial(np.load, path))
    sheet = Sheet(path)
    header = sheet.header(ID_COLUMNS)
    rows = sheet.rows(header, header.id_column) if header else sheet.rows(Header(), 0)
    return [clip for _, (clip,) in rows]


def _npy(path: Path, ids: Path) -> Source:
    names = _listed_ids(ids)
    mapped = partial(np.load, path, mmap_mode="r")
    _check_matrix(mapped().shape, mapped().dtype, len(names))
    # Mapping the file anew for each batch lets go of the pages already read.
    starts = range(0, len(names), BATCH_ROWS)
    return names, lambda: (mapped()[start : start + BATCH_ROWS] for start in starts)


def _npz(path: Path) -> Source:
    with np.load(path) as archive:
        id_key = _id_column(archive.files)
        names = _id_array(lambda: archive[id_key])
        key = _vector_column([name for name in archive.files if name != id_key])

    def batches() -> Iterator[Matrix]:
        with zipfile.ZipFile(path) as archive, archive.open(f"{key}.npy") as member:
            npy = np.lib.format
            old = npy.read_magic(member) == (1, 0)
            read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
            shape, by_column, dtype = read_header(member)
            _check_matrix(shape, dtype, len(names))
            if by_column:  # no row is complete before the last column is read
                member.seek(0)
                yield npy.read_array(member)
                return
            for start in range(0, shape[0], BATCH_ROWS):
                rows = min(BATCH_ROWS, shape[0] - start)
                data = member.read(rows * shape[1] * dtype.itemsize)
                yield np.frombuffer(data, dtype).reshape(rows, shape[1])

    return names, batches


def _parquet(path: Path) -> Source:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    # Without a buffer, a whole row group is read at once, and pandas writes a million rows in one.
    file = pq.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False)
    id_column = _id_column(file.schema_arrow.names)
    others = [field for field in file.schema_arrow if field.name != id_column]
    lists = [field.name for field in others if _is_numeric_list(field.type)]
    floats = [field.name for field in others if pa.types.is_floating(field.type)]
    for field in others:  # or a column such as the duration would stand in for the embedding
        if plain(field.name) in _VECTOR_COLUMNS and field.name not in lists:
            raise ValueError(f"{field.name} must hold flat lists of numbers, not {field.type}")
    columns = [_vector_column(lists)] if lists or len(floats) < 2 else floats

    def batches() -> Iterator[Matrix]:
        width = None
        for batch in file.iter_batches(BATCH_ROWS, columns=columns):
            if not lists:
                yield np.array([column.to_numpy(zero_copy_only=False) for column in batch]).T
                continue
            lengths = pc.list_value_length(batch[0]).fill_null(0).to_numpy()
            width = width or lengths[0]
            if not width or (lengths != width).any():
                raise ValueError(f"some lists in {columns[0]} are empty or differ in length")
            yield batch[0].flatten().to_numpy(zero_copy_only=False).reshape(-1, width)

    return file.read([id_column])[0].to_pylist(), batches


def _is_numeric_list(kind: Any) -> bool:
    from pyarrow import types

    is_list = types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)
    return bool(
        is_list and (types.is_floating(kind.value_type) or types.is_integer(kind.value_type))
    )


def _id_column(names: list[str]) -> str:
    by_plain_name = {plain(name): name for name in names}
    for name in ID_COLUMNS:
        if name in by_plain_name:
            return by_plain_name[name]
    raise ValueError(f"nothing in it is named clip_id; it starts with {', '.join(names[:5])}")


def _vector_column(names: list[str]) -> str:
    named = [name for name in names if plain(name) in _VECTOR_COLUMNS] or names
    if len(named) != 1:
        raise ValueError(f"name its vectors 'embedding'; found {', '.join(names) or 'none'}")
    return named[0]
