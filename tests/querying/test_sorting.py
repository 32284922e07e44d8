import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def ordered(ask, terms, clause="ORDER BY ?x"):
    result = ask(f"SELECT ?x {{ VALUES ?x {{ {' '.join(map(str, terms))} }} }} {clause}")
    return [value for (value,) in result.rows]


@settings(max_examples=60)
@given(st.lists(st.text("\0\1 aAbé😀", max_size=20), min_size=2), st.booleans())
def test_text_sorts_by_code_point(ask, texts, descending):
    clause = "ORDER BY DESC(?x)" if descending else "order by?x"
    assert ordered(ask, map(ox.Literal, texts), clause) == sorted(texts, reverse=descending)


def test_numbers_and_dates_sort_by_value(ask):
    assert ordered(ask, [10, 9.5, "2e0", -1]) == [-1, 2, 9.5, 10]
    dates = [f'"2020-01-01T{time}"^^xsd:dateTime' for time in ("09:00:00Z", "10:00:00+02:00")]
    assert [moment.hour for moment in ordered(ask, dates)] == [10, 9]


@pytest.mark.parametrize(("clause", "step"), [("?x", 1), ("ASC(?x)", 1), ("DESC(?x)", -1)])
@pytest.mark.parametrize(
    ("literal", "value"), [('""', ""), ('"a"@en', "a"), (-1, -1), ("false", False)]
)
def test_unbound_comes_before_blank_before_iris_before_literals(ask, literal, value, clause, step):
    rows = ask(f"""SELECT ?x {{
        {{ VALUES ?x {{ {literal} <urn:z> UNDEF <http://[::1]/b> }} }}
        UNION {{ BIND(BNODE("b") AS ?x) }}
    }} ORDER BY {clause}""").rows
    assert rows[::step] == [(None,), ("_:b",), ("http://[::1]/b",), ("urn:z",), (value,)]


def test_later_conditions_break_ties_and_only_ties(ask):
    rows = ask("""SELECT ?n { VALUES (?x ?n) { ("a"@en 1) ("a"@de 2) ("a"@en 3) ("a"@de 4) } }
        ORDER BY ?x DESC(?n)""").rows
    assert rows == [(4,), (2,), (3,), (1,)]


def test_groups_subqueries_and_distinct_sort_as_written(ask):
    assert ask("SELECT DISTINCT * { ?s :duration [] } ORDER BY DESC(?s) LIMIT 2").rows == [
        ("urn:x:c",),
        ("urn:x:b",),
    ]
    assert ask("""SELECT ?s (COUNT(*) AS ?n) {
        { SELECT ?s { ?s :start [] } ORDER BY DESC(?s) LIMIT 2 } ?s ?p ?o
    } GROUP BY ?s ORDER BY ASC(?n) ?s""").rows == [("urn:x:c", 2), ("urn:x:b", 3)]
