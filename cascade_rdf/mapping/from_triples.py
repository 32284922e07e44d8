"""One clip's triples as an annotation: the inverse of `to_triples`."""

import json
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal

import pyoxigraph as ox

from cascade_rdf.annotation.forms import CLIP, TYPE, Field, Form
from cascade_rdf.annotation.model import PLACEHOLDERS, Annotation, BadValue, Record, Value, Word
from cascade_rdf.annotation.spellings import NUMBER, REFERENCE, Unreadable
from cascade_rdf.mapping.to_triples import OWNER_LINKS
from cascade_rdf.names import CASCADE, RDF, TIME, XSD
from cascade_rdf.vocabulary import vocabulary

Term = ox.NamedNode | ox.Literal
_SCAFFOLDING = {"inClip", "ofEntity", "hasTrack", "relativeTo", "badValue", *OWNER_LINKS.values()}


def from_ntriples(triples: str, clip: str) -> Annotation:
    """Read the asserted graph of the clip whose IRI is `clip`. Records keep their IRIs."""
    return _Graph(triples, clip).annotation()


class _Graph:
    def __init__(self, triples: str, clip: str) -> None:
        self.clip = clip
        self.said: dict[str, dict[str, list[Term]]] = defaultdict(lambda: defaultdict(list))
        for subject, predicate, value, _ in ox.parse(triples, ox.RdfFormat.N_TRIPLES):
            name = TYPE if predicate.value == f"{RDF}type" else predicate.value
            self.said[subject.value][name.removeprefix(CASCADE)].append(value)
        self.types = {node: self._types(node) for node in self.said}
        self.placed: dict[str, tuple[Record, Form]] = {}
        self.unknown: set[str] = set()

    def annotation(self) -> Annotation:
        within = defaultdict(list)
        for node in sorted(self.said.keys() - {self.clip}):
            is_condition = self._is_a(node, "Condition")
            links = ("ofEntity", *OWNER_LINKS.values())
            owners = [owner.value for link in links for owner in self.said[node].get(link, [])]
            within[owners[0] if owners and not is_condition else self.clip].append(node)
        root = Record("Clip")
        self._place(self.clip, root, CLIP, within)
        for node, (record, form) in self.placed.items():
            self._fill(node, record, form)
        unplaced = [
            node
            for node, said in self.said.items()
            if node not in self.placed
            and not any(self._is_a(node, name) for name in ("Track", "Placeholder", "BadValue"))
            and not _is_owl_time(said)
        ]
        return Annotation(root, self.unknown, sorted(unplaced))

    def _types(self, node: str) -> list[str]:
        """Its most specific classes in the ontology."""
        terms = vocabulary().terms
        named = {_name(term) for term in self.said[node].get(TYPE, [])} & terms.keys()
        above = {ancestor for name in named for ancestor in vocabulary().ancestors(name)[1:]}
        return sorted(named - above)

    def _is_a(self, node: str, name: str) -> bool:
        return any(vocabulary().is_a(own, name) for own in self.types.get(node, []))

    def _place(self, node: str, record: Record, form: Form, within: dict[str, list[str]]) -> None:
        self.placed[node] = record, form
        for category, nested in form.nested.items():
            members = [member for member in within[node] if self._is_a(member, category)]
            for member in members[:1] if nested.single else members:
                if member not in self.placed:
                    child = Record(category, record, key=self._key(member))
                    record.children.append(child)
                    self._place(member, child, nested.form, within)

    def _key(self, node: str) -> str:
        return node.removeprefix(f"{self.clip}/")

    def _fill(self, node: str, record: Record, form: Form) -> None:
        fields = {part.property: part for part in form.flat if isinstance(part, Field)}
        for name, terms in self.said[node].items():
            field = fields.get(name)
            if name == TYPE:
                record.types = self._stated_types(node, record.category)
            elif field and field.spelling is REFERENCE:
                record.links[name] = [self._target(record, term) for term in terms]
            elif field or name == "repeatRank":
                sort = field.spelling.sort if field else int
                record.values[name] = sorted((_value(term, sort) for term in terms), key=_rank)
            elif name not in _SCAFFOLDING and not name.startswith(TIME):
                self.unknown.add(name if ":" in name else f"cascade:{name}")
        record.bad_values = [self._bad_value(bad) for bad in self.said[node].get("badValue", [])]
        has_type = record.types or any(bad.in_place_of == TYPE for bad in record.bad_values)
        if not has_type and TYPE in fields and fields[TYPE].default:
            record.types = [record.category]  # a traffic light's one type is its category
        if record.category == "Condition" and (owners := self.said[node].get("ofEntity")):
            record.links.setdefault("inEnvironment", [self._target(record, owners[0])])

    def _stated_types(self, node: str, category: str) -> list[str]:
        """The types that say more than the category does."""
        terms = vocabulary().terms
        named = (_name(term) for term in self.said[node][TYPE])
        self.unknown.update(n for n in named if n not in terms and not n.startswith(TIME))
        return [name for name in self.types[node] if name != category]

    def _target(self, source: Record, term: Term) -> Record:
        if isinstance(term, ox.NamedNode) and term.value in self.placed:
            return self.placed[term.value][0]
        kinds = PLACEHOLDERS.intersection(self.types.get(term.value, []))
        target = Record(min(kinds, default="DanglingReference"), source, key=self._key(term.value))
        for name in ("writtenAs", "otherDescription"):
            if text := self._text(term, name):
                target.values[name] = [text]
        return target

    def _text(self, node: Term, name: str) -> str:
        terms = self.said[node.value].get(name, []) if node.value in self.said else []
        return terms[0].value if terms else ""

    def _bad_value(self, node: Term) -> BadValue:
        text, is_json = self._text(node, "writtenAs"), False
        with suppress(ValueError, RecursionError):
            is_json = self._text(node, "isJson") == "true" and json.loads(text) is not None
        meant = self._text(node, "inPlaceOf").removeprefix(CASCADE).removeprefix(RDF)
        fault = next(iter(self.types.get(node.value, [])), "MistypedValue")
        return BadValue(self._text(node, "jsonKey"), text, is_json, fault, meant)


def _name(term: Term) -> str:
    return term.value.removeprefix(CASCADE)


def _is_owl_time(said: dict[str, list[Term]]) -> bool:
    """Whether a node is an instant, a position or a time line."""
    types = [term.value for term in said.get(TYPE, [])]
    return all(name.startswith(TIME) for name in [*types, *(said.keys() - {TYPE})])


def _value(term: Term, sort: type) -> Value:
    """A term as a value of the sort that its field takes or, failing that, as text."""
    if isinstance(term, ox.NamedNode):
        return Word(_name(term)) if _name(term) in vocabulary().terms else term.value
    datatype = term.datatype.value.removeprefix(XSD)
    if datatype == "boolean":
        return {"true": True, "1": True, "false": False, "0": False}.get(term.value, term.value)
    if datatype in ("decimal", "integer", "double", "float") and sort in (int, Decimal):
        with suppress(Unreadable, ArithmeticError, ValueError):
            exact = datatype in ("decimal", "integer") and "e" not in term.value.lower()
            [number] = NUMBER.read(f"{Decimal(term.value):f}" if exact else float(term.value))
            return int(number) if sort is int and number == int(number) else number
    return term.value


def _rank(value: Value) -> tuple[int, str]:
    return len(str(value)), str(value)
