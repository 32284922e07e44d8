import math
from decimal import Decimal
from fractions import Fraction

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cascade_rdf.names import XSD

SEGMENTS = "?s :start ?start ; :duration ?d"


def test_the_engine_still_has_the_fault():
    """When this fails, the rewriting can go."""
    assert next(ox.Store().query("SELECT (0.0/20.1 AS ?x) {}"))[0] is None


@pytest.mark.parametrize(
    "condition",
    [
        "FILTER(?start / ?d < 0.5)",
        "FILTER(?start/?d*0.5<0.25)",
        "FILTER(?start/?d<1/2&&?d>1)",
        "FILTER(?d>1&&0<1+?start/?d&&0.5>?start/?d)",
        "FILTER (-?start / -?d < .5)",
        "FILTER(1 -?start/?d > 0.5)",
        "FILTER(!(?start / ?d >= 0.5))",
        "FILTER(((?start + 0) / (?d - 0)) * (1 / 3) < 0.5 / 3)",
        "FILTER(ABS (?start) / xsd:decimal(?d) < 0.5)",
        'FILTER(?start / "20.1"^^xsd:decimal < 0.5)',
        f"FILTER(?start / '20.1'^^<{XSD}decimal> < 0.5)",
        "FILTER(?start # a / b * (\n / # ' \n ?d < 0.5)",
        "FILTER(COALESCE(?start / ?d, 9) * 0.5 < 0.25)",
        "FILTER(FLOOR(?start / ?d * 2) IN (0 / 2.5, 7))",
        "FILTER IF(?start / ?d < 0.5, true, false)",
        "filterif(?start / ?d < 0.5, true, false)",
        "FILTER xsd:boolean(?start / ?d < 0.5)",
        "FILTERxsd:boolean(?start / ?d < 0.5)",
        "BIND(?start / ?d AS ?share) FILTER(?share < 0.5)",
        "FILTER EXISTS { ?s :start ?t FILTER(?t / 20.1 < 0.5) }",
        "FILTER(EXISTS { ?s (:next/:next*)/:start ?t } && ?start / ?d < 0.5)",
        "FILTER(IF(EXISTS { ?s :start _:any }, ?start, 99) / ?d < 0.5)",
        "{ SELECT ?s { ?s :start ?t } GROUP BY ?s HAVING(SUM(DISTINCT (?t) / 20.1) < 0.5) }",
        "{ SELECT ?s (MAX(?t)/20.1*COUNT(*) AS ?r) { ?s :start ?t } GROUP BY ?s } FILTER(?r<.5)",
        "{ SELECT ?s { ?s :start ?t } ORDER BY DESC(1 - ?t / 20.1 * 0.5) LIMIT 2 }",
    ],
)
def test_a_ratio_keeps_its_rows(ask, condition):
    rows = ask(f"SELECT ?s {{ {SEGMENTS} {condition} }} ORDER BY ?s").rows
    assert rows == [("urn:x:a",), ("urn:x:b",)]


@pytest.mark.parametrize(
    "path", [":next/:next", "(:next/:next)", "(:next*/:next)/(:next)+", "<urn:x:next>/(:next/:no*)"]
)
def test_paths_are_unaffected(ask, path):
    query = f"SELECT ?o {{ BIND(0.0/2.5 AS ?z) FILTER(?z = 0) :a {path} ?o FILTER(true) }}"
    assert ask(query).rows == [("urn:x:c",)]


def test_text_and_iris_are_unaffected(ask):
    query = """SELECT (CONCAT("1/2", '''(3*'4)''', STR(<urn:a/b*c>), STR(0/2.5)) AS ?x) {}"""
    assert ask(query).rows == [("1/2(3*'4)urn:a/b*c0",)]


@pytest.mark.parametrize(
    ("expression", "value", "datatype"),
    [
        ("6 * 7", 42, "integer"),
        ("(2 * 3) * 7", 42, "integer"),
        ("(2 * 3) / 4", 1.5, "decimal"),
        ("0.0 / 2.5 * 1e0", 0, "double"),
        ("(0.0 / 2.5 + 1) * xsd:float(2)", 2, "float"),
        ("(0 / 2.5 - 1) / 0e0", -math.inf, "double"),
        ("1000 / (1 / 8) * (1 / 3) * 3", 7999.999999999999992, "decimal"),
        ("9223372036854775807 * 2", 2.0**64, "double"),
    ],
)
def test_types_are_promoted(ask, expression, value, datatype):
    result = ask(f"SELECT ({expression} AS ?x) {{}}")
    assert result.rows == [(value,)]
    assert result.terms()[0][0].datatype.value == XSD + datatype


@pytest.mark.parametrize(
    "expression", ["1.5 / 0", "0.0 / 0.0", '"2" * 2', "?none * 2", ":a * 2", "'1.5'^^xsd:integer*2"]
)
def test_real_errors_stay_unbound(ask, expression):
    assert ask(f"SELECT ({expression} AS ?x) {{}}").rows == [(None,)]


def _combine(parts):
    (left_text, left), operator, (right_text, right) = parts
    text = f"({left_text} {operator} {right_text})"
    if left is None or right is None or (operator == "/" and not right):
        return text, None
    exact = {"+": left + right, "-": left - right, "*": left * right, "/": right and left / right}
    return text, Fraction(math.trunc(exact[operator] * 10**18), 10**18)


NUMBERS = st.decimals(-30, 30, places=1).map(lambda number: (str(number), Fraction(number)))
EXPRESSIONS = st.recursive(
    NUMBERS,
    lambda inner: st.tuples(inner, st.sampled_from("*/*/+-"), inner).map(_combine),
    max_leaves=6,
)


@settings(max_examples=300)
@given(EXPRESSIONS)
def test_decimals_are_exact_to_eighteen_places(ask, expression):
    text, expected = expression
    [(term,)] = ask(f"SELECT ({text} AS ?x) {{}}").terms()
    assert (term and Fraction(Decimal(term.value))) == expected
