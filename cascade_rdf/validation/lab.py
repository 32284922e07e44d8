"""A lab's own shapes. They see one clip at a time, with the whole ontology."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, cast

from pyoxigraph import DefaultGraph, NamedNode, Quad, QuerySolutions, RdfFormat, Store, parse

from cascade_rdf.errors import UsageError
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import CASCADE, SH
from cascade_rdf.querying.arithmetic import PRODUCT, mend_products, product
from cascade_rdf.querying.tokens import tokenize
from cascade_rdf.validation.rulebook import Rulebook
from cascade_rdf.validation.shacl import (
    DataGraph,
    Result,
    ShapesGraph,
    UnsupportedError,
    Validator,
    sh,
)
from cascade_rdf.validation.shacl.shapes import PARAMETERS, targets
from cascade_rdf.validation.spelling import suggestion
from cascade_rdf.validation.terms import derived_terms, hierarchy, short
from cascade_rdf.vocabulary import vocabulary

if TYPE_CHECKING:
    from cascade_rdf.validation.shacl.reference import ReferenceValidator

#: Against which a relative IRI, as in `<#MyRule>`, is read.
_BASE = "urn:cascade-rdf:shapes"


class LabShapes:
    """Compiled if the compiler supports them all, and otherwise run by pySHACL.

    Raises UsageError for shapes that are broken, or that would pass everything unseen.
    """

    def __init__(self, documents: tuple[str, ...]) -> None:
        try:
            graph = ShapesGraph(
                chain.from_iterable(
                    parse(text, RdfFormat.TURTLE, base_iri=_BASE, rename_blank_nodes=True)
                    for text in documents
                )
            )
        except SyntaxError as error:
            raise UsageError(f"the shapes are not valid Turtle: {error.msg}") from None
        self.book = Rulebook(graph)
        #: Every IRI that the shapes mention, and that clips may therefore use.
        self.terms = {t.value for quad in graph.quads for t in quad if isinstance(t, NamedNode)}
        self._check_terms()
        if not any(
            targets(graph, node) or graph.values(node, sh("target")) for node in graph.about
        ):
            raise UsageError("the shapes check nothing: none has a target, such as sh:targetClass")
        self.validator = self._engine()

    @cached_property
    def rule_names(self) -> set[str]:
        shapes = {
            quad.subject for quad in self.book.graph.quads if quad.predicate.value.startswith(SH)
        }
        return {self.book.rule_of(shape) for shape in shapes}  # type: ignore[arg-type]

    def results(self, clips: list[Clip]) -> Iterator[list[Result]]:
        """The results for each clip."""
        if not isinstance(self.validator, Validator):
            from cascade_rdf.validation.shacl.reference import ShapesError

            try:
                for clip in clips:
                    yield self.validator.validate(parse(clip.triples, RdfFormat.N_TRIPLES))
            except ShapesError as error:
                raise UsageError(f"the shapes cannot be used: {error}") from None
            return
        store = Store()
        store.extend(Quad(*triple) for triple in vocabulary().triples)
        for clip in clips:
            graph = NamedNode(clip.iri)
            store.load(clip.triples, RdfFormat.N_TRIPLES, to_graph=graph, lenient=True)
            data = _MendedGraph(store, hierarchy(), [DefaultGraph(), graph])
            yield list(self.validator.validate(data))

    def _engine(self) -> "Validator | ReferenceValidator":
        try:
            return Validator(self.book.graph)
        except UnsupportedError:
            from cascade_rdf.validation.shacl.reference import ReferenceValidator, ShapesError
        try:
            return ReferenceValidator(self.book.graph, vocabulary().triples)
        except ShapesError as error:
            raise UsageError(f"the shapes cannot be used: {error}") from None

    def _check_terms(self) -> None:
        """A misspelt or derived term is legal SHACL, and checks nothing."""
        from rdflib.namespace import SH as SHACL

        if (derived := self.terms & derived_terms()) and sh("rule").value not in self.terms:
            raise UsageError(
                f"the shapes use {short(min(derived))}, which is derived; "
                "shapes see only what a clip states, before inference"
            )
        # `dir` leaves out the parameters that are keywords of Python.
        standard = {term.removeprefix(SH) for term in dir(SHACL)} | PARAMETERS.keys()
        for prefix, namespace, known in (
            ("sh", SH, standard),
            ("cascade", CASCADE, vocabulary().terms.keys()),
        ):
            for term in sorted(self.terms):
                name = term.removeprefix(namespace)
                if name and name != term and name not in known:
                    hint = suggestion(name, {one: f"{prefix}:{one}" for one in sorted(known)})
                    raise UsageError(f"the shapes use {prefix}:{name}, which does not exist{hint}")


class _MendedGraph(DataGraph):
    """A lab's queries may multiply or divide, which the engine does not always get right."""

    def select(self, query: str, prefixes: dict[str, str] | None = None) -> QuerySolutions:
        solutions = self.store.query(
            query if prefixes is None else _mended(query, tuple(prefixes.items())),
            prefixes=prefixes,
            custom_functions={PRODUCT: product},
            **self.dataset,
        )
        return cast(QuerySolutions, solutions)


@lru_cache(maxsize=1024)
def _mended(query: str, prefixes: tuple[tuple[str, str], ...]) -> str:
    return mend_products(query, tokenize(query, dict(prefixes)))


@lru_cache(maxsize=8)
def lab_shapes(documents: tuple[str, ...]) -> LabShapes:
    return LabShapes(documents)
