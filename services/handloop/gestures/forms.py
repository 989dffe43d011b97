"""Which strokes have the form of a swipe.

People swipe as they would fan the air, with a flat hand edge-on to the camera or a flick of the
wrist, and often slowly. They steer with the palm or a finger towards the screen, and often fast.
So speed decides only where the hand's shape is unknown.
"""

from handloop.gestures.stroke import Stroke
from handloop_types import Direction

SLANT = 0.65  # the most that a stroke may go across, for each unit along
FANNED = 0.2  # the least share of a swipe in which the palm or the back leads
SHORT, WELL_FANNED = 0.8, 0.6  # of the shortest swipe, which is enough with that share
CARRIED = 0.25  # the palm's least share of the travel; fingers that only open move it less
LEAD = 0.3  # hand sizes by which the fingertips outrun the palm in a flick
BRISK = 4.5  # hand sizes a second, which a flick reaches, and a swipe by motion alone
SUDDEN_S = 0.35  # the latter's length over its speed; a reach for a button takes longer

_AXES: dict[Direction, complex] = {"left": -1, "right": 1, "up": -1j, "down": 1j}


def swipe_direction(stroke: Stroke, shortest: float) -> Direction | None:
    """None unless the stroke has the form of a swipe. `shortest` is in hand sizes."""
    if stroke.length < SHORT * shortest:
        return None
    for direction, axis in _AXES.items():
        turned = stroke.travel / axis
        if abs(turned.imag) < SLANT * turned.real:
            return direction if _has_form(stroke, axis, shortest) else None
    return None


def _has_form(stroke: Stroke, axis: complex, shortest: float) -> bool:
    length = stroke.length
    if not stroke.in_3d:
        sudden = stroke.speed > max(BRISK, length / SUDDEN_S)
        return stroke.settled and sudden and length >= shortest
    if axis.imag and not stroke.settled:
        return False  # a hand that is raised or lowered fans the air too
    if (stroke.carried / stroke.travel).real < CARRIED:
        return False
    opened = stroke.ends_flat and not stroke.starts_flat and length >= shortest
    if opened and stroke.speed > BRISK and ((stroke.travel - stroke.carried) / axis).real > LEAD:
        return True
    fanned = abs((stroke.fanned / axis).real) / length
    flat = stroke.ends_flat or stroke.flat > length / 2
    return flat and fanned > (FANNED if length >= shortest else WELL_FANNED)
