"""What an endpoint says of itself: a SPARQL service description with VoID and DCAT."""

from datetime import UTC, datetime
from hashlib import blake2s
from typing import Any, NamedTuple

import pyoxigraph as ox

from cascade_rdf.names import CASCADE, ONTOLOGY_GRAPH, PREFIXES
from cascade_rdf.querying.formats import RDF_FORMATS, RESULT_FORMATS
from cascade_rdf.querying.index import newest_index

_PREFIXES = PREFIXES | {"sd": "http://www.w3.org/ns/sparql-service-description#"}


class Census(NamedTuple):
    """The size of one version of a store."""

    modified: datetime
    triples_by_property: dict[str, int]
    entities_by_class: dict[str, int]
    clips_by_provenance: dict[str, int]
    example_clip: str | None


def take_census(directory: str) -> Census:
    """Reads every triple, so it belongs in the pool."""
    index = newest_index(directory)

    def select(query: str) -> Any:
        return index.quads.query(query, prefixes=PREFIXES, use_default_graph_as_union=True)

    def count(pattern: str) -> dict[str, int]:
        rows = select(f"SELECT ?key (COUNT(*) AS ?n) {{ {pattern} }} GROUP BY ?key ORDER BY ?key")
        return {key.value: int(n.value) for key, n in rows}

    folder = index.checkpoints.folder / index.version
    return Census(
        datetime.fromtimestamp(int(folder.stat().st_mtime), UTC),
        count("?s ?key ?o"),
        count("?s a ?key FILTER isIRI(?key)"),
        count(
            "?s a cascade:Clip OPTIONAL { ?s cascade:generatedBy ?by }"
            "BIND(STR(COALESCE(?by, 'unstated')) AS ?key)"
        ),
        next((row[0].value for row in select("SELECT ?s { ?s a cascade:Clip } LIMIT 1")), None),
    )


def describe_service(
    endpoint: str, dump: str, base: str, census: Census | None, *, federates: bool
) -> list[ox.Triple]:
    """The description of the SPARQL service at `endpoint`, whose data is also at `dump`."""
    formats: list[Any] = [*RESULT_FORMATS.values(), *RDF_FORMATS.values()]
    turtle = f"""
        <> a sd:Service, dcat:DataService ;
            dcterms:title "cascade-rdf SPARQL endpoint"@en ;
            dcterms:conformsTo <https://www.w3.org/TR/sparql11-protocol/> ;
            sd:endpoint <> ;
            sd:supportedLanguage sd:SPARQL11Query ;
            sd:feature sd:UnionDefaultGraph {", sd:BasicFederatedQuery" if federates else ""} ;
            sd:resultFormat {", ".join(dict.fromkeys(f"<{each.iri}>" for each in formats))} ;
            sd:defaultDataset <#dataset> ;
            dcat:endpointURL <> ;
            dcat:endpointDescription <> ;
            dcat:servesDataset <#graph> .
        <#dataset> a sd:Dataset ; sd:defaultGraph <#graph> .
        <#graph> a sd:Graph, void:Dataset, dcat:Dataset ;
            dcterms:title "CASCADE driving annotations"@en ;
            dcterms:conformsTo <{ONTOLOGY_GRAPH}> ;
            dcat:distribution <#distribution> ;
            void:sparqlEndpoint <> ;
            void:dataDump {ox.NamedNode(dump)} ;
            void:vocabulary <{CASCADE}>, time: ;
            void:uriSpace {ox.Literal(base)} .
        <#distribution> a dcat:Distribution ;
            dcat:accessService <> ;
            dcat:accessURL <> ;
            dcat:downloadURL {ox.NamedNode(dump)} .
        {"".join(f"<#graph> {statement} ." for statement in _statistics(census)) if census else ""}
    """
    header = "".join(f"PREFIX {prefix}: <{iri}>" for prefix, iri in _PREFIXES.items())
    quads = ox.parse(header + turtle, ox.RdfFormat.TURTLE, base_iri=endpoint)
    return [quad.triple for quad in quads]


def _statistics(census: Census) -> list[str]:
    sources = ", ".join(f"{by} {n}" for by, n in census.clips_by_provenance.items())
    summary = f"Annotations of {sum(census.clips_by_provenance.values())} clips"
    summary += f". Clips by provenance: {sources}." if sources else "."
    return [
        f"dcterms:description {ox.Literal(summary, language='en')}",
        f'dcterms:modified "{census.modified.isoformat()}"^^xsd:dateTime',
        f"void:triples {sum(census.triples_by_property.values())}",
        f"void:classes {len(census.entities_by_class)}",
        f"void:properties {len(census.triples_by_property)}",
        *([f"void:exampleResource <{census.example_clip}>"] if census.example_clip else []),
        *(
            _partition("class", iri, f"void:entities {n}")
            for iri, n in census.entities_by_class.items()
        ),
        *(
            _partition("property", iri, f"void:triples {n}")
            for iri, n in census.triples_by_property.items()
        ),
    ]


def _partition(kind: str, iri: str, size: str) -> str:
    """Named, so that the description is the same each time."""
    part = f"<#{kind}-{blake2s(iri.encode(), digest_size=8).hexdigest()}>"
    return f"void:{kind}Partition {part} . {part} void:{kind} <{iri}> ; {size}"
