"""Causal chains and root causes."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

from cascade_rdf.scoring.elements import CAUSAL_KINDS, Element, Link, Node
from cascade_rdf.scoring.scenes import Scene

DIRECTIONS = (
    *("ego_to_entity", "entity_to_ego", "entity_to_entity"),
    *("unknown_to_ego", "unknown_to_entity", "other"),
)

#: A placeholder is a stop of its own for each element that cites it.
Stop = Node | tuple[Node, str]
Causes = dict[Stop, set[Stop]]


def on_chains(scene: Scene) -> set[Element]:
    """The causal links, their ends, and the entities that own those ends."""
    found: set[Element] = set()
    for link in scene.links:
        if link.kind in CAUSAL_KINDS:
            found.add(link)
            for end in (link.source, link.target):
                node = end if isinstance(end, Node) else None
                while node and node not in found:
                    found.add(node)
                    node = node.owner
    return found


def direction(link: Link) -> str:
    """From cause to affected, as in the paper's Table 5."""
    cause = "unknown" if link.target == "Unknown" else _party(link.target)
    name = f"{cause}_to_{_party(link.source)}"
    return name if name in DIRECTIONS else "other"


def _party(end: Node | str) -> str:
    if isinstance(end, str):
        return "other"
    return "ego" if end.entity.kind == "ego" else "entity"


def whole_chains(truth: Scene, right: Container[Element]) -> Counter[tuple[int, bool]]:
    """Count chains by depth, and by whether every link on them is right.

    A chain is all the paths from an effect that causes nothing to one cause that has no cause.
    """
    links = [link for link in truth.links if link.kind in CAUSAL_KINDS]
    causes = _causes(links)
    lost = _causes(link for link in links if link not in right)
    counts: Counter[tuple[int, bool]] = Counter()
    for effect in causes.keys() - _union(causes.values()):
        layers = list(_layers(causes, {effect}))
        past_a_gap = _union(lost.get(stop, ()) for layer in layers for stop in layer)
        broken = _union(_layers(causes, past_a_gap))
        for depth, layer in enumerate(layers):
            counts.update((depth, stop not in broken) for stop in layer if stop not in causes)
    return counts


def root_causes(truth: Scene, prediction: Scene, partner: Mapping[Any, Any]) -> list[bool]:
    """For each true action that has root causes, whether its partner has exactly the same."""
    true, predicted = (
        _causes(link for link in scene.links if link.kind == "because_of")
        for scene in (truth, prediction)
    )
    return [
        action in partner
        and {root if isinstance(root, str) else partner.get(root) for root in roots}
        == _roots(predicted, partner[action])
        for action in true
        if (roots := _roots(true, action))
    ]


def _roots(causes: Causes, action: Stop) -> set[Node | str]:
    behind = _union(_layers(causes, causes.get(action, set())))
    return {stop[1] if isinstance(stop, tuple) else stop for stop in behind if stop not in causes}


def _causes(links: Iterable[Link]) -> Causes:
    causes: Causes = defaultdict(set)
    for link in links:
        target = link.target
        causes[link.source].add(target if isinstance(target, Node) else (link.source, target))
    return dict(causes)


def _layers(causes: Causes, layer: set[Stop]) -> Iterator[set[Stop]]:
    """The stops at each distance from some, breadth first."""
    seen = set(layer)
    while layer:
        yield layer
        layer = _union(causes.get(stop, ()) for stop in layer) - seen
        seen |= layer


def _union(groups: Iterable[Iterable[Stop]]) -> set[Stop]:
    stops: set[Stop] = set()
    return stops.union(*groups)
