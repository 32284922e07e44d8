"""Degrade a corpus step by step, and plot its scores falling.

    python examples/scripts/degrade_and_score.py [--clips 200] [--output falling-scores.png]

The corpus is synthetic. Each step keeps the damage of the steps before it. Needs matplotlib.
"""

import argparse
import copy
import random
from collections.abc import Iterator
from typing import Any

from matplotlib.figure import Figure

from cascade_rdf import generate
from cascade_rdf.scoring import Scores, score

Json = dict[str, Any]
chance = random.Random(0)


def actors(annotation: Json) -> list[Json]:
    return [annotation["ego_vehicle"], *annotation["agents"]]


def actions(annotation: Json) -> Iterator[Json]:
    return (action for actor in actors(annotation) for action in actor["actions"])


def shuffle(annotation: Json) -> None:
    chance.shuffle(annotation["agents"])
    for actor in actors(annotation):
        chance.shuffle(actor["actions"])


def mistake_vehicles(annotation: Json) -> None:
    for agent in annotation["agents"]:
        if agent["type"] == "oxd:Car" and chance.random() < 0.5:
            agent["type"] = "oxd:Truck"


def blur_times(annotation: Json) -> None:
    for action in actions(annotation):
        shift_s = chance.gauss(0, 1)
        for key in ("start_timestamp", "end_timestamp"):
            minutes, seconds = action[key].split(":")
            action[key] = f"{max(0, 60 * int(minutes) + float(seconds) + shift_s):.1f}"


def forget_causes(annotation: Json) -> None:
    for action in actions(annotation):
        causes = action.get("because_of", [])
        action["because_of"] = [cause if chance.random() < 0.7 else "Unknown" for cause in causes]


def overlook_agents(annotation: Json) -> None:
    annotation["agents"] = [agent for agent in annotation["agents"] if chance.random() < 0.6]


def guess_every_link(annotation: Json) -> None:
    ids = {record["id"] for record in [*actions(annotation), *annotation["traffic_objects"]]}
    for action in actions(annotation):
        action["because_of"] = sorted({*action["because_of"], *ids} - {action["id"]})


STEPS = [shuffle, mistake_vehicles, blur_times, forget_causes, overlook_agents, guess_every_link]


def headline(scores: Scores) -> dict[str, float]:
    figures = {
        "overall F1": scores.overall.f1,
        "partial-credit F1": scores.partial.overall.f1,
        "because-of F1": scores.kinds["because_of"].f1,
        "action frames": scores.frames["all"].share,
        "root causes": scores.root_causes.share,
    }
    return {name: figure or 0.0 for name, figure in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clips", type=int, default=200)
    parser.add_argument("--output", default="falling-scores.png")
    arguments = parser.parse_args()

    truth = list(generate(arguments.clips))
    predictions, rows = copy.deepcopy(truth), {}
    for step in STEPS:
        for document in predictions:
            step(document["annotation"])
        scores, name = score(truth, predictions), step.__name__.replace("_", " ")
        rows[name] = headline(scores)
        print(f"{name:17}", *(f"{what} {value:.3f} " for what, value in rows[name].items()))

    figure = Figure(figsize=(9, 4.5), layout="constrained")
    axes = figure.subplots()
    for what in headline(scores):
        axes.plot(list(rows), [row[what] for row in rows.values()], marker="o", label=what)
    axes.axhline(scores.baseline.overall.f1 or 0, color="grey", linestyle=":", label="baseline F1")
    axes.set(ylim=(0, 1.03), title=f"{arguments.clips} synthetic clips, degraded step by step")
    axes.legend()
    figure.savefig(arguments.output)


if __name__ == "__main__":
    main()
