import re
from collections import Counter
from decimal import Decimal

import pytest
from rdflib.plugins.sparql import prepareQuery

from cascade_rdf.analysis.questions import questions
from cascade_rdf.names import CASCADE, DEFAULT_BASE
from cascade_rdf.store.store import Store
from cascade_rdf.synthesis import generate
from cascade_rdf.vocabulary import vocabulary
from tests.examples.answers import expected
from tests.examples.plain_clip import PlainClip
from tests.support import example_documents

each_question = pytest.mark.parametrize("question", questions(), ids=lambda asked: asked.name)


def comparable(cell):
    """A cell of either answer: numbers by value, records as clip/id, terms as the JSON has them."""
    if isinstance(cell, int | float | Decimal):
        return round(float(cell), 6)
    if cell is None or "#" not in str(cell):
        return cell and str(cell).removeprefix(DEFAULT_BASE)
    name = cell.partition("#")[2]
    return (cell.startswith(CASCADE) and vocabulary().terms[name].wire_string) or name


def tally(rows):
    return Counter(tuple(map(comparable, row)) for row in rows)


@pytest.fixture(scope="module")
def synthetic(tmp_path_factory):
    documents = [*generate(60, seed=1), *generate(60, seed=2, stage=2)]
    with Store(tmp_path_factory.mktemp("synthetic") / "store", create=True) as store:
        store.load(*documents, jobs=1)
        yield store, [PlainClip(document) for document in documents]


@each_question
def test_the_answer_on_the_example_clips(question, example_store):
    answer = expected(question.name, [PlainClip(clip) for clip in example_documents().values()])
    assert answer
    assert tally(example_store.query(question.text).rows) == tally(answer)


@each_question
def test_the_answer_on_a_synthetic_corpus(question, synthetic):
    store, clips = synthetic
    assert tally(store.query(question.text).rows) == tally(expected(question.name, clips))


@each_question
def test_a_question_is_titled_standard_sparql(question):
    assert question.title.endswith("?")
    assert question.explanation.endswith(".")
    query = re.sub(r"(?m)^#.*", "", question.text)
    assert prepareQuery(query).algebra.name == "SelectQuery"
    assert set(re.findall(r"(\w+):\w", query)) == set(re.findall(r"PREFIX (\w+):", query))


@each_question
def test_no_question_multiplies_or_divides_decimals(question):
    """Oxigraph silently drops some products and quotients of decimals."""
    assert not re.search(r"[\w)] ?[*/] ?[?(\d]", re.sub(r"<\S+>|#.*", "", question.text))


def test_there_are_forty_distinct_questions():
    assert len({q.name for q in questions()}) == len({q.title for q in questions()}) == 40
