"""Photos held in memory, with each hand in a form that can be turned and scaled."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from handloop.imaging.arrays import Boxes, Doubles, Floats, Image
from handloop.imaging.boxes import as_boxes, centres, extents, ious, landmark_box, sizes
from handloop.training.dataset import Example

LANDMARKS = 21
SIDES: dict[str | None, int] = {"left": -1, "right": 1}
# To bound memory a photo is shrunk to the first side, unless its hands would get too small.
USUAL_SIDE_PX, MAX_SIDE_PX, SMALL_HAND_PX = 400, 640, 32
LENGTH_TO_WIDTH = 1.2  # of a typical hand's rotated box
ROUND = math.sqrt(2) - 1  # leaves a regular octagon, which is nearly an ellipse
NEARLY_SQUARE = 0.7


@dataclass(frozen=True, eq=False)
class Shape:
    """A hand as points, so that its box stays tight when the picture turns."""

    points: Floats
    """The 21 landmarks, or else eight corners of the outline."""
    direction: Floats
    """Unit vector from wrist to fingers; NaN if unknown."""
    side: int = 0
    """1 for a right hand, -1 for a left one and 0 if unknown."""

    @property
    def has_landmarks(self) -> bool:
        return len(self.points) == LANDMARKS

    @cached_property
    def box(self) -> Boxes:
        if self.has_landmarks:
            return landmark_box(self.points)
        return np.concatenate([self.points.min(axis=0), self.points.max(axis=0)])

    def moved(self, matrix: Doubles) -> Shape:
        direction = matrix[:, :2] @ self.direction
        direction /= math.hypot(*direction)
        mirrored = matrix[0, 0] * matrix[1, 1] < matrix[0, 1] * matrix[1, 0]
        side = -self.side if mirrored else self.side
        return Shape(transformed(self.points, matrix), direction.astype(np.float32), side)


@dataclass(frozen=True, eq=False)
class Photo:
    image: Image
    half: Image
    """At half size, for shrinking without aliasing."""
    group: str
    hands: list[Shape]
    ignore: list[Shape]
    faces: list[Shape] | None
    """None if faces were not labelled."""

    def warped(self, matrix: Doubles, width: int, height: int, fill: int) -> Image:
        """The pixels under a (2, 3) matrix that maps box coordinates."""
        source, linear = self.image, matrix[:, :2]
        if math.hypot(*linear[0]) < 0.6:
            source, linear = self.half, 2 * linear
        # OpenCV counts from pixel centres, boxes from pixel corners.
        shift = matrix[:, 2] + (linear.sum(axis=1) - 1) / 2
        return cv2.warpAffine(
            source, np.column_stack([linear, shift]), (width, height), borderValue=(fill,) * 3
        )


def load_photo(example: Example) -> Photo:
    image = example.read()
    longer, smallest = max(image.shape), sizes(example.boxes).min(initial=np.inf)
    scale = max(USUAL_SIDE_PX / longer, SMALL_HAND_PX / float(smallest))
    scale = min(scale, MAX_SIDE_PX / longer, 1.0)
    if scale < 1:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    matrix = scale * np.eye(2, 3)

    def regions(boxes: Boxes) -> list[Shape]:
        return [outline(box, math.nan).moved(matrix) for box in boxes]

    return Photo(
        image=image,
        half=cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
        group=example.group,
        hands=[shape.moved(matrix) for shape in _hands(example)],
        ignore=regions(example.ignore),
        faces=None if example.faces is None else regions(example.faces),
    )


def transformed(points: Floats, matrix: Doubles) -> Floats:
    moved: Floats = (points @ matrix[:, :2].T + matrix[:, 2]).astype(np.float32)
    return moved


def outline(box: Boxes, angle: float) -> Shape:
    """The likely outline of a hand that is known only by its upright box, and perhaps its angle."""
    direction = np.array([math.cos(angle), math.sin(angle)], np.float32)
    if math.isnan(angle):
        return Shape(centres(box) + _octagon(ROUND) * extents(box) / 2, direction)
    # At 45 degrees the upright box says nothing of length against width, so a weak prior decides.
    cos, sin = np.abs(direction)
    equations = np.array([[cos, sin], [sin, cos], [0.15, -0.15 * LENGTH_TO_WIDTH]])
    sides = np.abs(np.linalg.lstsq(equations, [*extents(box), 0])[0])
    axes = np.array([direction, [-direction[1], direction[0]]])
    points = centres(box) + (_octagon(NEARLY_SQUARE) * sides / 2) @ axes
    return Shape(points.astype(np.float32), direction)


def _octagon(side: float) -> Floats:
    half = np.array([[1, side], [side, 1], [-side, 1], [-1, side]], np.float32)
    return np.concatenate([half, -half])


def _hands(example: Example) -> list[Shape]:
    shapes = [outline(box, angle) for box, angle in zip(example.boxes, example.angles, strict=True)]
    for points in example.landmarks:
        overlaps = ious(as_boxes(landmark_box(points)), example.boxes)[0]
        best = int(overlaps.argmax())
        if overlaps[best] > 0.55:  # otherwise the landmarks are wrong, and the drawn box stands
            side = SIDES.get(example.sides[best], 0) if example.sides else 0
            shapes[best] = Shape(points, shapes[best].direction, side)
    return shapes
