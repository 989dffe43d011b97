"""The camera's picture as its user would see it in a mirror.

Points are complex numbers, x + yj in pixels: they add, scale and turn at the cost of plain floats.
"""

from dataclasses import dataclass

from handloop_types import Direction

EDGE_MARGIN = 0.75  # hand sizes from the palm, which leaves the fingertips a little room


@dataclass(frozen=True)
class View:
    width: int
    height: int
    mirror: bool

    def point(self, x: float, y: float) -> complex:
        """From the frame's pixels."""
        return complex(x if self.mirror else self.width - x, y)

    def edges(self, point: complex, margin: float) -> tuple[Direction, ...]:
        """The picture's edges that it is past, or within `margin` pixels of."""
        room: dict[Direction, float] = {
            "left": point.real,
            "right": self.width - point.real,
            "up": point.imag,
            "down": self.height - point.imag,
        }
        return tuple(edge for edge, pixels in room.items() if pixels < margin)
