"""Ready-made scenes, one for each kind of trouble. They are laid out for 640x480, then fitted."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from handloop.evaluation.synthetic.scene import Scene
from handloop.evaluation.synthetic.script import (
    Drift,
    Path,
    Person,
    Placement,
    Post,
    ScriptedHand,
    keyframes,
)
from handloop_types import BadInputError, Side

_WIDTH, _HEIGHT = 640, 480
_SHAPES = ("open", "relaxed", "point", "open", "peace", "flat", "pinch", "open", "fist")


def make_scene(
    kind: str, seed: int = 0, *, size: tuple[int, int] = (640, 480), duration_s: float = 4.0
) -> Scene:
    """A scene of one of `KINDS`, `size` being width and height.

    Every hand starts in clear view. The trouble comes between 1 and 3.5 seconds in, and again every
    4 seconds: a longer scene shows more of the same motion, not slower motion.
    """
    if kind not in _MAKERS:
        raise BadInputError(f"There is no scene {kind!r}; choose from {', '.join(KINDS)}.")
    blank = Scene(seed, *size, duration_s)
    return _fitted(_MAKERS[kind](np.random.default_rng([seed, KINDS.index(kind)])), blank)


def _wave(rng: Generator) -> Scene:
    hands = _roaming(rng, "right", 185, 235, 50), _roaming(rng, "left", 455, 235, 50)
    return Scene(people=(_person(rng, *hands),))


def _one_hand(rng: Generator) -> Scene:
    side, out = _either_side(rng)
    return Scene(people=(_person(rng, _roaming(rng, side, 320 + 140 * out, 235, 60)),))


def _still(rng: Generator) -> Scene:
    side, out = _either_side(rng)
    place = Placement(320 + out * rng.uniform(110, 150), rng.uniform(200, 260), _size(rng))
    hand = ScriptedHand(side, replace(place, roll=rng.uniform(-0.2, 0.2)))
    return Scene(people=(replace(_person(rng, hand), drift=None),))


def _crossing(rng: Generator) -> Scene:
    y, gap = rng.uniform(240, 270), rng.uniform(-20, 20)
    right = _there_and_back(rng, "right", (195, y, -0.1), (400, y + gap, 0.6))
    left = _there_and_back(rng, "left", (445, y + gap, 0.1), (240, y, -0.6))
    return Scene(people=(_person(rng, right, left),))


def _over_face(rng: Generator) -> Scene:
    side, out = _either_side(rng)
    start, end = (320 + 150 * out, 190, 0.15 * out), (320 - 60 * out, 140, -0.5 * out)
    return Scene(people=(_person(rng, _there_and_back(rng, side, start, end)),))


def _post(rng: Generator) -> Scene:
    """The hand lingers behind the post on its way out, and passes straight by on its way back."""
    side, out = _either_side(rng)
    home = Placement(320 + 170 * out, rng.uniform(225, 265), _size(rng), 0.1 * out)
    behind = replace(home, x=320, roll=-0.1 * out)
    away = replace(home, x=320 - 125 * out, roll=-0.4 * out)
    leaves = 1.4 + rng.uniform(0.01, 0.35)
    keys = {0.7: home, 1.4: behind, leaves: behind, leaves + 0.6: away, 2.7: away, 4.0: home}
    hand = ScriptedHand(side, _alive(rng, _looped(keys), 8))
    person = replace(_person(rng, hand), x=320 + 95 * out)
    return Scene(people=(person,), occluders=(Post(320, rng.uniform(90, 115)),))


def _second_person(rng: Generator) -> Scene:
    first = replace(_person(rng, _roaming(rng, "left", 315, 245, 18)), x=200)
    reaching = _there_and_back(rng, "right", (450, 260, -0.1), (275, 235, -0.8))
    return Scene(people=(first, replace(_person(rng, reaching), x=535)))


def _moving_background(rng: Generator) -> Scene:
    return replace(_wave(rng), background_motion=_sway(rng, 110, 8, 0.15))


def _leaving(rng: Generator) -> Scene:
    side, out = _either_side(rng)
    y = rng.uniform(220, 260)
    start, end = (320 + 185 * out, y, 0.1 * out), (320 + 420 * out, y, 0.7 * out)
    hand = _there_and_back(rng, side, start, end, times=(1.0, 1.8, 2.7, 3.5))
    return Scene(people=(replace(_person(rng, hand), x=320 + 135 * out, y=130),))


def _six_hands(rng: Generator) -> Scene:
    people = []
    for x in (122, 320, 518):
        right = _roaming(rng, "right", x - 50, 235, 10, size=90)
        left = _roaming(rng, "left", x + 50, 295, 10, size=90)
        people.append(replace(_person(rng, right, left), x=x, y=115, size=88))
    return Scene(people=tuple(people))


def _no_hands(rng: Generator) -> Scene:
    return Scene(people=(replace(_person(rng), drift=_sway(rng, 70, 4, 0.15)),))


_MAKERS: dict[str, Callable[[Generator], Scene]] = {
    "wave": _wave,
    "one_hand": _one_hand,
    "still": _still,
    "crossing": _crossing,
    "over_face": _over_face,
    "post": _post,
    "second_person": _second_person,
    "moving_background": _moving_background,
    "leaving": _leaving,
    "six_hands": _six_hands,
    "no_hands": _no_hands,
}
KINDS = tuple(_MAKERS)


def _either_side(rng: Generator) -> tuple[Side, int]:
    """A side, and the sign of x on which its shoulder lies."""
    return ("left", 1) if rng.random() < 0.5 else ("right", -1)


def _size(rng: Generator) -> float:
    return rng.uniform(80, 92)


def _person(rng: Generator, *hands: ScriptedHand) -> Person:
    return Person(hands, 320, rng.uniform(135, 155), rng.uniform(98, 106), drift=_sway(rng, 4, 1.5))


def _sway(rng: Generator, x: float, y: float, hertz: float = 0.25) -> Drift:
    """Smooth wandering of up to x and y either way that never quite repeats."""
    speeds = math.tau * hertz * rng.uniform(0.8, 1.2, (2, 2)) * (1, 1.9)
    phases = rng.uniform(0, math.tau, (2, 2))

    def drift(time_s: float) -> tuple[float, float]:
        across, down = np.sin(speeds * time_s + phases) @ (0.75, 0.25)
        return x * across, y * down

    return drift


def _looped(keys: dict[float, Placement]) -> Path:
    path, period = keyframes(keys), max(keys)
    return lambda time_s: path(time_s % period)


def _alive(rng: Generator, path: Path, reach: float) -> Path:
    """Add wandering, with the lean, turn and change of distance that go with it."""
    move, turn, near = _sway(rng, 1, 1, 0.42), _sway(rng, 0.3, 0.2), _sway(rng, 0.06, 0)

    def wandering(time_s: float) -> Placement:
        place, (dx, dy), (yaw, pitch) = path(time_s), move(time_s), turn(time_s)
        return replace(
            place,
            x=place.x + reach * dx,
            y=place.y + 0.8 * reach * dy,
            size=place.size * (1 + near(time_s)[0]),
            roll=place.roll + reach * dx / 130,
            yaw=place.yaw + yaw,
            pitch=place.pitch + pitch,
        )

    return wandering


def _roaming(
    rng: Generator, side: Side, x: float, y: float, reach: float, size: float | None = None
) -> ScriptedHand:
    """A hand that starts open, then waves about one spot and goes through its shapes."""
    home, beat = Placement(x, y, size or _size(rng)), rng.uniform(1.1, 1.4)
    keys = {}
    for index, shape in enumerate(["open", *rng.permutation(_SHAPES).tolist()]):
        place = replace(home, pose=shape, yaw=0.45 if shape == "pinch" else 0.0)
        keys[index * beat] = keys[(index + 0.7) * beat] = place
    keys[(len(_SHAPES) + 1) * beat] = home
    return ScriptedHand(side, _alive(rng, _looped(keys), reach))


def _there_and_back(
    rng: Generator,
    side: Side,
    start: tuple[float, float, float],
    end: tuple[float, float, float],
    times: Sequence[float] = (0.8, 2.1, 2.4, 3.7),
) -> ScriptedHand:
    """A hand that sets out, arrives, turns back and is home at `times`. Ends are x, y and roll."""
    size = _size(rng)
    home = Placement(start[0], start[1], size, start[2])
    away = Placement(end[0], end[1], size, end[2], str(rng.choice(["open", "relaxed", "flat"])))
    moments = [*(np.array(times) + rng.uniform(-0.1, 0.1)).tolist(), 4.0]
    keys = dict(zip(moments, (home, away, away, home, home), strict=True))
    return ScriptedHand(side, _alive(rng, _looped(keys), 12))


def _fitted(layout: Scene, blank: Scene) -> Scene:
    """Stretch positions to the blank scene's picture, and scale sizes to fit in it."""
    across, down = blank.width / _WIDTH, blank.height / _HEIGHT
    scale = min(across, down)

    def fit[Part: (Person, Placement)](part: Part) -> Part:
        y = blank.height / 2 + (part.y - _HEIGHT / 2) * scale
        return replace(part, x=part.x * across, y=y, size=part.size * scale)

    def fit_hand(hand: ScriptedHand) -> ScriptedHand:
        return replace(hand, path=lambda time_s: fit(hand.at(time_s)))

    def fit_drift(drift: Drift | None) -> Drift | None:
        def fitted(time_s: float) -> tuple[float, float]:
            dx, dy = drift(time_s) if drift else (0, 0)
            return dx * across, dy * scale

        return fitted if drift else None

    people = (
        replace(
            fit(person), hands=tuple(map(fit_hand, person.hands)), drift=fit_drift(person.drift)
        )
        for person in layout.people
    )
    return replace(
        blank,
        people=tuple(people),
        occluders=tuple(Post(post.x * across, post.width * across) for post in layout.occluders),
        background_motion=fit_drift(layout.background_motion),
    )
