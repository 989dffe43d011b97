"""Which hands a caller wants to be told about, and the lens that sees them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from handloop_types.errors import BadInputError
from handloop_types.results import Box

USUAL_FOV_DEG = 60.0
"""A webcam's field of view, across the picture's longer side."""
MOST_HANDS, MOST_IGNORED = 1000, 64


@dataclass(frozen=True)
class Selection:
    """The arguments of these names to `Tracker` and `Client.session`, checked."""

    max_hands: int | None = None
    min_score: float = 0.0
    region: Box | None = None
    ignore: Iterable[Box] = ()

    def __post_init__(self) -> None:
        most: object = self.max_hands
        if most is not None:
            if not (isinstance(most, Integral) and 1 <= int(most) <= MOST_HANDS):
                raise BadInputError(
                    f"max_hands must be a whole number from 1 to {MOST_HANDS}, not {most!r}"
                )
            object.__setattr__(self, "max_hands", int(most))
        object.__setattr__(self, "min_score", _number("min_score", self.min_score, 0, 1))
        if self.region is not None:
            object.__setattr__(self, "region", _box("region", self.region))
        if not isinstance(self.ignore, Iterable):
            raise BadInputError(f"ignore must be a list of boxes, not {self.ignore!r}")
        boxes = tuple(_box("each box in ignore", box) for box in self.ignore)
        if len(boxes) > MOST_IGNORED:
            raise BadInputError(f"ignore takes at most {MOST_IGNORED} boxes, not {len(boxes)}")
        object.__setattr__(self, "ignore", boxes)


def checked_fov(fov_deg: object) -> float:
    return _number("fov_deg", fov_deg, 5, 170)


def _number(name: str, value: object, low: float, high: float) -> float:
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise BadInputError(f"{name} must be from {low} to {high}, not {value!r}")
    return float(value)


def _box(name: str, given: Any) -> Box:
    edges = list(given) if isinstance(given, Iterable) else []
    if len(edges) != 4 or not all(isinstance(e, Real) and math.isfinite(e) for e in edges):
        raise BadInputError(f"{name} must be four numbers, x0, y0, x1 and y1, not {given!r}")
    x0, y0, x1, y1 = map(float, edges)
    if x1 <= x0 or y1 <= y0:
        raise BadInputError(f"{name} needs x0 < x1 and y0 < y1, which {given!r} has not")
    if max(x1 - x0, y1 - y0) <= 1:
        raise BadInputError(f"{name} must be in pixels, and {given!r} seems to be in fractions")
    return x0, y0, x1, y1
