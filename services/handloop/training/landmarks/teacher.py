"""Model-labels each hand in 3D, with the mean of several readings by MediaPipe's landmark net."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from handloop.detection.neural.landmark_net import LargeNet, hand_angle, large_crop, reading_of
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Floats
from handloop.imaging.boxes import extents, grown, landmark_box, overlap
from handloop.imaging.frame import Frame
from handloop.training.nets.photos import Shape

VIEWS = ((0.0, 1.0, True), (0.12, 1.08, False), (-0.12, 0.95, True))  # turn, growth, mirror
LEAST_PRESENCE, LEAST_IOU = 0.6, 0.5
FAIR_SPREAD, MOST_SPREAD = 0.04, 0.1  # of the readings round their mean, in hand lengths


@dataclass(frozen=True, eq=False)
class Annotation:
    """A hand in 3D, on the axes of its photo."""

    points: Floats
    """(21, 3) in pixels, with the net's own scale of depth."""
    world: Floats
    """(21, 3) in metres."""
    rightness: float
    weight: float
    """From 0 to 1: how well the readings agreed."""


def annotate(net: LargeNet, frame: Frame, hand: Shape) -> Annotation | None:
    """None if the net cannot read this hand, or reads it differently each time."""
    first = max(
        (_read(net, frame, guess, False) for guess in _guesses(hand)), key=lambda r: r.weight
    )
    if first.weight < LEAST_PRESENCE:
        return None
    landmarks, readings = first.points[:, :2], [first] if hand.has_landmarks else []
    box = landmark_box(landmarks)
    for turn, growth, mirror in VIEWS:
        guess = Sighting(box, 1, hand_angle(landmarks) + turn, landmarks).fitted_to(
            grown(box, growth)
        )
        readings.append(_read(net, frame, guess, mirror))
    every = np.array([reading.points for reading in readings])
    points = every.mean(axis=0)
    box = landmark_box(points[:, :2])
    spread = np.linalg.norm((every - points)[..., :2], axis=2).mean() / extents(box).max()
    presence = np.mean([reading.weight for reading in readings])
    if presence < LEAST_PRESENCE or spread > MOST_SPREAD or overlap(box, hand.box) < LEAST_IOU:
        return None
    rightness = float(np.mean([reading.rightness for reading in readings]))
    if hand.side:  # that may have come from the arm, which the crop does not show
        rightness = (rightness + (hand.side > 0)) / 2
    world = np.mean([reading.world for reading in readings], axis=0)
    return Annotation(points, world, rightness, float(1 / (1 + (spread / FAIR_SPREAD) ** 2)))


def _guesses(hand: Shape) -> list[Sighting]:
    if hand.has_landmarks:
        return [Sighting(hand.box, 1, hand_angle(hand.points), hand.points)]
    angle = math.atan2(*hand.direction[::-1])
    angles = [-math.pi / 2, math.pi / 6, 5 * math.pi / 6] if math.isnan(angle) else [angle]
    return [Sighting(hand.box, 1, angle) for angle in angles]


def _read(net: LargeNet, frame: Frame, guess: Sighting, mirror: bool) -> Annotation:
    """One reading, whose weight is its presence."""
    cut = large_crop(frame, guess)
    reading = reading_of(net.run(cv2.flip(cut.image, 1) if mirror else cut.image), cut)
    assert reading.solid is not None
    (points, world), rightness = reading.solid, reading.rightness
    if mirror:
        points[:, 0], world[:, 0] = len(cut.image) - points[:, 0], -world[:, 0]
        rightness = 1 - rightness
    step = math.hypot(*cut.axes[0])
    points = np.column_stack([cut.to_picture(points[:, :2]), step * points[:, 2]])
    world = np.column_stack([world[:, :2] @ cut.axes / step, world[:, 2]])
    return Annotation(points, world, rightness, reading.score)
