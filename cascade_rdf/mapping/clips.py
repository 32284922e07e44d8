"""A clip in both of its forms, whichever of them its document was in."""

from dataclasses import dataclass
from functools import cached_property

from cascade_rdf.annotation.documents import Document, parse_json
from cascade_rdf.annotation.model import PLACEHOLDERS, Annotation, Record
from cascade_rdf.annotation.reader import from_json
from cascade_rdf.errors import DataError
from cascade_rdf.limits import DEFAULT_LIMITS, Limits
from cascade_rdf.mapping.from_triples import from_ntriples
from cascade_rdf.mapping.to_triples import to_ntriples
from cascade_rdf.names import DEFAULT_BASE, clip_iri


@dataclass(eq=False)
class Clip:
    document: Document
    iri: str
    annotation: Annotation

    @classmethod
    def read(
        cls, document: Document, base: str = DEFAULT_BASE, limits: Limits = DEFAULT_LIMITS
    ) -> "Clip":
        """Raises DataError for a document that is over a limit or not made of records."""
        try:
            if document.syntax == "json":
                annotation = from_json(parse_json(document.content), document.clip_id)
            else:
                annotation = from_ntriples(document.content.decode(), clip_iri(document.clip_id))
        except RecursionError:
            raise DataError("is nested too deeply") from None
        annotation.check_size(limits)
        return cls(document, clip_iri(document.clip_id, base), annotation)

    @cached_property
    def triples(self) -> str:
        """The asserted graph as N-Triples. For RDF input, exactly what was given."""
        if self.document.syntax == "json":
            return to_ntriples(self.annotation, self.iri)
        stored, triples = clip_iri(self.document.clip_id), self.document.content.decode()
        if stored == self.iri:
            return triples
        lines = (line.split(" ", 2) for line in triples.split("\n")[:-1])
        return "".join(
            " ".join(
                f"<{self.iri}{term[len(stored) + 1 :]}" if term.startswith(f"<{stored}") else term
                for term in terms
            )
            + "\n"
            for terms in lines
        )

    @cached_property
    def by_iri(self) -> dict[str, Record]:
        """Every record and placeholder."""
        records = self.annotation.records
        linked = (target for record in records for to in record.links.values() for target in to)
        placeholders = [target for target in linked if target.category in PLACEHOLDERS]
        return {record.iri(self.iri): record for record in [*placeholders, *records]}


def in_graph(triples: str, graph: str) -> str:
    """N-Triples, one to a line, as N-Quads in the named graph."""
    return triples.replace(" .\n", f" <{graph}> .\n")
