"""Where converted clips go: a stream, a file or a folder."""

import gzip
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO, NamedTuple, cast

import pyoxigraph as ox

from cascade_rdf.annotation.documents import clip_id_from_name, parse_json
from cascade_rdf.errors import UsageError
from cascade_rdf.names import PREFIXES

RDF_SYNTAXES = {
    "nquads": ox.RdfFormat.N_QUADS,
    "trig": ox.RdfFormat.TRIG,
    "turtle": ox.RdfFormat.TURTLE,
    "ntriples": ox.RdfFormat.N_TRIPLES,
    "jsonld": ox.RdfFormat.JSON_LD,
}
_DATA_PREFIXES = {prefix: PREFIXES[prefix] for prefix in ("cascade", "rdf", "time", "xsd")}

Output = str | PathLike[str] | IO[bytes] | None


class Rendered(NamedTuple):
    """One clip, as N-Quads, N-Triples or a JSON file."""

    content: bytes
    file_name: str
    source: str
    left_out: set[str]  # the unknown keys that the output lacks
    unreadable: list[str]  # the bad values and dangling ids that it passes on
    original_of: str | None = None  # the clip's id, if this is its document as it was given


def write_json(clips: Iterable[Rendered], output: Output, several: bool) -> None:
    """A folder gets a file for each clip. Several clips in one stream are JSON Lines."""
    name = str(output).removesuffix(".gz") if isinstance(output, str | PathLike) else None
    if name is not None and _is_folder(Path(name).expanduser()):
        for clip in clips:
            target = Path(name, clip.file_name).expanduser()
            if clip.source and target.resolve() == Path(clip.source).resolve():
                raise UsageError(f"{target} is the input itself; write to another folder")
            with opened(target) as file:
                file.write(_named(clip, clip.file_name))
        return
    if several and name and name.endswith(".json"):
        raise UsageError(f"{name} can hold one clip; name a folder or a .jsonl file for several")
    as_lines = several or (name or "").endswith((".jsonl", ".ndjson"))
    with opened(output) as file:
        for clip in clips:
            content = _named(clip, "" if as_lines else name or "")
            if as_lines:
                content = json.dumps(parse_json(content), ensure_ascii=False).encode() + b"\n"
            file.write(content)


def _is_folder(path: Path) -> bool:
    if path.exists():
        return path.is_dir()
    return path.suffix not in (".json", ".jsonl", ".ndjson")


def _named(clip: Rendered, file_name: str) -> bytes:
    """An editor's export needs an envelope wherever no file name says which clip it is."""
    if clip.original_of is None or clip_id_from_name(file_name) == clip.original_of:
        return clip.content
    if "video" in (data := parse_json(clip.content)):
        return clip.content
    return json.dumps({"video": {"clip_id": clip.original_of}, "annotation": data}).encode()


def write_rdf(chunks: Iterable[bytes], to: str, output: Output) -> None:
    """Write N-Quads, or N-Triples for a syntax without graphs, in the syntax `to`."""
    with opened(output) as file:
        if to in ("nquads", "ntriples"):
            file.writelines(chunks)
        else:
            parsed = (ox.parse(chunk, ox.RdfFormat.N_QUADS, lenient=True) for chunk in chunks)
            quads = chain.from_iterable(parsed)
            ox.serialize(quads, file, RDF_SYNTAXES[to], prefixes=_DATA_PREFIXES)


@contextmanager
def opened(output: Output) -> Iterator[IO[bytes]]:
    """Standard output for None. A file appears only once it is complete; `.gz` compresses it."""
    if not isinstance(output, str | PathLike):
        yield output or sys.stdout.buffer
        (output or sys.stdout.buffer).flush()
        return
    path = Path(output).expanduser()
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        with gzip.open(draft, "wb", 3) if path.suffix == ".gz" else draft.open("wb") as stream:
            yield cast(IO[bytes], stream)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
