"""The camera's picture as its user would see it in a mirror, and the screen's place in it.

Points are complex numbers, x + yj in pixels: they add, scale and turn at the cost of plain floats.
"""

from __future__ import annotations

from dataclasses import dataclass

from handloop_types import Box, Direction, ScreenPoint

EDGE_MARGIN = 0.75  # hand sizes from the palm, which leaves the fingertips a little room


@dataclass(frozen=True)
class View:
    width: int
    height: int
    mirror: bool
    zone: Box
    """As in `GestureSettings`."""

    def point(self, x: float, y: float) -> complex:
        """From the frame's pixels."""
        return complex(x if self.mirror else self.width - x, y)

    def on_screen(self, point: complex) -> ScreenPoint:
        left, top, right, bottom = self.zone
        x = (point.real / self.width - left) / (right - left)
        y = (point.imag / self.height - top) / (bottom - top)
        return min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)

    def in_zone(self, point: complex, slack: float) -> bool:
        """Whether it is at most `slack` pixels outside."""
        left, top, right, bottom = self.zone
        return (
            left * self.width - slack <= point.real <= right * self.width + slack
            and top * self.height - slack <= point.imag <= bottom * self.height + slack
        )

    def edges(self, point: complex, margin: float) -> tuple[Direction, ...]:
        """The picture's edges that it is past, or within `margin` pixels of."""
        room: dict[Direction, float] = {
            "left": point.real,
            "right": self.width - point.real,
            "up": point.imag,
            "down": self.height - point.imag,
        }
        return tuple(edge for edge, pixels in room.items() if pixels < margin)
