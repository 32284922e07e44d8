"""A data graph, with a census of it that spares every query that could find nothing."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, cast

from pyoxigraph import DefaultGraph, NamedNode, QuerySolutions, Store

from cascade_rdf.validation.shacl.graph import Term


class Hierarchy:
    """`rdfs:subClassOf`, from (subclass, superclass) pairs."""

    def __init__(self, pairs: Iterable[tuple[Term, Term]] = ()) -> None:
        self._children: dict[Term, list[Term]] = {}
        self._descendants: dict[Term, list[Term]] = {}
        for child, parent in pairs:
            self._children.setdefault(parent, []).append(child)

    def descendants(self, root: Term) -> list[Term]:
        """The class and all its subclasses."""
        if root not in self._descendants:
            found = [root]
            for one in found:
                found += [child for child in self._children.get(one, ()) if child not in found]
            self._descendants[root] = found
        return self._descendants[root]


class DataGraph:
    """Some graphs of a store, by default all, taken as one. They must not change meanwhile."""

    def __init__(
        self,
        store: Store,
        hierarchy: Hierarchy,
        graphs: Sequence[NamedNode | DefaultGraph] | None = None,
    ) -> None:
        self.store, self.hierarchy = store, hierarchy
        self.dataset: dict[str, Any] = (
            {"use_default_graph_as_union": True} if graphs is None else {"default_graph": graphs}
        )
        self._subclasses: dict[Term, list[Term]] = {}

    def select(self, query: str, prefixes: dict[str, str] | None = None) -> QuerySolutions:
        return cast(QuerySolutions, self.store.query(query, prefixes=prefixes, **self.dataset))

    def matches(self, pattern: str) -> bool:
        return bool(self.store.query(f"ASK {pattern}", **self.dataset))

    @cached_property
    def predicates(self) -> dict[Term, int]:
        """Each predicate in use, with an upper bound on how many values one subject has for it."""
        counts = self.select(
            "SELECT ?p (COUNT(*) - COUNT(DISTINCT ?s) AS ?repeats) { ?s ?p ?o } GROUP BY ?p"
        )
        return {predicate: int(repeats.value) + 1 for predicate, repeats in counts}

    @cached_property
    def classes(self) -> set[Term]:
        """Each class that something is stated to have."""
        return {row[0] for row in self.select("SELECT DISTINCT ?class { ?s a ?class }")}

    def subclasses(self, root: Term) -> list[Term]:
        """Those of `classes` whose instances are instances of this class."""
        if root not in self._subclasses:
            descendants = self.hierarchy.descendants(root)
            self._subclasses[root] = [one for one in descendants if one in self.classes]
        return self._subclasses[root]
