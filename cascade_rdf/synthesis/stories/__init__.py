"""What can happen in a clip. Each story casts a few entities and ties their actions by causes.

The weights, here and within the stories, are set so that a corpus has the paper's totals.
"""

from collections.abc import Callable

from cascade_rdf.synthesis.scene import Scene
from cascade_rdf.synthesis.stories import junctions, roads
from cascade_rdf.synthesis.stories.mixes import CONDITIONS, ROADSIDE_SIGNS

STORIES: dict[Callable[[Scene], None], float] = {
    roads.open_road: 5.4,
    roads.following: 8,
    roads.queue: 10,
    junctions.red_light: 21,
    junctions.green_light: 18,
    junctions.signed_junction: 16,
    junctions.crossing_walker: 15,
    roads.work_zone: 14,
    junctions.directed_traffic: 1,
    roads.cut_in: 6,
    roads.obstacle: 9,
    roads.rare_manoeuvre: 2,
    junctions.turn_across_traffic: 3.5,
    junctions.ego_has_priority: 4.4,
    roads.slowing_down: 8.5,
}


def tell(scene: Scene) -> None:
    """Fill an empty scene with one story, then with the signs and weather around it."""
    story = scene.pick(STORIES)
    story(scene)
    if story is roads.open_road:
        return
    for _ in range(scene.pick({0: 53, 1: 34, 2: 10, 3: 3})):
        start, end = scene.moments(2)
        signs = scene.pick({1: 89, 2: 8, 3: 3})
        sources = [scene.object(scene.pick(ROADSIDE_SIGNS), start, end) for _ in range(signs)]
        scene.influence(scene.ego, *sources)
        for agent in scene.having("Agent"):
            if agent.direction == "SameDirection" and scene.chance(0.35):
                scene.influence(agent, *sources)
    for term in dict.fromkeys(
        scene.pick(CONDITIONS) for _ in range(scene.pick({0: 65, 1: 24, 2: 11}))
    ):
        scene.condition(term, 0, scene.end)
    if scene.chance(0.1):
        scene.property(
            scene.ego, scene.pick({"SlowProperty": 5, "FastProperty": 1}), *scene.moments(2)
        )
