"""Namespaces, and the IRIs of clips and their graphs."""

import re
from urllib.parse import quote

from cascade_rdf.errors import UsageError

CASCADE = "https://w3id.org/cascade-rdf/ontology#"
DEFAULT_BASE = "https://w3id.org/cascade-rdf/data/"
ONTOLOGY_GRAPH = "https://w3id.org/cascade-rdf/ontology"
AXIOMS_GRAPH = "https://w3id.org/cascade-rdf/axioms"
ALIGNMENTS_GRAPH = "https://w3id.org/cascade-rdf/alignments"

OWL = "http://www.w3.org/2002/07/owl#"
PROV = "http://www.w3.org/ns/prov#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SH = "http://www.w3.org/ns/shacl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
TIME = "http://www.w3.org/2006/time#"
XSD = "http://www.w3.org/2001/XMLSchema#"

#: The SHACL profiles, one for each stage of annotation.
PROFILES = ("stage1", "full")

#: Predeclared in every query, and used to shorten IRIs in output.
PREFIXES = {
    "cascade": CASCADE,
    "dcat": "http://www.w3.org/ns/dcat#",
    "dcterms": "http://purl.org/dc/terms/",
    "owl": OWL,
    "prov": PROV,
    "rdf": RDF,
    "rdfs": RDFS,
    "sh": SH,
    "skos": SKOS,
    "time": TIME,
    "void": "http://rdfs.org/ns/void#",
    "xsd": XSD,
}


def local_name(iri: str) -> str:
    """The last part of an IRI."""
    return re.split("[#/:]", iri.rstrip("#/"))[-1]


def prefixed(iri: str) -> str | None:
    """The IRI as a prefixed name, if it is in one of the predeclared namespaces.

    >>> prefixed("http://www.w3.org/2006/time#hasEnd"), prefixed("https://example.org/a")
    ('time:hasEnd', None)
    """
    for prefix, namespace in PREFIXES.items():
        if iri.startswith(namespace):
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return None


def checked_iri(iri: str) -> str:
    import pyoxigraph as ox

    try:
        return ox.NamedNode(iri).value
    except ValueError as error:
        raise UsageError(f"{iri!r} is not an absolute IRI: {error}") from None


def checked_base(base: str | None) -> str:
    """The base that a user asked for, which has to end in a slash; the default for None."""
    if base is None:
        return DEFAULT_BASE
    base = checked_iri(base.removesuffix("/") + "/")
    if "#" in base or "?" in base or ONTOLOGY_GRAPH.startswith(base):
        raise UsageError(f"the base {base} must have no # or ?, and must not cover the ontology")
    return base


def path_segment(text: str) -> str:
    """Any text as exactly one segment of an IRI's path.

    >>> path_segment("a/b c"), path_segment("..")
    ('a%2Fb%20c', '%2E%2E')
    """
    return quote(text, safe="") if text.strip(".") else "%2E" * len(text)


def clip_iri(clip_id: str, base: str = DEFAULT_BASE) -> str:
    """The clip's IRI, which also names its asserted graph. Its records lie under it."""
    return base + path_segment(clip_id)


def derived_graph(clip: str) -> str:
    """The name of the derived graph of the clip with this IRI."""
    return f"{clip}/graph/derived"
