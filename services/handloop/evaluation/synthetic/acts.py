"""Scenes in which someone makes one gesture, or does something that must not count as one."""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from handloop.evaluation.synthetic.scene import Scene
from handloop.evaluation.synthetic.script import Path, Person, Placement, ScriptedHand, keyframes
from handloop_types import BadInputError, Side

_Keys = dict[float, Placement]

# In the picture, which is not mirrored: the user's right is its left.
_WAYS = {"left": 1, "right": -1, "up": -1j, "down": 1j}
_WIDTH, _HEIGHT = 320, 240
_BEGIN_S = 0.9  # by when a tracker has found the hand, and seen it pause

ACTS: dict[str, tuple[str, ...]] = {
    "pinch": ("pinch_down", "pinch_up"),
    "drag": ("pinch_down", "pinch_up"),
    "lost_pinch": ("pinch_down", "pinch_cancel"),
    "zoom": ("zoom_start", "zoom_end"),
    "dwell": ("dwell",),
    **{f"swipe_{way}": (f"swipe_{way}",) for way in _WAYS},
    "enter": (),
    "rest": (),
    "leave": (),
}
"""What each act should fire, moves aside."""


@dataclass(frozen=True)
class _Cast:
    rng: Generator
    home: Placement
    out: int
    """The sign of x on which the hand's shoulder lies."""

    def moved(self, sizes: complex, pose: str | None = None) -> Placement:
        home, step = self.home, sizes * self.home.size
        return replace(home, x=home.x + step.real, y=home.y + step.imag, pose=pose or home.pose)

    def outside(self) -> Placement:
        """Below the picture, or beside it."""
        if self.rng.random() < 0.6:
            return replace(self.home, y=_HEIGHT + 1.2 * self.home.size)
        return replace(self.home, x=_WIDTH / 2 + self.out * (_WIDTH / 2 + self.home.size))

    def anywhere(self, low: float, high: float) -> complex:
        return cmath.rect(self.rng.uniform(low, high), self.rng.uniform(0, math.tau))


def make_act(act: str, seed: int = 0) -> Scene:
    """One of `ACTS` at 320x240. The seed chooses the person, hand, place, size, roll and pace."""
    if act not in ACTS:
        raise BadInputError(f"There is no act {act!r}; choose from {', '.join(ACTS)}.")
    rng = np.random.default_rng([seed, list(ACTS).index(act)])
    out = int(rng.choice([-1, 1]))
    x, y = _WIDTH / 2 + out * rng.uniform(35, 55), rng.uniform(120, 135)
    home = Placement(x, y, rng.uniform(44, 58), rng.uniform(-0.4, 0.4))
    if "pinch_down" in ACTS[act] or act == "zoom":
        home = replace(home, pose="unpinch", yaw=rng.uniform(0.3, 0.6))
    elif act.startswith("swipe"):
        sideways = act in ("swipe_left", "swipe_right")
        home = replace(home, yaw=1.15) if sideways else replace(home, pitch=1.15)
    cast = _Cast(rng, home, out)
    scripts = {out: _script(act, cast)}
    if act == "zoom":
        scripts[-out] = _other_hand(scripts[out], rng.uniform(-0.1, 0.1))
    sides: dict[int, Side] = {1: "left", -1: "right"}
    hands = [ScriptedHand(sides[sign], _trembling(keys, rng)) for sign, keys in scripts.items()]
    person = Person(tuple(hands), _WIDTH / 2, 50, 1.15 * home.size)
    return Scene(int(rng.integers(2**31)), _WIDTH, _HEIGHT, max(scripts[out]), (person,))


def _script(act: str, cast: _Cast) -> _Keys:
    rng, home = cast.rng, cast.home
    if act.startswith("swipe"):
        return _swipe(cast, _WAYS[act.removeprefix("swipe_")])
    if act == "dwell":
        aim = cast.anywhere(0.8, 1.1)
        aim = complex(-cast.out * abs(aim.real), aim.imag)
        return _timed(home, (rng.uniform(0.5, 0.9), cast.moved(aim)), (2.4, None))
    if act == "enter":
        return {0.2: cast.outside(), 0.2 + rng.uniform(0.35, 1.0): home, 3.2: home}
    if act == "rest":
        home = replace(home, pose=str(rng.choice(["open", "relaxed", "flat", "fist"])))
        return _timed(home, (2.3, None))
    if act == "leave":
        return _timed(home, (rng.uniform(0.35, 1.0), cast.outside()), (0.8, None))
    closing = [(rng.uniform(0.12, 0.3), cast.moved(0, "pinch")), (rng.uniform(0.25, 0.5), None)]
    if act == "lost_pinch":
        gone = replace(cast.outside(), pose="pinch")
        return _timed(home, *closing, (rng.uniform(0.4, 0.9), gone), (0.8, None))
    step = 0j
    if act != "pinch":
        step = cast.out * 0.6 + cast.anywhere(0, 0.3) if act == "zoom" else cast.anywhere(0.7, 1.3)
        closing.append((rng.uniform(0.4, 0.9), cast.moved(step, "pinch")))
    return _timed(home, *closing, (rng.uniform(0.12, 0.3), cast.moved(step)), (0.7, None))


def _swipe(cast: _Cast, way: complex) -> _Keys:
    """Out with the hand turned to fan the air, and back again almost as fast."""
    rng = cast.rng
    half = way * cmath.rect(rng.uniform(0.8, 1.1), rng.uniform(-0.2, 0.2))
    middle = -0.5 * cast.out if way.real else -0.7j  # from the waist up, a hand is only raised
    start, end = cast.moved(middle - half), cast.moved(middle + half)
    there, back = (rng.uniform(0.25, 0.45), end), (rng.uniform(0.35, 0.8), start)
    return _timed(start, there, (rng.uniform(0.02, 0.4), None), back, (0.6, None))


def _timed(start: Placement, *steps: tuple[float, Placement | None]) -> _Keys:
    """Each step takes so many seconds to reach a placement, or with None to stay."""
    time_s, keys = _BEGIN_S, {_BEGIN_S: start}
    for seconds, place in steps:
        keys[time_s + seconds] = place or keys[time_s]
        time_s += seconds
    return keys


def _other_hand(keys: _Keys, late_s: float) -> _Keys:
    return {t + late_s: replace(p, x=_WIDTH - p.x, roll=-p.roll) for t, p in keys.items()}


def _trembling(keys: _Keys, rng: Generator) -> Path:
    """Add the sway of a hand held in the air: about 0.05 hand sizes, or a centimetre."""
    path = keyframes(keys)
    speeds, phases = math.tau * rng.uniform(0.8, 1.2, (2, 2)) * (0.4, 1.7), rng.random((2, 2))

    def trembling(time_s: float) -> Placement:
        place = path(time_s)
        dx, dy = np.sin(speeds * time_s + math.tau * phases) @ (0.04, 0.012) * place.size
        return replace(place, x=place.x + dx, y=place.y + dy)

    return trembling
