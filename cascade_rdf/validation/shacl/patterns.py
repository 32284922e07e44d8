"""SPARQL group patterns as an algebra of sets of rows.

`None` is a set known to be empty. It spreads through the operators, so a constraint on a class
or property that the data lacks comes to no query at all. The forms are those that Oxigraph runs
in linear time: `MINUS` where `NOT EXISTS` would do, and `LATERAL` to fix the order of a join.
"""

from collections.abc import Iterable

Rows = str | None


def values(variable: str, terms: Iterable[object]) -> Rows:
    listed = " ".join(map(str, terms))
    return f"{{ VALUES {variable} {{ {listed} }} }}" if listed else None


def union(options: Iterable[Rows]) -> Rows:
    present = [option for option in options if option]
    if len(present) > 1:
        return f"{{ {' UNION '.join(present)} }}"
    return present[0] if present else None


def then(rows: Rows, step: Rows) -> Rows:
    """Each row, extended by what the step finds from it."""
    return rows and step and f"{{ {rows} LATERAL {step} }}"


def join(left: Rows, right: Rows) -> Rows:
    return left and right and f"{{ {left} {right} }}"


def minus(rows: Rows, removed: Rows) -> Rows:
    return f"{{ {rows} MINUS {removed} }}" if rows and removed else rows


def unless(rows: Rows, condition: str) -> Rows:
    """The rows for which the condition is false, or an error."""
    return rows and f"{{ {rows} FILTER(!COALESCE({condition}, false)) }}"


def distinct(variable: str, rows: Rows) -> Rows:
    return rows and f"{{ SELECT DISTINCT {variable} {rows} }}"


def with_more_than(count: int, variable: str, counted: str, rows: Rows) -> Rows:
    """The values of a variable that go with more than `count` values of another."""
    having = f"GROUP BY {variable} HAVING(COUNT(DISTINCT {counted}) > {count})"
    return rows and f"{{ SELECT {variable} {rows} {having} }}"
