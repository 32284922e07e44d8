import pytest

from cascade_rdf.querying.engine import Engine
from cascade_rdf.querying.pool import Pool
from tests.querying.support import publish

DATA = """
PREFIX : <urn:x:>
<https://w3id.org/cascade-rdf/ontology> {
    cascade:Pedestrian a owl:Class .
    cascade:becauseOf a owl:ObjectProperty .
    cascade:startSeconds a owl:DatatypeProperty .
}
:one { :a :start 0.0 ; :duration 20.1 ; :next :b ; cascade:addedByARule true . }
:two { :b :start 5.3 ; :duration 20.1 ; :next :c . :c :start 15.5 ; :duration 20.1 . }
"""


@pytest.fixture(scope="session")
def small_store(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("small"), DATA)


@pytest.fixture(scope="session")
def pool():
    pool = Pool()
    yield pool
    pool.close()


@pytest.fixture(scope="session")
def ask(small_store, pool):
    """Runs a query, with `:` declared, on the small store."""

    def ask(query, peers=()):
        return Engine(small_store, peers=peers, pool=pool).query(f"PREFIX : <urn:x:> {query}")

    return ask
