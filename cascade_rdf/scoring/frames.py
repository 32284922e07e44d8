"""Actions frame by frame."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal

from cascade_rdf.annotation.model import Annotation
from cascade_rdf.scoring.elements import TICKS, Node, Type, span

_USUAL_RATE = Decimal(30)

#: Counts of frames, by the types of action truly under way and by whether the prediction agrees.
Shown = Counter[tuple[frozenset[Type], bool]]


class Frames:
    """Frame k is at k / fps seconds. A window holds the frame at its start, not that at its end."""

    def __init__(self, truth: Annotation) -> None:
        rate = truth.clip.get("framesPerSecond", Decimal)
        self._frames, seconds = (rate if rate and rate > 0 else _USUAL_RATE).as_integer_ratio()
        self._ticks = seconds * TICKS

    def shown(self, truth: Iterable[Node], predicted: Iterable[Node]) -> Shown:
        """The frames in which an actor truly has an action, given its segments on each side."""
        changes = defaultdict(list)
        for side, segments in enumerate((truth, predicted)):
            for segment in segments:
                if segment.kind == "action" and (window := span(segment.window)):
                    for tick, step in zip(window, (1, -1), strict=True):
                        first_frame = -(-tick * self._frames // self._ticks)
                        changes[first_frame].append((side, segment.type, step))
        frames: Shown = Counter()
        running: tuple[dict[Type, int], ...] = {}, {}
        previous = 0
        for frame in sorted(changes):
            if running[0]:
                agrees = running[0].keys() == running[1].keys()
                frames[frozenset(running[0]), agrees] += frame - previous
            for side, type_, step in changes[frame]:
                if count := running[side].pop(type_, 0) + step:
                    running[side][type_] = count
            previous = frame
        return frames
