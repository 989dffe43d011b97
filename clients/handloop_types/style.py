"""How a hand looks in every drawing of it."""

import math

from handloop_types.results import Detection, Hand

Colour = tuple[int, int, int]
"""BGR."""

# Bright, and far from the colours of skin.
PALETTE: tuple[Colour, ...] = (
    (255, 200, 40),
    (90, 235, 120),
    (235, 110, 255),
    (40, 220, 255),
    (255, 140, 140),
    (200, 245, 70),
)
WHITE, INK = (255, 255, 255), (28, 24, 20)


def hand_colour(hand_id: int) -> Colour:
    return PALETTE[(hand_id - 1) % len(PALETTE)]


def hand_label(hand: Hand | Detection) -> str:
    first = f"#{hand.id}" if isinstance(hand, Hand) else f"{hand.score:.2f}"
    return " ".join(filter(None, (first, hand.side, hand.pose)))


def thinnest_line(width: int, height: int) -> float:
    """In pixels, for a picture of this size."""
    return max(1.0, math.sqrt(width * height) / 480)
