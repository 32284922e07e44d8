"""Clips that are hard on a page: hostile text, mistakes, and a crowd."""

from tests.support import example_documents

MARKUP = (
    "</title></textarea><img src=x onerror=\"alert(1)\"><script>alert(2)</script> & 'q' \\u0041"
)
HOSTILE_IDS = ("..", '../a/b "c" <b>&#?%41 é', "é" * 150)


def renamed(clip_id, source="van-at-stop-sign"):
    document = example_documents()[source]
    document["video"]["clip_id"] = clip_id
    return document


def hostile(clip_id):
    document = renamed(clip_id)
    annotation = document["annotation"]
    annotation["brief_description"] = f"=1+1 {MARKUP} ÄRGER"
    annotation["agents"][0]["name"] = MARKUP
    annotation["ego_vehicle"]["actions"][1]["because_of"].append(f"other:{MARKUP}")
    return document


def faulty():
    """The ego's first stop has a cause that does not exist."""
    document = renamed("faulty")
    document["annotation"]["ego_vehicle"]["actions"][2]["because_of"] = ["Nobody7"]
    return document


def crowded():
    """Twenty agents with long names, each stopping because of one that is far from it."""
    document = renamed("crowded", "quiet-country-road")

    def agent(n):
        span = {"start_timestamp": f"0:{n * 0.7:.1f}", "end_timestamp": f"0:{n * 0.7 + 4:.1f}"}
        causes = [f"AgentAction{(n * 7) % 20 + 1}"] if n > 1 else ["Unknown"]
        return {
            "id": f"Agent{n}",
            "name": f"a long articulated lorry with a blue tarpaulin, number {n}",
            "amount": "Single",
            "type": "oxd:Truck",
            **{f"visibility_{key}": value for key, value in span.items()},
            "actions": [
                {"id": f"AgentAction{n}", "action_type": "oxd:Stop", "because_of": causes, **span}
            ],
        }

    document["annotation"]["agents"] = [agent(n) for n in range(1, 21)]
    return document


def all_documents():
    """By clip id: the examples and the above."""
    more = [*map(hostile, HOSTILE_IDS), faulty(), crowded()]
    return example_documents() | {document["video"]["clip_id"]: document for document in more}
