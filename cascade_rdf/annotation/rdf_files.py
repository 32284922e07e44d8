"""RDF input, split into one document for each clip. Nothing is ever fetched."""

import gzip
import io
import re
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO

import pyoxigraph as ox

from cascade_rdf.annotation.documents import (
    Document,
    Problem,
    as_text,
    check_size,
    checked_clip_id,
    decode,
    parse_json,
)
from cascade_rdf.errors import DataError
from cascade_rdf.limits import MB, Limits
from cascade_rdf.names import CASCADE, DEFAULT_BASE, OWL, RDFS, SH, clip_iri

RDF_FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".trig": ox.RdfFormat.TRIG,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".nq": ox.RdfFormat.N_QUADS,
    ".jsonld": ox.RdfFormat.JSON_LD,
}
#: For RDF that is not an annotation: others' graphs, and users' shapes, rules and axioms.
ANY_RDF_FORMATS = RDF_FORMATS | {
    ".json": ox.RdfFormat.JSON_LD,
    **dict.fromkeys((".rdf", ".owl", ".xml"), ox.RdfFormat.RDF_XML),
}
_CLIP_ID = f"<{CASCADE}clipId> "
_AXIOMS = (f"<{RDFS}sub", f"<{RDFS}domain>", f"<{RDFS}range>", f"<{OWL}", f"<{SH}")
_MOST_NESTING = 500
_NO_TRIPLE_TERMS = "uses RDF 1.2 triple terms (`<<`), which are not supported"
# Editors abbreviate namespaces with entities, which is harmless. Nested ones can fill the memory.
_EXPANDING_ENTITY = re.compile(r"""<!ENTITY(?!\s+\S+\s+("[^&"]{0,200}"|'[^&']{0,200}')\s*>)""")


def parse_rdf(
    content: bytes | IO[bytes], syntax: ox.RdfFormat, base: str | None = None
) -> Iterator[ox.Quad]:
    """The quads of any user's RDF 1.1 file, or a DataError that says where it goes wrong."""
    text = as_text(io.BytesIO(content) if isinstance(content, bytes) else content)
    try:
        _refuse_what_would_crash(text, syntax)
        text.seek(0)
        for quad in ox.parse(text, syntax, base_iri=base, rename_blank_nodes=True):
            if isinstance(quad.object, ox.Triple):
                raise DataError(_NO_TRIPLE_TERMS)
            yield quad
    except UnicodeError:
        raise DataError("is not UTF-8 or UTF-16 text") from None
    except SyntaxError as error:
        if "LoadDocumentCallback" in error.msg:
            raise DataError("names a remote @context, which is never fetched; inline it") from None
        raise DataError(f"is not valid {syntax.name}: {' '.join(error.msg.split())}") from None


def _refuse_what_would_crash(text: IO[str], syntax: ox.RdfFormat) -> None:
    """Deep nesting overflows the parser's stack, which ends the process."""
    if syntax == ox.RdfFormat.JSON_LD:
        parse_json(text.read().encode())
    elif syntax == ox.RdfFormat.RDF_XML:
        if _EXPANDING_ENTITY.search(text.read()):
            raise DataError("declares an XML entity that is long or uses another; expand it first")
    elif sum(part.count("<<") for part in iter(lambda: text.read(MB), "")) > _MOST_NESTING:
        raise DataError(_NO_TRIPLE_TERMS)


def read_rdf_file(path: Path, base: str | None = None) -> str:
    """Any RDF file as Turtle: as written if it is Turtle, otherwise as N-Triples."""
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        suffix = PurePath(path.name.lower().removesuffix(".gz")).suffix
        syntax = ANY_RDF_FORMATS.get(suffix, ox.RdfFormat.TURTLE)
        triples = "".join(f"{quad.triple} .\n" for quad in parse_rdf(content, syntax, base))
    except (DataError, EOFError, zlib.error) as error:
        raise DataError(f"{path}: {error}") from None
    if not triples:
        raise DataError(f"{path}: holds no triples")
    return decode(content) if syntax == ox.RdfFormat.TURTLE and not base else triples


def split_rdf(
    file: IO[bytes], syntax: ox.RdfFormat, name: str, limits: Limits
) -> Iterator[Document | Problem]:
    """Each clip's triples are those whose subject is its IRI or lies under it.

    Graph names mean nothing, so that no input can write anywhere but to its own clip.
    """
    about: dict[str, list[str]] = defaultdict(list)  # N-Triples subject: the rest of each line
    clip_ids: dict[str, set[str]] = defaultdict(set)
    for quad in parse_rdf(file, syntax):
        subject, _, said = str(quad.triple).partition(" ")
        about[subject].append(sys.intern(said))  # most recur, and a corpus is held whole
        if said.startswith(_CLIP_ID) and isinstance(quad.object, ox.Literal):
            clip_ids[subject[:-1]].add(quad.object.value)
    subjects: dict[str | None, list[str]] = defaultdict(list)
    for node in about:
        subjects[_clip_of(node, clip_ids)].append(node)
    strays = subjects.pop(None, [])
    if not subjects:
        raise DataError("holds no clip: nothing in it has an IRI and a cascade:clipId")
    if strays:
        stray = "a blank node" if strays[0].startswith("_") else strays[0]
        more = f" and {len(strays) - 1} more" if strays[1:] else ""
        yield Problem(name, f"describes {stray}{more}, outside the IRI of any clip")
    for clip in sorted(map(str, subjects)):
        where = f"{name} {clip}>" if len(subjects) > 1 else name
        try:
            if len(clip_ids[clip]) > 1 or not (clip_id := min(clip_ids[clip])).strip():
                raise DataError("a clip needs exactly one cascade:clipId")
            own = "<" + clip_iri(checked_clip_id(clip_id))
            lines = {
                f"{own}{node[len(clip) :]} {_moved(said, clip, own)} .\n"
                for node in subjects[clip]
                for said in about.pop(node)
            }
            triples = "".join(sorted(lines)).encode()
            check_size(len(triples), limits)
            yield Document(clip_id, where, "ntriples", triples)
        except DataError as error:
            yield Problem(where, str(error))


def _clip_of(node: str, clips: dict[str, set[str]]) -> str | None:
    path = node[:-1] if node.startswith("<") else ""
    while path and path not in clips:
        path = path.rpartition("/")[0]
    return path or None


def _moved(said: str, clip: str, own: str) -> str:
    """A predicate and object, with the clip's IRI as given exchanged for its own."""
    predicate, _, value = said.partition(" ")
    if predicate.startswith(_AXIOMS):
        raise DataError(f"brings an axiom of its own ({predicate}); a clip may only state facts")
    if value.startswith("_"):
        raise DataError(f"has a blank node as a value of {predicate}; give it an IRI in the clip")
    if value.startswith((f"{clip}/", f"{clip}>")):
        return f"{predicate} {own}{value[len(clip) :]}"
    is_term = value.startswith(f"<{CASCADE}")
    if value.startswith("<") and not is_term:
        if predicate.startswith(f"<{CASCADE}") and not predicate.endswith("#inPlaceOf>"):
            raise DataError(f"links to {value}, which is outside the clip")
        if value.startswith(f"<{DEFAULT_BASE}"):
            raise DataError(f"links to {value}, which is in another clip")
    return said
