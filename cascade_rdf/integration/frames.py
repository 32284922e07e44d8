"""A clip's seconds as the numbers of its video frames."""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Self

from cascade_rdf.annotation.forms import CLIP, Field
from cascade_rdf.annotation.model import Annotation

_RATE = "framesPerSecond"
_DEFAULT_RATE = next(
    Decimal(str(part.default))
    for part in CLIP.flat
    if isinstance(part, Field) and part.property == _RATE
)


@dataclass(frozen=True)
class Frames:
    """The frames of one video, numbered from 0. `count` is None when its duration is unknown."""

    rate: Decimal
    count: int | None = None

    @classmethod
    def of(cls, annotation: Annotation) -> Self:
        """Without a usable frame rate, the release's default stands in."""
        rate = annotation.clip.get(_RATE, Decimal)
        frames = cls(rate if rate and rate > 0 else _DEFAULT_RATE)
        duration = annotation.duration_s
        if duration is None or duration <= 0:
            return frames
        return cls(frames.rate, max(frames._nearest(duration), 1))

    def at(self, seconds: Decimal | None) -> int | None:
        """The frame that shows a moment, if the video has one. Its very end is its last frame."""
        if seconds is None or seconds < 0:
            return None
        frame = self._nearest(seconds)
        if self.count is None or frame < self.count:
            return frame
        return self.count - 1 if frame == self.count else None

    def between(self, start: Decimal | None, end: Decimal | None) -> range:
        """The frames of a stretch of time. The frame at its end belongs to whatever follows.

        >>> frames = Frames(Decimal(30), count=604)
        >>> frames.between(Decimal(0), Decimal(2)), frames.between(Decimal(2), Decimal("20.2"))
        (range(0, 60), range(60, 604))
        """
        if start is None or end is None:
            return range(0)
        stop = self._nearest(end)
        return range(max(self._nearest(start), 0), min(stop, self.count or stop))

    def _nearest(self, seconds: Decimal) -> int:
        # Times are rounded in the release: 20.133 s and 20.167 s are 604 and 605 frames.
        return int((seconds * self.rate).to_integral_value(ROUND_HALF_UP))
