"""Namespaces, and the IRIs of clips and their graphs."""

from urllib.parse import quote

CASCADE = "https://w3id.org/cascade-rdf/ontology#"
DEFAULT_BASE = "https://w3id.org/cascade-rdf/data/"
ONTOLOGY_GRAPH = "https://w3id.org/cascade-rdf/ontology"
ALIGNMENTS_GRAPH = "https://w3id.org/cascade-rdf/alignments"

OWL = "http://www.w3.org/2002/07/owl#"
PROV = "http://www.w3.org/ns/prov#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SH = "http://www.w3.org/ns/shacl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
TIME = "http://www.w3.org/2006/time#"
XSD = "http://www.w3.org/2001/XMLSchema#"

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
