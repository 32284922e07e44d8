"""Who made and who passed each published annotation, in PROV-O, as N-Quads for the index.

It is all made from the catalogue. Comments, and submissions that did not pass, are left out.
"""

from itertools import takewhile

import pyoxigraph as ox

from cascade_rdf.names import OWL, PROV, RDF, RDFS, XSD, clip_iri, path_segment
from cascade_rdf.store.catalogue import Catalogue
from cascade_rdf.store.versions import Publication, versions

_TYPE, _LABEL, _VERSION = f"{RDF}type", f"{RDFS}label", f"{OWL}versionInfo"
#: A resource's IRI, a property's, and an IRI or literal.
_Fact = tuple[str, str, str | ox.Literal]


def provenance_graph(clip: str) -> str:
    return f"{clip}/graph/provenance"


def people_graph(base: str) -> str:
    """People have a graph of their own, as a triple in two graphs would match twice.

    No clip has this IRI, because an `@` in a clip's id is escaped.
    """
    return f"{base}@people"


def clip_provenance(catalogue: Catalogue, clip_id: str, base: str) -> bytes:
    """The reviewed versions since the clip was last loaded. Nothing if it is served as loaded."""
    history = versions(catalogue, clip_id)
    lineage = list(takewhile(lambda one: one.submission, reversed(history)))
    if not (lineage and lineage[0].current):
        return b""
    clip = clip_iri(clip_id, base)
    graph = provenance_graph(clip)
    facts: list[_Fact] = [
        (clip, f"{PROV}wasAttributedTo", _person(lineage[0].annotator, base)),
        (clip, f"{PROV}wasGeneratedBy", f"{graph}#review-{lineage[0].version}"),
    ]
    for one in history[-len(lineage) - 1 :]:  # with the loaded version that they revise
        facts += _version(one, clip, graph)
    for one in lineage:
        facts += _review(one, graph, base)
    return _quads(facts, graph)


def people(catalogue: Catalogue, base: str) -> bytes:
    """Everyone whom some clip's provenance names."""
    is_named = (
        "EXISTS (SELECT 1 FROM submissions s JOIN clips USING (clip_id) "
        "WHERE {} = name AND state = 'passed' AND reviewed AND NOT EXISTS ("
        "  SELECT 1 FROM publications p LEFT JOIN submissions later USING (clip_id, version) "
        "  WHERE p.clip_id = s.clip_id AND p.version > s.version AND later.id ISNULL))"
    )
    rows = catalogue.db.execute(
        "SELECT name FROM (SELECT DISTINCT name FROM tokens) "
        f"WHERE {is_named.format('s.annotator')} OR {is_named.format('s.reviewer')}"
    )
    facts: list[_Fact] = []
    for (name,) in rows:
        person = _person(name, base)
        facts += [(person, _TYPE, f"{PROV}Agent"), (person, _LABEL, ox.Literal(name))]
    return _quads(facts, people_graph(base))


def _version(one: Publication, clip: str, graph: str) -> list[_Fact]:
    version = f"{graph}#version-{one.version}"
    return [
        (version, _TYPE, f"{PROV}Entity"),
        (version, _VERSION, ox.Literal(one.version)),
        (version, f"{PROV}specializationOf", clip),
        (version, f"{PROV}generatedAtTime", _time(one.published_at)),
    ]


def _review(one: Publication, graph: str, base: str) -> list[_Fact]:
    version, draft, review = (
        f"{graph}#{kind}-{one.version}" for kind in ("version", "submission", "review")
    )
    annotator, reviewer = _person(one.annotator, base), _person(one.reviewer, base)
    facts: list[_Fact] = [
        (draft, _TYPE, f"{PROV}Entity"),
        (draft, f"{PROV}wasAttributedTo", annotator),
        (draft, f"{PROV}generatedAtTime", _time(one.submitted_at)),
        (review, _TYPE, f"{PROV}Activity"),
        (review, _LABEL, ox.Literal(f"Review of Stage {one.stage}, round {one.round}")),
        (review, f"{PROV}used", draft),
        (review, f"{PROV}wasAssociatedWith", reviewer),
        (review, f"{PROV}endedAtTime", _time(one.published_at)),
        (version, f"{PROV}wasGeneratedBy", review),
        (version, f"{PROV}wasDerivedFrom", draft),
        (version, f"{PROV}wasAttributedTo", annotator),
    ]
    if one.corrected:
        facts.append((version, f"{PROV}wasAttributedTo", reviewer))
    if one.version > 1:
        facts.append((version, f"{PROV}wasRevisionOf", f"{graph}#version-{one.version - 1}"))
    return facts


def _person(name: str | None, base: str) -> str:
    return f"{people_graph(base)}/{path_segment(name or '')}"


def _time(text: str | None) -> ox.Literal:
    return ox.Literal(text or "", datatype=ox.NamedNode(f"{XSD}dateTime"))


def _quads(facts: list[_Fact], graph: str) -> bytes:
    return "".join(
        f"<{subject}> <{link}> {f'<{value}>' if isinstance(value, str) else value} <{graph}> .\n"
        for subject, link, value in facts
    ).encode()
