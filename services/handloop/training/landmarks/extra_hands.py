"""More hands than the photos have: those that the tracker follows in clips, and rendered ones."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np

from handloop.evaluation.synthetic import POSES, Person, Placement, Pose, Scene, ScriptedHand
from handloop.imaging.arrays import Floats, Image
from handloop.imaging.boxes import centres, extents, landmark_box
from handloop.imaging.crops import crop
from handloop.tracking.tracker import Tracker
from handloop.training.nets.photos import Photo, Shape, outline
from handloop_client.video import Video

AROUND, MOST_PX = 2.6, 208  # a cutting's side, in hand lengths and in pixels
NEW_SHAPE, MOVED = 0.05, 0.4  # hand lengths since the last cutting of that hand
RENDERS_PER_SCENE = 12


def hands_in_clip(clip: Path) -> Iterator[Photo]:
    """A cutting of each hand, whenever it has changed its shape or moved."""
    tracker, last = Tracker(), dict[int, Floats]()
    for shot in Video(clip):
        hands = tracker.update(shot.image, shot.time_s).hands
        every = {hand.id: hand.landmarks for hand in hands if hand.landmarks is not None}
        for hand in hands:
            points = every[hand.id]
            change = (points - last.get(hand.id, 0)) / extents(landmark_box(points)).max()
            shift = change.mean(axis=0)
            bend = np.linalg.norm(change - shift, axis=1).mean()
            if hand.observed and (bend > NEW_SHAPE or math.hypot(*shift) > MOVED):
                last[hand.id] = points
                others = [own for number, own in every.items() if number != hand.id]
                yield _cutting(shot.image, points, others, 0, f"clips of {clip.parent.name}")


def rendered_hands(seed: int) -> Iterator[Photo]:
    """They stand in for the poses and views that no photo shows."""

    def path(time_s: float) -> Placement:
        random = Random(f"{seed}/{time_s}")
        x, y = random.uniform(110, 210), random.uniform(100, 200)
        roll, yaw, pitch = random.gauss(0, 0.7), random.uniform(0, math.tau), random.gauss(0.1, 0.5)
        return Placement(
            x, y, 80, roll, _any_pose(random), random.choice((yaw, yaw / 5 - 0.6)), pitch
        )

    person = Person((ScriptedHand("left" if seed % 2 else "right", path),), 160, 80)
    scene = Scene(1000 + seed, 320, 320, people=(person,))
    for time_s in range(RENDERS_PER_SCENE):
        shot = scene.render(time_s)
        side = 1 if shot.hands[0].side == "right" else -1
        yield _cutting(shot.image, shot.hands[0].landmarks, [], side, "rendered")


def _any_pose(random: Random) -> Pose:
    poses = list(POSES.values())
    fingers = tuple(random.choice(poses).fingers[finger] for finger in range(4))
    mixed = Pose(random.choice(poses).thumb, fingers)
    return random.choice(poses).towards(mixed, random.choice((0, 1, random.random())))


def _cutting(
    image: Image, points: Floats, others: Sequence[Floats], side: int, group: str
) -> Photo:
    box = landmark_box(points)
    length = AROUND * float(extents(box).max())
    cut = crop(image, centres(box), length, min(round(length), MOST_PX))
    own, *rest = ((one - cut.origin) / cut.axes[0, 0] for one in (points, *others))
    hand = Shape(own, (own[9] - own[0]) / (math.dist(own[9], own[0]) + 1e-6), side)
    half = cv2.resize(cut.image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    ignore = [outline(landmark_box(one), math.nan) for one in rest]
    return Photo(cut.image, half, group, [hand], ignore, None)
