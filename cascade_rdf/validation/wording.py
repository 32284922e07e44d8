"""Puts a validation result into words, and finds its place in the submitted JSON."""

import re
from collections.abc import Iterator
from functools import cache

from pyoxigraph import Literal, NamedNode, Store

from cascade_rdf.annotation.documents import parse_json
from cascade_rdf.annotation.forms import CLIP, Field, Form
from cascade_rdf.annotation.identity import EGO, UNKNOWN
from cascade_rdf.annotation.model import PLACEHOLDERS, Record
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import CASCADE, XSD, local_name
from cascade_rdf.validation.shacl import Result, Term
from cascade_rdf.validation.shacl.graph import TYPE
from cascade_rdf.validation.spelling import suggestion
from cascade_rdf.vocabulary import vocabulary

_VARIABLE = re.compile(r"\{[?$](\w+)\}")
_NAME_AND_TYPE = re.compile(r"(\{[?$](\w+)\}) \(\{\?\2Type\}\)")
_LONGEST_VALUE = 80


class Wording:
    """Speaks of one clip, whose triples are in `graph`."""

    def __init__(self, clip: Clip, graph: Store) -> None:
        self.clip, self.graph = clip, graph

    def sentence(self, rule: str, template: str, result: Result) -> str:
        """Fill in a template.

        Besides a query's variables it may hold `{$this}`, `{?value}`, `{?path}` and any property
        of the focus node, such as `{?ofEntity}`. `Type` after one of them gives its class.
        """
        template = _NAME_AND_TYPE.sub(lambda match: self._without_echo(match, result), template)
        filled = _VARIABLE.sub(lambda match: self._fill(match[1], result) or match[0], template)
        return re.sub("^the ", "The ", filled) + self._suggestion(rule, result)

    def name(self, term: Term) -> str:
        """What a person would call a node or a value."""
        if isinstance(term, Literal):
            cut = term.value[:_LONGEST_VALUE]
            return (cut if cut == term.value else cut + "...") or '""'
        if record := self.clip.by_iri.get(term.value):
            return self._record_name(record)
        if known := _term_label(term):
            return known
        return term.value.removeprefix(self.clip.iri + "/").replace(CASCADE, "cascade:")

    def pointer(self, result: Result) -> str | None:
        """The JSON pointer of the record that a result is about."""
        if self.clip.document.syntax != "json":
            return None
        key = result.focus.value
        while key not in self.clip.by_iri and key.startswith(self.clip.iri):
            key = key.rpartition("/")[0]  # from a track, say, up to its entity
        record = self.clip.by_iri.get(key, self.clip.annotation.clip)
        if record.category in PLACEHOLDERS and record.parent:
            record = record.parent
        if record.category == "Clip":
            group = result.bindings["key"].value if "key" in result.bindings else "annotation/"
            return self._present("/" + group.rpartition("/")[0])
        return self._present(record.pointer or "") if record.category == EGO else record.pointer

    def _present(self, pointer: str) -> str:
        """As much of a pointer through objects as the document has."""
        data, found = parse_json(self.clip.document.content), ""
        for key in pointer.split("/")[1:]:
            if not isinstance(data := data.get(key), dict):
                break
            found += f"/{key}"
        return found

    def _without_echo(self, match: re.Match[str], result: Result) -> str:
        """Leave out a class that the name already gives, as in "the ego (ego)"."""
        name, kind = (self._fill(match[2] + suffix, result) for suffix in ("", "Type"))
        return match[1] if f"{name} ".startswith(f"the {kind} ") else match[0]

    def _fill(self, variable: str, result: Result) -> str | None:
        if variable == "path":
            return self._path(result)
        if (term := self._lookup(variable, result)) is not None:
            quoted = variable == "value" and _is_text(term) and term.value and not result.bindings
            return f'"{self.name(term)}"' if quoted else self.name(term)
        if variable.endswith("Type") and (term := self._lookup(variable[:-4], result)) is not None:
            return self._type(term)
        return "none" if variable.removesuffix("Type") in vocabulary().terms else None

    def _lookup(self, variable: str, result: Result) -> Term | None:
        given = {"this": result.focus, "value": result.value, **result.bindings}
        if variable in given:
            return given[variable]
        return min(self._values(result.focus, NamedNode(CASCADE + variable)), key=str, default=None)

    def _values(self, node: Term, predicate: NamedNode) -> list[Term]:
        if isinstance(node, Literal):
            return []
        return [quad.object for quad in self.graph.quads_for_pattern(node, predicate, None)]  # type: ignore[misc]

    def _type(self, node: Term) -> str:
        if isinstance(node, Literal) or not node.value.startswith(self.clip.iri):
            return "not a record"
        terms = vocabulary().terms
        names = [one.value.removeprefix(CASCADE) for one in self._values(node, TYPE)]
        known = sorted(name for name in names if name in terms)
        best = max(known, key=lambda name: len(vocabulary().ancestors(name)), default=None)
        return terms[best].label if best else "not in the clip"

    def _path(self, result: Result) -> str | None:
        """The property at fault, as the document spells it."""
        path = result.path
        if not isinstance(path, NamedNode) and result.value is not None:
            links = self.graph.quads_for_pattern(result.focus, None, result.value)  # type: ignore[arg-type]
            path = min((link.predicate for link in links), key=str, default=None)
        if not isinstance(path, NamedNode):
            return None
        field = self._field(result.focus, local_name(path.value))
        if field and self.clip.document.syntax == "json":
            return field.key
        return path.value.replace(CASCADE, "cascade:")

    def _field(self, node: Term, name: str) -> Field | None:
        record = self.clip.by_iri.get(node.value)
        return _fields().get((record.category, name)) if record else None

    def _record_name(self, record: Record) -> str:
        if record.category in ("Clip", EGO):
            return f"the {record.category.lower()}"
        if record.category == UNKNOWN:
            return UNKNOWN
        if name := record.id or record.get("writtenAs", str):
            return self.name(Literal(name))
        if record.category == "DanglingReference":  # in RDF, an IRI of which nothing is said
            return record.key
        owner = record.owner or record.parent
        of = f" of {self._record_name(owner)}" if owner and owner.parent else ""
        seconds = record.values.get("atSeconds") or record.values.get("startSeconds")
        at = f" at {seconds[0]:f} s" if seconds and not isinstance(seconds[0], str) else ""
        return f"the {vocabulary().label(record.category)}{of}{at}"

    def _suggestion(self, rule: str, result: Result) -> str:
        if result.value is None:
            return ""
        if rule == "unknown-value":
            meant = self._values(result.value, NamedNode(CASCADE + "inPlaceOf"))
            field = self._field(result.focus, local_name(meant[0].value)) if meant else None
            if field and field.spelling.root:
                return suggestion(result.bindings["written"].value, _words(field.spelling.root))
        elif rule == "wrong-vocabulary" and result.path:
            field = self._field(result.focus, local_name(result.path.value))
            if field and field.spelling.root:
                names = vocabulary().wire_strings(field.spelling.root).items()
                choices = {text: f"cascade:{pair[1]}" for pair in names for text in pair}
                return suggestion(result.value.value, choices)
        elif rule == "dangling-reference":
            # Another number makes another record, not another spelling.
            written = self.name(result.value)
            ids = [UNKNOWN, EGO, *filter(None, (one.id for one in self.clip.annotation.records))]
            alike = {one: one for one in ids if _digits(one) == _digits(written)}
            return suggestion(written, alike, cutoff=0.85)
        return ""


def _digits(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _is_text(term: Term) -> bool:
    return isinstance(term, Literal) and term.datatype.value == XSD + "string"


def _term_label(term: Term) -> str | None:
    known = vocabulary().terms.get(term.value.removeprefix(CASCADE))
    return known.label if known else None


@cache
def _words(root: str) -> dict[str, str]:
    """The current wire strings under a class, each under itself and under its label."""
    terms = vocabulary().terms
    current = {w: n for w, n in vocabulary().wire_strings(root).items() if not terms[n].deprecated}
    return {wire: wire for wire in current} | {terms[n].label: w for w, n in current.items()}


@cache
def _fields() -> dict[tuple[str, str], Field]:
    """The JSON field for each category of record and property."""

    def within(form: Form) -> Iterator[tuple[tuple[str, str], Field]]:
        for part in form.flat:
            if not isinstance(part, Field):
                yield from within(part.form)
            elif not part.legacy or part.property != "addressee":
                yield (form.category, part.property), part

    return dict(within(CLIP))
