"""Small clips for tests and benchmarks: the ontology's names in, release JSON out."""

from collections import defaultdict

import pyoxigraph as ox

from cascade_rdf.annotation.sources import read_documents
from cascade_rdf.mapping.clips import Clip
from cascade_rdf.names import CASCADE
from cascade_rdf.reasoning import derive
from cascade_rdf.shards import Recipe, Shard
from cascade_rdf.vocabulary import vocabulary


def wire(name):
    return vocabulary().terms[name].wire_string


def span(start, end, prefix=""):
    return {f"{prefix}start_timestamp": str(start), f"{prefix}end_timestamp": str(end)}


class Sketch:
    """A clip under construction. Each method adds a record under the id given, and returns self."""

    def __init__(self, clip_id="sketch"):
        self.clip_id = clip_id
        self.actors = {"Ego": defaultdict(list)}
        self.parts = defaultdict(list)

    def agent(self, name, kind="Car", start=0, end=20):
        about = {"id": name, "type": wire(kind)} | span(start, end, "visibility_")
        self.actors[name] = defaultdict(list, about)
        return self

    def action(self, name, actor, kind, start=0, end=20, because=(), target=(), illegal=False):
        about = {"id": name, "type" if actor == "Ego" else "action_type": wire(kind)}
        about |= {"because_of": list(because), "action_target": list(target)}
        self.actors[actor]["actions"].append(about | {"illegal_flag": illegal} | span(start, end))
        return self

    def property(self, name, actor, kind, start=0, end=20, intent=None):
        about = {"id": name, "property_type": wire(kind)} | span(start, end)
        about |= {"signaling_details": {"intent": wire(intent)}} if intent else {}
        self.actors[actor]["properties"].append(about)
        return self

    def influence(self, name, actor, sources, start=0, end=20):
        about = {"id": name, "influencers": list(sources)} | span(start, end)
        self.actors[actor]["influenced_by"].append(about)
        return self

    def place(self, name, actor, environment, start=0, end=20, near=False):
        about = {"id": name, "env_id": environment, "near_flag": near} | span(start, end)
        self.actors[actor]["containment"].append(about)
        return self

    def thing(self, name, kind):
        about = {"id": name, "type": wire(kind)} | span(0, 20, "visibility_")
        self.parts["traffic_objects"].append(about)
        return self

    def environment(self, name, kind="Road"):
        self.parts["environments"].append({"id": name, "type": wire(kind)} | span(0, 20))
        return self

    def condition(self, kind, start=0, end=20):
        about = {"id": "condition", "env_id": "road", "type": wire(kind)} | span(start, end)
        self.parts["conditions"].append(about)
        return self.environment("road")

    def head(self, *states, **details):
        """A head of the clip's one light, `light`. A state is (id, color, start, end)."""
        if not (lights := self.parts["traffic_lights"]):
            lights.append({"id": "light", "signal_heads": []} | span(0, 20, "visibility_"))
        heads = lights[0]["signal_heads"]
        sequence = [
            {"id": name, "color": color, "type": "Fixed"} | details | span(start, end)
            for name, color, start, end in states
        ]
        heads.append({"id": f"head{len(heads) + 1}", "state_sequence": sequence} | span(0, 20))
        return self

    def json(self):
        ego, *agents = map(dict, self.actors.values())
        annotation = {"ego_vehicle": ego, "agents": agents, **self.parts}
        video = {"clip_id": self.clip_id, "duration_s": 20}
        return {"schema_version": "2.0.0", "video": video, "annotation": annotation}

    def clip(self):
        (document,) = read_documents([self.json()])
        clip = Clip.read(document)
        assert not clip.annotation.unknown_keys, clip.annotation.unknown_keys
        return clip

    def derived(self, **recipe):
        clip = self.clip()
        return Facts(derive(Shard([clip]), Recipe(**recipe))[0], clip.iri)


class Facts:
    """Triples by their local names."""

    def __init__(self, text, clip_iri):
        def short(term):
            name = term.value.removeprefix(clip_iri + "/").removeprefix(CASCADE)
            return "clip" if name == clip_iri else name.rpartition("#")[2]

        self.text = text
        quads = ox.parse(text, ox.RdfFormat.N_TRIPLES)
        self.triples = {tuple(map(short, quad.triple)) for quad in quads}

    def pairs(self, predicate):
        return {(s, o) for s, p, o in self.triples if p == predicate}

    def values(self, subject, predicate):
        return {o for s, o in self.pairs(predicate) if s == subject}

    def instances(self, name):
        return {s for s, o in self.pairs("type") if o == name}


def chain(hops):
    """The ego stops because a car stops, because another does, and so on."""
    sketch = Sketch(f"chain-{hops}").action("stop0", "Ego", "Stop", because=["stop1"])
    for n in range(1, hops + 1):
        cause = [f"stop{n + 1}"] * (n < hops)
        sketch.agent(f"car{n}").action(f"stop{n}", f"car{n}", "Stop", because=cause)
    return sketch


def crowd(segments):
    """Cars with ten actions each, the last of which has a cause in the next car."""
    sketch, cars = Sketch(f"crowd-{segments}"), segments // 10
    for car in range(cars):
        sketch.agent(f"car{car}")
        ends = [0, *(f"{2 * n - car % 10 / 10:.1f}" for n in range(1, 10)), 20]
        for n in range(10):
            kind = ("DrivingInLane", "Decelerate", "Stop")[n % 3]
            cause = [f"car{car + 1}-8"] * (n == 9 and car + 1 < cars)
            sketch.action(f"car{car}-{n}", f"car{car}", kind, ends[n], ends[n + 1], cause)
    return sketch
