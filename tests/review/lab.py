"""A served store with people who hold tokens, and clips for them to work on."""

import copy
import itertools
import json
from contextlib import closing, contextmanager

from cascade_rdf.review.tokens import Tokens
from cascade_rdf.store.catalogue import Catalogue
from tests.service.server import serving
from tests.support import example_documents

DATA = "https://w3id.org/cascade-rdf/data/"
#: Kim has both roles.
PEOPLE = {
    "ada": ("Ada", "annotator"),
    "bo": ("Bo", "annotator"),
    "kim": ("Kim", "annotator"),
    "rex": ("Rex", "reviewer"),
    "sam": ("Sam", "reviewer"),
    "kim reviewing": (" kim", "reviewer"),
}
_EXAMPLES = example_documents()
_numbers = itertools.count(1)


def clip(example="van-at-stop-sign", clip_id=None):
    """An example clip under an id that nothing has used. The default meets both stages."""
    document = copy.deepcopy(_EXAMPLES[example])
    document["video"]["clip_id"] = clip_id or f"clip-{next(_numbers)}"
    return document


def id_of(document):
    return document["video"]["clip_id"]


def described(document, text):
    changed = copy.deepcopy(document)
    changed["annotation"]["brief_description"] = text
    return changed


def with_action(document, position, **changes):
    changed = copy.deepcopy(document)
    changed["annotation"]["ego_vehicle"]["actions"][position] |= changes
    return changed


def overrunning(document, end="0:50.0"):
    """Its last ego action ends long after the clip, which breaks `outside-clip`."""
    return with_action(document, -1, end_timestamp=end)


def rules_in(response):
    return {one["rule"] for file in response.json()["files"] for one in file["findings"]}


def expect(status, response):
    assert response.status_code == status, response.text
    return response


def add_tokens(directory):
    with closing(Catalogue(directory, create=True)) as catalogue:
        return {who: Tokens(catalogue).add(*person) for who, person in PEOPLE.items()}


class Lab:
    def __init__(self, server, directory, tokens):
        self.server, self.http, self.directory, self.tokens = server, server.http, directory, tokens

    def auth(self, who):
        return {"Authorization": f"Bearer {self.tokens[who]}"}

    def get(self, path, who="rex", **params):
        return self.http.get(path, params=params or None, headers=self.auth(who))

    def submit(self, document, who="ada", media_type="application/json", **params):
        content = json.dumps(document) if isinstance(document, dict) else document
        headers = self.auth(who) | {"Content-Type": media_type}
        return self.http.post("/submissions", content=content, params=params, headers=headers)

    def pending(self, document, who="ada", **params):
        """The id of a new submission."""
        return expect(201, self.submit(document, who, **params)).json()["id"]

    def review(self, submission, decision="pass", who="rex", **more):
        body = {"decision": decision, **more}
        return self.http.post(
            f"/submissions/{submission}/review", json=body, headers=self.auth(who)
        )

    def publish(self, document, who="ada", reviewer="rex", **params):
        return expect(200, self.review(self.pending(document, who, **params), who=reviewer)).json()

    def listed(self, **filters):
        return expect(200, self.get("/submissions", limit=1000, **filters)).json()["submissions"]

    def descriptions(self, document):
        """What SPARQL says that the clip's description is."""
        query = f"SELECT ?d {{ <{DATA}{id_of(document)}> cascade:briefDescription ?d }}"
        return [row["d"] for row in self.server.select(query)]


@contextmanager
def open_lab(directory, tokens, *flags, **options):
    with serving("--store", directory, *flags, **options) as server:
        yield Lab(server, directory, tokens)
