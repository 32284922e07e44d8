"""A small clip that meets the full profile, and ways to spoil it."""

import copy
import json

from cascade_rdf.annotation.documents import Document
from cascade_rdf.annotation.sources import Upload
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import CASCADE, PREFIXES, clip_iri

CLIP = clip_iri("scene")
ABSENT = object()


def span(start, end, prefix=""):
    return {f"{prefix}start_timestamp": f"0:{start}", f"{prefix}end_timestamp": f"0:{end}"}


def seen(start, end):
    return span(start, end, "visibility_")


def keypoints(at):
    return {"keypoints": [{"timestamp": f"0:{at}", "x": 0.5, "y": 0.5}]}


def on_road(name, start, end, lanes="1"):
    return [{"id": name, "env_id": "Environment1", "lane_number": lanes, **span(start, end)}]


def agent(number, kind, start, end, action, **more):
    pose = {"position_rel_to_ego": "In front", "direction_rel_to_ego": "Same"}
    return {
        "id": f"Agent{number}",
        "type": kind,
        **seen(start, end),
        "actions": [{"id": f"AgentAction{number}", **action, **span(start, end)}],
        "containment": on_road(f"AgentContainment{number}", start, end),
        "ego_relative_pose": [pose | span(start, end)],
        **keypoints(start + 1),
        **more,
    }


_LAMP = {"type": "Fixed", "shape": "Round"}
_SIGNAL = {"source": "Hand gesture", "intent": "Stop", "link_to": ["Ego"]}
SCENE = {
    "video": {"clip_id": "scene", "fps": 30.0, "duration_s": 20.0},
    "annotation": {
        "eventful": True,
        "eventful_reason": "ego_adapts",
        "brief_description": "The ego stops for an officer.",
        "environments": [
            {
                "id": "Environment1",
                "type": "oxd:Road",
                "num_lanes": 2,
                **span(0, 20),
                **keypoints(1),
            }
        ],
        "conditions": [
            {"id": "Condition1", "env_id": "Environment1", "type": "Overgrown", **span(0, 20)}
        ],
        "traffic_objects": [
            {
                "id": "Object1",
                "type": "fst:StopSign",
                **seen(2, 12),
                "state_sequence": [{"motion_state": "Static", **span(2, 12)}],
                "containment": on_road("ObjectContainment1", 2, 12),
                **keypoints(3),
            }
        ],
        "traffic_lights": [
            {
                "id": "TrafficLight1",
                **seen(0, 10),
                "containment": on_road("LightContainment1", 0, 10),
                "signal_heads": [
                    {
                        "id": "SignalHead1",
                        **span(0, 10),
                        "state_sequence": [
                            {"id": "LightState1", "color": "Green", **_LAMP, **span(0, 4)},
                            {"id": "LightState2", "color": "Red", **_LAMP, **span(4, 10)},
                        ],
                        "env_controlled": on_road("LightContainment2", 0, 10, "1, 2"),
                        **keypoints(1),
                    }
                ],
            }
        ],
        "ego_vehicle": {
            "driving_judgment": "good",
            "actions": [
                {"id": "EgoAction1", "type": "fst:DrivingInLane", **span(0, 6.2)},
                {
                    "id": "EgoAction2",
                    "type": "oxd:Stop",
                    "because_of": ["AgentProperty1"],
                    **span(6.2, 14),
                },
                {"id": "EgoAction3", "type": "fst:Creep", **span(14, 20)},
            ],
            "properties": [{"id": "EgoProperty1", "property_type": "Slow", **span(0, 6)}],
            "influenced_by": [{"id": "EgoInfluence1", "influencers": ["Object1"], **span(2, 12)}],
            "containment": on_road("EgoContainment1", 0, 20),
        },
        "agents": [
            agent(1, "oxd:Car", 1, 9, {"action_type": "fst:DrivingInLane"}),
            agent(
                2,
                "Pedestrian (Officer)",
                5,
                15,
                {"action_type": "oxd:Stand"},
                properties=[
                    {
                        "id": "AgentProperty1",
                        "property_type": "Signal",
                        "signaling_details": _SIGNAL,
                        **span(5, 12),
                    }
                ],
            ),
        ],
    },
}

TOP = "/annotation"
ROAD = f"{TOP}/environments/0"
CONDITION = f"{TOP}/conditions/0"
SIGN = f"{TOP}/traffic_objects/0"
LIGHT = f"{TOP}/traffic_lights/0"
HEAD = f"{LIGHT}/signal_heads/0"
GREEN, RED = (f"{HEAD}/state_sequence/{position}" for position in range(2))
EGO = f"{TOP}/ego_vehicle"
DRIVE, STOP, CREEP = (f"{EGO}/actions/{position}" for position in range(3))
INFLUENCE = f"{EGO}/influenced_by/0"
CAR, OFFICER = (f"{TOP}/agents/{position}" for position in range(2))
CAR_DRIVES, OFFICER_STANDS = f"{CAR}/actions/0", f"{OFFICER}/actions/0"
SIGNAL = f"{OFFICER}/properties/0"
DETAILS = f"{SIGNAL}/signaling_details"


def at(document, pointer):
    for step in pointer.split("/")[1:]:
        document = document[int(step) if isinstance(document, list) else step]
    return document


def edited(edits=None, clip_id="scene"):
    """The scene, with some keys of the object at each pointer set or, by ABSENT, removed."""
    document = copy.deepcopy(SCENE)
    document["video"]["clip_id"] = clip_id
    for pointer, changes in (edits or {}).items():
        record = at(document, pointer)
        for key, value in changes.items():
            if value is ABSENT:
                record.pop(key, None)
            else:
                record[key] = copy.deepcopy(value)
    return document


def document_of(data):
    return Document(data["video"]["clip_id"], "test", "json", json.dumps(data).encode())


def as_turtle(add="", drop=()):
    """The scene as RDF, less each (key, property) in `drop`. In `add`, <Ego> is a record."""
    lines = Clip.read(document_of(SCENE)).triples.splitlines()
    for key, name in drop:
        iri = PREFIXES["rdf"] + "type" if name == "a" else CASCADE + name
        start = f"<{CLIP}/{key}".rstrip("/") + f"> <{iri}>"
        assert any(line.startswith(start) for line in lines), start
        lines = [line for line in lines if not line.startswith(start)]
    prefixes = [f"PREFIX {name}: <{iri}>" for name, iri in (PREFIXES | {"": CASCADE}).items()]
    return Upload("scene.ttl", "\n".join([f"BASE <{CLIP}/>", *prefixes, *lines, add]).encode())
