"""Small clips written in a line or two, and ways to disguise any clip."""

import copy
import json
import random

from cascade_rdf import read
from cascade_rdf.scoring import score
from cascade_rdf.scoring.elements import KINDS
from cascade_rdf.scoring.tally import Criteria, ScoredClip

STOP, DRIVE, SLOW, WALK = "oxd:Stop", "fst:DrivingInLane", "oxd:Decelerate", "oxd:Walk"
FOLLOW = "oxd:FollowRoadUser"
CAR, TRUCK, ADULT = "oxd:Car", "oxd:Truck", "Pedestrian (Adult)"
REFERENCES = {"because_of", "action_target", "influencers", "link_to", "influenced_agent_ids"}


def timed(start, end, prefix=""):
    return {f"{prefix}start_timestamp": str(start), f"{prefix}end_timestamp": str(end)}


def action(name, kind, start, end, *causes, target=()):
    said = {"id": name, "type": kind, "because_of": list(causes), "action_target": list(target)}
    return said | timed(start, end)


def influence(start, end, *sources):
    return {"influencers": list(sources), **timed(start, end)}


def entity(name, kind, start=0, end=20, x=None, **more):
    keypoints = [] if x is None else [{"timestamp": "0:1.0", "x": x, "y": 0.5}]
    visible = timed(start, end, "visibility_")
    return {"id": name, "type": kind, **visible, "keypoints": keypoints, **more}


def sign(name, **more):
    return entity(name, "fst:StopSign", **more)


def agent(name, kind, *actions, **more):
    renamed = [{"action_type" if k == "type" else k: v for k, v in one.items()} for one in actions]
    return entity(name, kind, actions=renamed, **more)


def clip(*actions, clip_id="c", influences=(), agents=(), objects=(), **more):
    ego = {"actions": list(actions), "influenced_by": list(influences)}
    annotation = {"ego_vehicle": ego, "agents": list(agents), "traffic_objects": list(objects)}
    video = {"clip_id": clip_id, "fps": 10, "duration_s": 20}
    return {"video": video, "annotation": annotation | more}


def scored(truth, prediction, **choices):
    return score(truth, prediction, jobs=1, **choices)


def counts(figures):
    return figures.truth, figures.predicted, figures.correct


def classes(scores):
    return sorted((miss.kind, miss.miss) for miss in scores.misses)


def judged(truth, prediction):
    """One clip under the full profile, without the shapes or the bootstrap."""
    return ScoredClip(read(truth), read(prediction), Criteria("full", KINDS, 0.5))


def objects_in(value):
    if isinstance(value, dict):
        yield value
    for within in value.values() if isinstance(value, dict) else value:
        if isinstance(within, dict | list):
            yield from objects_in(within)


def disguised(document, seed):
    """The same content with new ids, and every list in a new order."""
    chance, document = random.Random(seed), json.loads(json.dumps(document))
    records = list(objects_in(document["annotation"]))
    ids = [record["id"] for record in records if record.get("id")]
    names = dict(zip(ids, (f"n{n}" for n in chance.sample(range(10**6), len(ids))), strict=True))
    for record in records:
        for key, value in record.items():
            if key in ("id", "env_id"):
                record[key] = names.get(value, value)
            elif isinstance(value, list):
                value[:] = [names.get(one, one) for one in value] if key in REFERENCES else value
                chance.shuffle(value)
    return document


def damaged(document, seed):
    """A copy with records dropped, doubled, moved in time and linked elsewhere."""
    chance, document = random.Random(seed), copy.deepcopy(document)
    records = list(objects_in(document["annotation"]))
    ids = [record["id"] for record in records if record.get("id")] or ["Unknown"]
    for record in records:
        for key, value in record.items():
            if chance.random() > 0.15:
                continue
            if key.endswith("_timestamp"):
                record[key] = str(chance.randrange(21))
            elif key == "action_type":
                record[key] = chance.choice([STOP, DRIVE, SLOW])
            elif key in REFERENCES:
                record[key] = [chance.choice([*ids, "Unknown"])]
            elif isinstance(value, list) and value and isinstance(value[0], dict):
                twin = copy.deepcopy(value[0])
                for within in objects_in(twin):
                    within.pop("id", None)
                value[:] = chance.choice([value[1:], [*value, twin]])
    return document
