"""A scripted scene, and the pictures and exact answers that it gives."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from handloop.evaluation.synthetic.body import (
    HEAD_CM,
    SHOULDER_CM,
    Looks,
    body_capsules,
    choose_looks,
)
from handloop.evaluation.synthetic.lighting import Light, choose_light
from handloop.evaluation.synthetic.limbs import Limb, pose_limb
from handloop.evaluation.synthetic.poses import HAND_CM
from handloop.evaluation.synthetic.room import draw_post, draw_room
from handloop.evaluation.synthetic.script import Drift, Person, Post
from handloop.evaluation.synthetic.sculpting import OWNER, PAINT, placed, sculpt
from handloop.evaluation.synthetic.sprites import Sprite, between_pixels
from handloop.imaging.arrays import Bytes, Image
from handloop.imaging.boxes import landmark_box
from handloop_types import BadInputError, Box, Points, Side

_NOISE_SLACK = 64  # each frame cuts its noise from a sheet this much larger than the picture
_LENS_BLUR_PX = 0.55


@dataclass(frozen=True, eq=False)
class TrueHand:
    """Where a hand really is, whether or not it can be seen."""

    id: int
    """Counts from 1 through the scene's people and their hands."""
    side: Side
    box: Box
    """Not cut to the picture."""
    landmarks: Points
    arm: float
    """Direction from wrist to elbow in radians, clockwise from +x."""
    visible: float
    """The share of the hand that is neither hidden nor outside the picture, to a few hundredths."""


@dataclass(frozen=True, eq=False)
class Shot:
    image: Image
    time_s: float
    hands: tuple[TrueHand, ...]
    """Every hand of the scene, those out of sight too."""


@dataclass(frozen=True, eq=False)
class _Stage:
    """What is drawn once."""

    light: Light
    room: Image
    """If it moves, it is tiled 3x3 with its mirror images, so that any window can be cut."""
    looks: list[Looks]
    bodies: list[Sprite]
    posts: list[Sprite]
    noise: Bytes
    """With 128 for none."""


@dataclass(frozen=True)
class Scene:
    """People in a room. The seed chooses the room, the light, and whatever a `Person` leaves open.

    For example, a hand that closes as it moves:

        hand = ScriptedHand("right", {0: Placement(200, 240), 1: Placement(300, 200, pose="fist")})
        shots = Scene(people=(Person((hand,)),), duration_s=1.5).shots()
    """

    seed: int = 0
    width: int = 640
    height: int = 480
    duration_s: float = 4.0
    people: tuple[Person, ...] = ()
    """From back to front."""
    occluders: tuple[Post, ...] = ()
    background_motion: Drift | None = None
    noise: float = 2.0
    """The sensor's standard deviation in grey levels."""

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 1:
            raise BadInputError(f"A scene must be at least 1x1, not {self.width}x{self.height}.")
        if not 0 < self.duration_s < math.inf:
            raise BadInputError(f"A scene must last more than 0 seconds, not {self.duration_s}.")
        if self.seed < 0:
            raise BadInputError(f"A scene's seed must be 0 or more, not {self.seed}.")

    def shots(self, fps: float = 30) -> Iterator[Shot]:
        """Every frame from time 0 up to, but not at, `duration_s`."""
        if not 0 < fps < math.inf:
            raise BadInputError(f"The frame rate must be above 0, not {fps}.")
        count = math.ceil(round(self.duration_s * fps, 6))
        return (self.render(index / fps) for index in range(count))

    def render(self, time_s: float) -> Shot:
        """The scene at any moment. It does not depend on what was rendered before."""
        if not math.isfinite(time_s):
            raise BadInputError(f"The time must be a finite number of seconds, not {time_s}.")
        stage = self._stage
        image = self._background(time_s)
        owners = np.zeros((self.height, self.width), np.uint8)
        limbs: list[Limb] = []
        for person, looks, body in zip(self.people, stage.looks, stage.bodies, strict=True):
            _drifted(body, person.drift, time_s).paste(image, owners)
            own = _pose_limbs(person, looks, len(limbs) + 1, time_s)
            if own:
                capsules = np.vstack([limb.capsules for limb in own])
                # Fixed for the whole scene, so that textures do not swim.
                px_per_cm = max(hand.at(0).size for hand in person.hands) / HAND_CM
                arms = sculpt(capsules, stage.light, px_per_cm, (self.width, self.height))
                arms.paste(image, owners)
            limbs += own
        for post, sprite in zip(self.occluders, stage.posts, strict=True):
            _drifted(sprite, post.drift, time_s).paste(image, owners)

        sides = [hand.side for person in self.people for hand in person.hands]
        hands = (_truth(i + 1, sides[i], limb, owners) for i, limb in enumerate(limbs))
        return Shot(self._photograph(image, time_s), time_s, tuple(hands))

    @cached_property
    def _stage(self) -> _Stage:
        # Separate streams, so that adding a person or a post changes nothing else.
        for_room, for_people, for_posts, for_noise = np.random.default_rng(self.seed).spawn(4)
        light = choose_light(for_room)
        looks = [choose_looks(person, for_people) for person in self.people]
        sheet = (self.height + _NOISE_SLACK, self.width + _NOISE_SLACK)
        grey, colour = (for_noise.standard_normal((*sheet, n), np.float32) for n in (1, 3))
        noise = 128.5 + self.noise * (0.8 * grey + 0.6 * colour)
        room = draw_room(self.width, self.height, light, for_room)
        if self.background_motion is not None:
            room = np.pad(room, ((0, 2 * self.height), (0, 2 * self.width), (0, 0)), "symmetric")
        return _Stage(
            light=light,
            room=room,
            looks=looks,
            bodies=[_draw_body(*pair, light) for pair in zip(self.people, looks, strict=True)],
            posts=[draw_post(post, self.height, light, for_posts) for post in self.occluders],
            noise=noise.clip(0, 255).astype(np.uint8),
        )

    def _background(self, time_s: float) -> Image:
        room = self._stage.room
        if self.background_motion is None:
            return room.copy()
        dx, dy = self.background_motion(time_s)
        left, top = math.floor(-dx), math.floor(-dy)
        window = room[top % (2 * self.height) :, left % (2 * self.width) :]
        return between_pixels(window[: self.height + 1, : self.width + 1], -dx - left, -dy - top)

    def _photograph(self, image: Image, time_s: float) -> Image:
        rng = np.random.default_rng([self.seed, abs(round(time_s * 1e6))])
        x, y = rng.integers(_NOISE_SLACK, size=2)
        noise = self._stage.noise[y : y + self.height, x : x + self.width]
        blurred = cv2.GaussianBlur(image, (3, 3), _LENS_BLUR_PX)
        return np.asarray(cv2.addWeighted(blurred, 1, noise, 1, -128), np.uint8)


def _drifted(sprite: Sprite, drift: Drift | None, time_s: float) -> Sprite:
    return sprite if drift is None else sprite.moved(*drift(time_s))


def _draw_body(person: Person, looks: Looks, light: Light) -> Sprite:
    sides = {hand.side for hand in person.hands}
    armless = [sign for sign, side in ((-1, "right"), (1, "left")) if side not in sides]
    scale = person.size / HEAD_CM
    capsules = placed(body_capsules(looks, armless), scale, (person.x, person.y, 0))
    return sculpt(capsules, light, scale)


def _pose_limbs(person: Person, looks: Looks, first_id: int, time_s: float) -> list[Limb]:
    scale = person.size / HEAD_CM
    dx, dy = person.drift(time_s) if person.drift else (0, 0)
    limbs = []
    for hand_id, hand in enumerate(person.hands, first_id):
        out = SHOULDER_CM[0] * (-1 if hand.side == "right" else 1)
        shoulder = [person.x + dx + out * scale, person.y + dy + SHOULDER_CM[1] * scale, scale]
        limbs.append(pose_limb(hand, hand_id, hand.at(time_s), np.array(shoulder), looks))
    return limbs


def _truth(hand_id: int, side: Side, limb: Limb, owners: Bytes) -> TrueHand:
    landmarks = limb.landmarks.astype(np.float32)
    x0, y0, x1, y1 = landmark_box(landmarks).tolist()
    visible = _visible_share(hand_id, limb, owners)
    return TrueHand(hand_id, side, (x0, y0, x1, y1), landmarks, limb.arm, visible)


def _visible_share(hand_id: int, limb: Limb, owners: Bytes) -> float:
    """Sampled on a grid over the hand's silhouette, kept a little inside its soft edge."""
    solid = limb.capsules[(limb.capsules[:, OWNER] == hand_id) & (limb.capsules[:, PAINT] == 0)]
    ends, radii = solid[:, :8].reshape(-1, 2, 4)[..., :2], solid[:, [3, 7]].min(axis=1)
    step, corner = radii.min() / 3, ends.min(axis=(0, 1)) - radii.max()
    cells = np.rint((ends - corner) / step).astype(int)
    silhouette = np.zeros(cells.max(axis=(0, 1))[::-1] + math.ceil(radii.max() / step), np.uint8)
    widths = np.maximum(2 * ((radii - 0.7) // step - 1), 1).astype(int)
    for (start, end), width in zip(cells.tolist(), widths.tolist(), strict=True):
        cv2.line(silhouette, start, end, 1, width)
    y, x = np.rint(np.argwhere(silhouette) * step + corner[::-1]).astype(int).T
    inside = (x >= 0) & (x < owners.shape[1]) & (y >= 0) & (y < owners.shape[0])
    return float(np.sum(owners[y[inside], x[inside]] == hand_id) / len(x))
