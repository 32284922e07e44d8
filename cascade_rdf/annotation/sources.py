"""Whatever users give as input, as a stream of documents and of problems."""

import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path, PurePath
from textwrap import shorten
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from cascade_rdf.annotation.documents import (
    Document,
    Problem,
    as_text,
    check_size,
    clip_id_from_name,
    clip_id_in,
    parse_json,
)
from cascade_rdf.annotation.model import Annotation
from cascade_rdf.annotation.rdf_files import RDF_FORMATS, split_rdf
from cascade_rdf.annotation.writer import to_json
from cascade_rdf.errors import DataError, UsageError
from cascade_rdf.limits import DEFAULT_LIMITS, MB, Limits

if TYPE_CHECKING:
    import rdflib

_LINES = (".jsonl", ".ndjson")
_SUFFIXES = (".json", *_LINES, *RDF_FORMATS)
_NOT_ANNOTATIONS = (".extra.json", ".bak.json")
_ONE_VALUE = re.compile(r"\s*(\[\s*\{|[\[{][ \t\r]*\n)")


@dataclass(frozen=True)
class Upload:
    """A file's bytes. The suffix of its name gives the syntax, as it does for a path."""

    name: str
    content: bytes
    clip_id: str | None = None  # for the editor's export, which names no clip


Source: TypeAlias = (
    "str | os.PathLike[str] | Mapping[str, Any] | Annotation | Document | Upload | rdflib.Graph"
    " | Iterable[Source]"
)


def read_documents(
    sources: Iterable[Source],
    limits: Limits = DEFAULT_LIMITS,
    clip_id: str | None = None,
    output: Path | None = None,
) -> Iterator[Document | Problem]:
    """Every clip's document: those given as objects first, then files in order of file name.

    Bad input becomes a Problem and stops nothing. A path that does not exist is a UsageError,
    and so is reading `output`, the file that the caller is going to overwrite.
    """
    paths = []
    for position, source in enumerate(_flattened(sources), 1):
        name = f"<input {position}>"
        if isinstance(source, str | os.PathLike):
            paths.append(Path(source).expanduser())
        elif isinstance(source, Document):
            yield source
        else:
            yield from _guarded(name, _from_object(source, name, limits, clip_id))
    yield from _from_paths(paths, limits, clip_id, output)


def _from_paths(
    paths: list[Path], limits: Limits, clip_id: str | None, output: Path | None
) -> Iterator[Document | Problem]:
    # Path.exists raises for a name that is too long, as JSON text is.
    if absent := [str(path) for path in paths if not os.path.exists(path)]:  # noqa: PTH110
        if absent[0].lstrip().startswith(("{", "[")):
            raise UsageError(f"{shorten(absent[0], 40)} is no path; give JSON text to json.loads")
        raise UsageError(f"{absent[0]} does not exist")
    within = {path: list(_files_under(path)) if path.is_dir() else [path] for path in paths}
    files = {file.absolute(): file for found in within.values() for file in found}
    if output and output.is_file() and output.resolve() in map(Path.resolve, files):
        raise UsageError(f"{output} is part of the input; write somewhere else")
    fruitful = set()
    for key, file in sorted(files.items(), key=lambda pair: (pair[1].name, str(pair[0]))):
        name = str(file).encode(errors="replace").decode()
        for item in _guarded(name, _from_path(file, name, limits, clip_id, file not in within)):
            fruitful.add(key)
            yield item
    for path, found in within.items():
        if not any(file.absolute() in fruitful for file in found):
            yield Problem(str(path), "holds no annotation files")


def count_files(paths: Iterable[Path]) -> int:
    """How many files reading these paths will open."""
    return sum(len(list(_files_under(path))) if path.is_dir() else 1 for path in paths)


def _flattened(sources: Iterable[Any]) -> Iterator[Any]:
    graph = getattr(sys.modules.get("rdflib"), "Graph", ())  # not imported, so not given
    whole = (str, bytes, Mapping, io.IOBase, graph)
    for source in sources:
        if isinstance(source, Iterable) and not isinstance(source, whole):
            yield from _flattened(source)
        else:
            yield source


def _files_under(folder: Path, visited: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if (real := folder.resolve()) in visited:
        return
    try:
        entries = list(os.scandir(folder))
    except OSError:
        yield folder  # opening it fails too, and is reported like any file that cannot be read
        return
    is_hub_root = any(entry.name == "data" and entry.is_dir() for entry in entries)
    for entry in entries:
        name = entry.name.lower().removesuffix(".gz")
        if name.startswith(".") or (is_hub_root and name in ("tasks", "docs")):
            continue
        if entry.is_dir():
            yield from _files_under(folder / entry.name, visited | {real})
        elif name.endswith(_SUFFIXES) and not name.endswith(_NOT_ANNOTATIONS):
            yield folder / entry.name


def _guarded(name: str, items: Iterator[Document | Problem]) -> Iterator[Document | Problem]:
    try:
        yield from items
    except DataError as error:
        yield Problem(name, str(error))
    except UnicodeError:
        yield Problem(name, "is not UTF-8 or UTF-16 text")
    except (OSError, EOFError, zlib.error) as error:
        yield Problem(name, f"cannot be read: {getattr(error, 'strerror', None) or error}")


def _from_object(
    source: Any, name: str, limits: Limits, clip_id: str | None
) -> Iterator[Document | Problem]:
    if isinstance(source, Upload):
        items = _from_file(io.BytesIO(source.content), source.name, limits, source.clip_id, False)
        yield from _guarded(source.name, items)
    elif isinstance(source, Annotation | Mapping):
        data = to_json(source) if isinstance(source, Annotation) else dict(source)
        yield from _from_json(_dumped(data), name, limits, clip_id)
    elif hasattr(source, "serialize"):
        syntax = "nquads" if source.context_aware else "nt"
        content = source.serialize(format=syntax, encoding="utf-8")
        yield from split_rdf(io.BytesIO(content), RDF_FORMATS[".nq"], name, limits)
    else:
        raise UsageError(f"{name} is a {type(source).__name__}: give a path, a dict or a Graph")


def _dumped(data: Any) -> bytes:
    try:
        return json.dumps(data, ensure_ascii=False, default=_plain).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise DataError(f"cannot be written as JSON: {error}") from None


def _plain(value: Any) -> Any:
    """Models put out NumPy's numbers and arrays, and this library's own times are Decimals."""
    if isinstance(value, Decimal):
        return format(value, "f")
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


def _from_path(
    path: Path, name: str, limits: Limits, clip_id: str | None, found: bool
) -> Iterator[Document | Problem]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        fallback = clip_id or clip_id_from_name(name)
        yield from _from_file(file, name, limits, fallback, found)  # type: ignore[arg-type]


def _from_file(
    file: IO[bytes], name: str, limits: Limits, fallback_id: str | None, found: bool
) -> Iterator[Document | Problem]:
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    if suffix in RDF_FORMATS:
        yield from split_rdf(file, RDF_FORMATS[suffix], name, limits)
    elif suffix in (".rdf", ".owl", ".xml"):
        raise DataError("RDF/XML is not read as an annotation; `load --graph IRI` attaches it")
    elif suffix in _LINES and not _opens_one_value(file):
        yield from _from_lines(file, name, limits)
    else:
        content = _up_to(file, int(limits.clip_mb * MB))
        if len(content) > limits.clip_mb * MB and content.lstrip().startswith(b"["):
            raise DataError(
                f"is a list of over {limits.clip_mb:g} MB; save it as JSON Lines (.jsonl), "
                f"or raise {limits.flag('clip_mb')}"
            )
        try:
            yield from _from_json(content, name, limits, fallback_id, found)
        except DataError as error:
            cause = error.__cause__
            if not (isinstance(cause, json.JSONDecodeError) and _is_json_lines(cause)):
                raise
            yield from _from_lines(io.BytesIO(content), name, limits)


def _opens_one_value(file: IO[bytes]) -> bool:
    """Whether a file named as JSON Lines is really one list, or one indented object."""
    start = file.read(64)
    file.seek(0)
    text = start.decode(json.detect_encoding(start), errors="ignore")
    return bool(_ONE_VALUE.match(text))


def _up_to(file: IO[bytes], most: int) -> bytes:
    """One byte more than `most`, if there is one. A small file costs no large buffer."""
    start = file.read(min(most + 1, 1 << 16))
    return start + file.read(most + 1 - len(start)) if len(start) == 1 << 16 else start


def _is_json_lines(error: json.JSONDecodeError) -> bool:
    first, rest = error.doc[: error.pos], error.doc[error.pos :]
    return error.msg == "Extra data" and "\n" not in first.strip() and rest.startswith("{")


def _from_json(
    content: bytes, name: str, limits: Limits, fallback_id: str | None, found: bool = False
) -> Iterator[Document | Problem]:
    check_size(len(content), limits)
    data = parse_json(content)
    first = data[0] if isinstance(data, list) and data else data
    keys = first.keys() if isinstance(first, dict) else frozenset[str]()
    if {"@context", "@graph", "@id"} & keys and "video" not in keys:
        yield from split_rdf(io.BytesIO(content), RDF_FORMATS[".jsonld"], name, limits)
    elif isinstance(data, list) and any(isinstance(one, dict) and "video" in one for one in data):
        for position, item in enumerate(data):
            where = f"{name}[{position}]"
            yield from _guarded(where, _from_json(_dumped(item), where, limits, None))
    elif not (found and ({"task", "items"} <= keys or {"main_file", "extensions"} <= keys)):
        yield Document(clip_id_in(data, fallback_id), name, "json", content)


def _from_lines(file: IO[bytes], name: str, limits: Limits) -> Iterator[Document | Problem]:
    text = as_text(file, "surrogateescape")  # so that a line with bad bytes fails alone
    most, number, empty = int(limits.clip_mb * MB) + 2, 0, True
    while line := (tail := text.readline(most)):
        number += 1
        while len(tail) == most and not tail.endswith("\n"):
            tail = text.readline(most)
        if line.strip():
            content = line.removesuffix("\n").encode(errors="surrogateescape")
            where, empty = f"{name}:{number}", False
            yield from _guarded(where, _from_json(content, where, limits, None))
    if empty:
        raise DataError("is empty")
