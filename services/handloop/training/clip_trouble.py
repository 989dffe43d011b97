"""Makes a clip look as if it had been filmed from elsewhere, or in worse conditions."""

import math
from collections.abc import Iterable, Iterator
from random import Random

import cv2
import numpy as np

from handloop.imaging.arrays import Boxes, Doubles, Image
from handloop.imaging.boxes import as_boxes, landmark_box
from handloop.training.clips import Shot, Truth
from handloop.training.degrade import recoloured
from handloop.training.nets.canvas import Canvas
from handloop.training.nets.photos import Shape, transformed

LIGHTS = ("dark", "grey", "grey", "tinted", "swapped")
KINDS = (*LIGHTS, "shaken", "hidden", "hidden", "gloved", "gloved", "far", "near", "turned")


class Trouble:
    """One or two kinds of trouble, with settings that hold for the whole clip."""

    def __init__(self, random: Random) -> None:
        self._kinds = kinds = set(random.sample(KINDS, random.choice((1, 1, 2))))
        self._seed, self._rng = random.random(), np.random.default_rng(random.getrandbits(32))
        scales = (0.3, 0.7) if "far" in kinds else (1.3, 2) if "near" in kinds else (0.8, 1.1)
        self._scale = random.uniform(*scales)
        self._degrees = random.uniform(0, 360) if "turned" in kinds else random.gauss(0, 5)
        self._swing, self._hz = random.uniform(0.03, 0.1), random.uniform(0.7, 2)
        self._light, self._noise = random.uniform(0.12, 0.4), random.uniform(2, 5)
        self._bar = random.uniform(0.1, 0.35), random.uniform(0.2, 0.8) * random.choice((-1, 1))
        self._bar_start, self._bar_colour = random.random(), [random.randrange(200) for _ in "bgr"]

    def over(self, shots: Iterable[Shot]) -> Iterator[Shot]:
        return (self._apply(*shot) for shot in shots)

    def _apply(self, image: Image, time_s: float, truth: Truth | None) -> Shot:
        height, width = image.shape[:2]
        if "gloved" in self._kinds and truth:
            canvas = Canvas(image.copy())
            for points in truth.landmarks:
                canvas.glove(Shape(points, points[9] - points[0]), Random(self._seed))
            image = canvas.image
        matrix = cv2.getRotationMatrix2D((width / 2, 0.6 * height), self._degrees, self._scale)
        phase, shaken = math.tau * self._hz * time_s, "shaken" in self._kinds
        matrix[0, 2] += shaken * self._swing * width * math.sin(phase)
        if self._scale < 0.6:
            image = cv2.blur(image, (3, 3))
        image = cv2.warpAffine(image, matrix, (width, height), borderValue=self._bar_colour)
        if shaken:
            smear = self._swing * self._hz * width * abs(math.cos(phase)) / 8
            image = cv2.blur(image, (1 + 2 * round(smear), 1))
        if "hidden" in self._kinds:
            share, speed = self._bar
            left = ((self._bar_start + speed * time_s) % (1 + share) - share) * width
            image[:, max(0, int(left)) : max(0, int(left + share * width))] = self._bar_colour
        return self._relit(image), time_s, truth and moved(truth, matrix, width, height)

    def _relit(self, image: Image) -> Image:
        if self._kinds & {"grey", "tinted"}:
            image = recoloured(image, Random(self._seed), float("grey" not in self._kinds), 0.4)
        if "swapped" in self._kinds:
            image = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
        if "dark" in self._kinds:
            noise = self._rng.integers(0, 256, image.shape, np.uint8)
            weight = self._noise / 74  # the standard deviation of a random byte
            return cv2.addWeighted(image, self._light, noise, weight, -127.5 * weight)
        return image


def moved(truth: Truth, matrix: Doubles, width: int, height: int) -> Truth:
    def hulls(boxes: Boxes) -> Boxes:
        corners = [
            transformed(box[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2), matrix) for box in boxes
        ]
        return as_boxes([(*points.min(axis=0), *points.max(axis=0)) for points in corners])

    landmarks = [transformed(points, matrix) for points in truth.landmarks]
    whole = len(landmarks) == len(truth.boxes) and matrix[0, 1] != 0  # turned boxes would swell
    boxes = as_boxes(list(map(landmark_box, landmarks))) if whole else hulls(truth.boxes)
    return Truth(boxes.clip(0, [width, height] * 2), hulls(truth.ignore), landmarks)
