"""A person's looks, and the head and trunk that show them.

Lengths are in centimetres from the middle of the face, with y down.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from handloop.evaluation.synthetic.script import Person
from handloop.evaluation.synthetic.sculpting import capsule
from handloop.evaluation.synthetic.textures import Texture
from handloop.imaging.arrays import Doubles

HEAD_CM = 23.0
SHOULDER_CM = (16.0, 21.0)

# BGR, from palest to darkest. Palms darken much less than the rest.
_SKINS = np.array([[178, 192, 226], [142, 164, 204], [108, 134, 176], [74, 96, 134], [52, 63, 88]])
_PALMS = np.array(
    [[180, 190, 234], [150, 168, 220], [122, 144, 198], [98, 120, 172], [84, 102, 148]]
)
_HAIRS = np.array([[26, 26, 30], [30, 38, 54], [42, 62, 92], [84, 128, 162], [150, 150, 154]])
_WEAVES = (Texture.PLAIN, Texture.PLAIN, Texture.STRIPES, Texture.CHECKS)
_SHIRTS = np.array(
    [
        [150, 100, 58],
        [62, 58, 150],
        [88, 112, 66],
        [74, 70, 68],
        [190, 188, 184],
        [196, 164, 128],
        [70, 150, 184],
        [104, 62, 46],
    ]
)


@dataclass(frozen=True, eq=False)
class Looks:
    skin: Doubles
    palm: Doubles
    hair: Doubles
    iris: Doubles
    shirt: Doubles
    weave: Texture
    long_sleeves: bool
    hair_length: float
    """From 0 to 1."""
    build: float
    """A factor near 1 on the width of the jaw and trunk."""


def choose_looks(person: Person, rng: np.random.Generator) -> Looks:
    """Everything is drawn even if scripted, so that fixing one choice leaves the rest alone."""
    drawn_tone, drawn_long = rng.random(), rng.random() < 0.55
    tone = drawn_tone if person.skin is None else person.skin
    shares = np.maximum(1 - abs(np.arange(len(_SKINS)) - tone * (len(_SKINS) - 1)), 0)
    undertone = rng.uniform(0.98, 1.02, 3)
    return Looks(
        skin=shares @ _SKINS * undertone,
        palm=shares @ _PALMS * undertone,
        hair=_HAIRS[int(rng.random() * (len(_HAIRS) if tone < 0.4 else 2))],
        iris=np.array([96.0, 84, 62] if tone < 0.15 else [28.0, 38, 58]),
        shirt=rng.choice(_SHIRTS) * rng.uniform(0.8, 1.12, 3),
        weave=Texture(int(rng.choice(_WEAVES))),
        long_sleeves=drawn_long if person.sleeve is None else person.sleeve == "long",
        hair_length=rng.random(),
        build=rng.uniform(0.93, 1.05),
    )


def body_capsules(looks: Looks, armless: list[int]) -> Doubles:
    """The whole figure but its scripted arms; `armless` lists the signs of x that have none."""
    return np.array([*_trunk(looks, armless), *_head(looks), *_features(looks), *_hair(looks)])


def _trunk(looks: Looks, armless: list[int]) -> list[Doubles]:
    shirt = partial(capsule, colour=looks.shirt, blend=3.0, depth=0.5, texture=looks.weave)
    trousers = partial(capsule, colour=(78, 56, 44), depth=0.5, texture=Texture.PLAIN)
    wide, (shoulder_x, shoulder_y) = looks.build, SHOULDER_CM
    parts = [trousers((s * 7, 72, -16, 9), (s * 10, 160, -16, 5.5)) for s in (-1, 1)]
    for s in (-1, 1):
        parts.append(shirt((s * 4, 16.5, -7, 4.6), (s * shoulder_x, shoulder_y, -7, 4.8)))
    for s in armless:
        parts.append(shirt((s * shoulder_x, shoulder_y, -7, 5), (s * 21, 47, -12, 4.3)))
        parts.append(shirt((s * 21, 47, -12, 4.3), (s * 8, 60, -24, 3.5)))
    parts.append(shirt((0, 32, -9, 17 * wide), (0, 54, -9, 15.6 * wide), depth=0.4))
    for s in (-1, 1):
        parts.append(shirt((s * 10 * wide, 48, -10, 5), (s * 12 * wide, 68, -10, 4.5)))
    parts.append(
        shirt((-9, 66, -9, 6.5), (9, 66, -9, 6.5), texture=Texture.PLAIN, colour=0.92 * looks.shirt)
    )
    parts.append(capsule((0, 6, -3, 5), (0, 13, -2, 5.3), 0.84 * looks.skin, depth=0.7))
    collar = [(6 * np.cos(a), 12.6 + 6 * np.sin(a), 0, 0.7) for a in np.linspace(0, np.pi, 9)]
    for start, end in pairwise(collar):
        parts.append(shirt(start, end, colour=0.8 * looks.shirt, blend=0.3, texture=Texture.PLAIN))
    return parts


def _head(looks: Looks) -> list[Doubles]:
    skin = partial(capsule, colour=looks.skin, blend=1.2)
    parts = [skin((0, -3.5, 0, 7.4), (0, 3, 0.6, 6.5 * looks.build), depth=0.85)]
    for s in (-1, 1):
        parts.append(skin((s * 7.5, -0.6, -1, 1.1), (s * 7, 2.4, -1, 0.8), blend=0.3))
        parts.append(skin((s * 3, 4, 1.2, 3.4), (s * 0.6, 8.6, 2.6, 2.6)))
    parts.append(skin((0, -1, 5.6, 0.7), (0, 3, 6.9, 1.05), blend=0.6))
    parts.append(skin((-1, 3.4, 6.2, 0.75), (1, 3.4, 6.2, 0.75), blend=0.5))
    return parts


def _features(looks: Looks) -> list[Doubles]:
    def mark(
        start: tuple[float, ...],
        end: tuple[float, ...],
        colour: Doubles,
        strength: float,
        soft: float = 0.0,
    ) -> list[Doubles]:
        """A stroke from x, y and radius to the same, and its mirror image."""
        return [
            capsule(
                (s * start[0], start[1], 6, start[2]),
                (s * end[0], end[1], 6, end[2]),
                colour,
                blend=4.0,
                paint=strength,
                depth=soft,
            )
            for s in (-1, 1)
        ]

    shade, lips = looks.skin * (0.6, 0.6, 0.68), looks.skin * (0.72, 0.64, 0.86)
    dark, white = 0.2 * looks.skin, 0.3 * looks.skin + 140
    return [
        *mark((2.4, -0.7, 1.9), (3.8, -0.6, 1.8), shade, 0.6, soft=1),
        *mark((3.8, 3, 2.6), (4.4, 2.6, 2.6), lips, 0.25, soft=1),
        *mark((2.1, -0.4, 0.2), (3.1, -0.5, 0.5), white, 0.9),
        *mark((4.3, -0.4, 0.2), (3.1, -0.5, 0.5), white, 0.9),
        *mark((3.1, -0.55, 0.56), (3.1, -0.55, 0.56), looks.iris, 1),
        *mark((3.1, -0.55, 0.24), (3.1, -0.55, 0.24), 0.3 * dark, 1),
        *mark((1.9, -0.55, 0.08), (3, -1.05, 0.16), dark, 0.85),
        *mark((4.6, -0.5, 0.1), (3, -1.05, 0.16), dark, 0.85),
        *mark((1.6, -2.5, 0.3), (3.6, -2.75, 0.3), 0.8 * looks.hair, 0.75),
        *mark((5.2, -2, 0.14), (3.6, -2.75, 0.3), 0.8 * looks.hair, 0.75),
        *mark((0.6, 3.95, 0.2), (1, 3.85, 0.22), dark, 0.6),
        *mark((1.9, 3.8, 0.3), (3, 6, 0.4), shade, 0.3, soft=1),
        *mark((0.5, 6.2, 0.42), (2.5, 5.9, 0.12), 0.9 * lips, 0.9),
        *mark((0, 7, 0.58), (2.2, 6.2, 0.18), lips, 0.9),
        *mark((0, 6.6, 0.08), (1.4, 6.45, 0.08), dark, 0.5),
        *mark((2.8, 5.7, 0.08), (1.4, 6.45, 0.08), dark, 0.5),
        *mark((0, 8.2, 0.6), (1.2, 8.1, 0.4), shade, 0.25, soft=1),
    ]


def _hair(looks: Looks) -> list[Doubles]:
    hair = partial(capsule, colour=looks.hair, blend=0.4, texture=Texture.HAIR)
    parting = 5 * (looks.build - 0.99) / 0.12
    parts = [hair((0, -4.4, -2, 8.3), (0, -4, -2, 8.3), depth=0.7)]
    for s in (-1, 1):
        parts.append(hair((parting, -9.4, 3.6, 2.4), (s * 5, -7.6, 2.6, 2.4)))
        parts.append(hair((s * 5, -7.6, 2.6, 2.4), (s * 7.2, -2, 1, 0.8)))
        if looks.hair_length > 0.55:
            parts.append(hair((s * 5.8, -5, 0, 2.6), (s * 7.6, 18 * looks.hair_length, -1.5, 2.6)))
    return parts
