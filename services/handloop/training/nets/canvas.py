"""A training picture under construction, and the things that can be laid over it."""

import math
from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from handloop.imaging.arrays import Boxes, Doubles, Floats, Image
from handloop.imaging.boxes import as_boxes, centres, covered, grown, sizes
from handloop.training.degrade import smeared
from handloop.training.nets.photos import Photo, Shape

MIN_SHOWN = 0.33  # of a hand's box; with less in view the hand is neither positive nor negative
MIN_SIZE_PX = 8.0
PALM = [0, 1, 2, 5, 9, 13, 17]
FINGERS = [[0, 1, 2, 3, 4], *([0, *range(base, base + 4)] for base in (5, 9, 13, 17))]
SUBPIXEL_BITS = 3


@dataclass(frozen=True)
class Place:
    """Where a crop looks: a point of a photo, and the scale and angle at which it is shown."""

    photo: int
    x: float
    y: float
    scale: float
    angle: float
    mirrored: bool

    def matrix(self, to_x: float, to_y: float) -> Doubles:
        """The (2, 3) map that brings the point to this position."""
        cos, sin = self.scale * math.cos(self.angle), self.scale * math.sin(self.angle)
        flip = -1 if self.mirrored else 1
        linear = np.array([[flip * cos, -sin], [flip * sin, cos]])
        return np.column_stack([linear, [to_x, to_y] - linear @ [self.x, self.y]])


@dataclass(eq=False)
class Canvas:
    image: Image
    hands: list[Shape] = field(default_factory=list)
    ignore: list[Boxes] = field(default_factory=list)
    faces: Boxes | None = None
    """None if faces were not labelled."""

    @classmethod
    def cut(cls, photo: Photo, matrix: Doubles, width: int, height: int, fill: int) -> Canvas:
        canvas = cls(photo.warped(matrix, width, height, fill))
        canvas.ignore = [shape.moved(matrix).box for shape in photo.ignore]
        if photo.faces is not None:
            canvas.faces = as_boxes([face.moved(matrix).box for face in photo.faces])
        for hand in photo.hands:
            canvas._add(hand.moved(matrix))
        return canvas

    @property
    def bounds(self) -> Boxes:
        return np.array([0, 0, self.image.shape[1], self.image.shape[0]], np.float32)

    @property
    def boxes(self) -> Boxes:
        return as_boxes([hand.box for hand in self.hands])

    def paste_hand(self, photo: Photo, hand: Shape, matrix: Doubles) -> None:
        """Lay a hand that has landmarks on top, unless it would hide too much of another."""
        hand = hand.moved(matrix)
        box = hand.box
        if self.hands and covered(self.boxes, box).max() > 0.55:
            return
        window = self._window(grown(box, 2.0))
        if window is None:
            return
        pixels, corner = window
        height, width = pixels.shape[:2]
        source = photo.warped(
            matrix - np.column_stack([np.zeros((2, 2)), corner]), width, height, 0
        )
        _blend(pixels, source, _silhouette(hand.points - corner, pixels, forearm=True))
        self._add(hand)

    def paste_blob(self, texture: Image, box: Boxes, random: Random) -> None:
        """Lay a piece of something else on top, so that a seam is no sign of a hand."""
        window = self._window(box)
        if window is None or (self.hands and covered(self.boxes, box).max() > 0.45):
            return
        pixels = window[0]
        height, width = pixels.shape[:2]
        mask = np.zeros((height, width), np.uint8)
        for _ in range(2):
            axes = (width * random.uniform(0.6, 0.95), height * random.uniform(0.2, 0.7))
            cv2.ellipse(mask, ((width / 2, height / 2), axes, random.uniform(0, 180)), (255,), -1)
        texture = cv2.resize(texture, (width, height))
        _blend(pixels, _dyed(texture, random) if random.random() < 0.5 else texture, mask)

    def glove(self, hand: Shape, random: Random) -> None:
        """Recolour a hand that has landmarks, keeping some of its shading."""
        window = self._window(hand.box)
        if window is None:
            return
        pixels, corner = window
        mask = _silhouette(hand.points - corner, pixels, forearm=False)
        _blend(pixels, _dyed(pixels, random), mask)

    def smear(self, box: Boxes, random: Random) -> None:
        """Blur what is in a box, as if it alone had moved."""
        window = self._window(grown(box, 1.7))
        if window is None:
            return
        pixels = window[0]
        height, width = pixels.shape[:2]
        ellipse = ((width / 2, height / 2), (0.95 * width, 0.95 * height), 0)
        mask = cv2.ellipse(np.zeros((height, width), np.uint8), ellipse, (255,), -1)
        length_px = random.uniform(0.15, 0.5) * float(sizes(box))
        _blend(pixels, smeared(pixels, length_px, random), cv2.blur(mask, (5, 5)))

    def draw_bar(self, box: Boxes, random: Random) -> None:
        """A flat bar across a box, hiding up to about half of it."""
        size = float(sizes(box))
        x, y = (float(value) + size * random.uniform(-0.45, 0.45) for value in centres(box))
        sides = (size * random.choice((0.8, 2, 20, 20)), size * random.uniform(0.15, 0.55))
        angle = random.choice((0, 90, 90, random.uniform(0, 180)))
        corners = cv2.boxPoints(((x, y), sides, angle)).round().astype(np.int32)
        mask = cv2.fillConvexPoly(np.zeros(self.image.shape[:2], np.uint8), corners, (1,))
        cv2.fillConvexPoly(self.image, corners, any_colour(random))
        hands, self.hands = self.hands, []
        for hand in hands:
            x0, y0, x1, y1 = hand.box.clip(0).astype(int)
            under = mask[y0 : y1 + 1, x0 : x1 + 1]
            self._add(hand, hidden=float(under.mean()) if under.size else 0.0)

    def _add(self, hand: Shape, hidden: float = 0.0) -> None:
        box = hand.box
        shown = covered(box, self.bounds)[0, 0] * (1 - hidden)
        if shown >= MIN_SHOWN and sizes(box) >= MIN_SIZE_PX:
            self.hands.append(hand)
        elif shown > 0.05:
            self.ignore.append(box)

    def _window(self, box: Boxes) -> tuple[Image, Floats] | None:
        """A view of the pixels in a box, and its top left corner."""
        x0, y0, x1, y1 = box.clip(0).astype(int)
        pixels = self.image[y0:y1, x0:x1]
        return (pixels, np.array([x0, y0], np.float32)) if min(pixels.shape[:2]) > 3 else None


def any_colour(random: Random) -> tuple[float, ...]:
    grey, spread = random.uniform(10, 240), random.choice((0, 20, 80))
    return tuple(min(255, max(0, random.gauss(grey, spread))) for _ in range(3))


def _dyed(pixels: Image, random: Random) -> Image:
    """In one new colour, with some of the old shading."""
    colour, mean = np.array(any_colour(random)), sum(cv2.mean(pixels)) / 3 + 1
    shading = random.uniform(0.5, 1.0) * (colour if random.random() < 0.5 else np.full(3, mean))
    mixing = np.repeat(shading[:, None] / (3 * mean), 3, axis=1)
    return cv2.transform(pixels, np.column_stack([mixing, colour - shading]))


def _silhouette(landmarks: Floats, like: Image, forearm: bool) -> Image:
    palm = max(math.dist(landmarks[0], landmarks[9]), 1.4 * math.dist(landmarks[5], landmarks[17]))
    mask = np.zeros(like.shape[:2], np.uint8)
    points = (landmarks * 2**SUBPIXEL_BITS).astype(np.int32)

    def stroke(lines: list[np.ndarray], level: int, width: float) -> None:
        thickness = max(1, round(width * palm))
        cv2.polylines(mask, lines, False, (level,), thickness, shift=SUBPIXEL_BITS)

    # The forearm fades out, as an arm that ended at the wrist would give pasted hands away.
    for length, level in ((1.1, 90), (0.8, 180), (0.5, 255)) if forearm else ((0.0, 255),):
        end = points[0] + length * (points[0] - points[9])
        stroke([np.array([points[0], end], np.int32)], level, 0.55)
    cv2.fillConvexPoly(mask, cv2.convexHull(points[PALM]), (255,), shift=SUBPIXEL_BITS)
    stroke([points[finger] for finger in FINGERS], 255, 0.24)
    stroke([points[[2, 1, 0, 17]]], 255, 0.36)
    return mask


def _blend(pixels: Image, source: Image, mask: Image) -> None:
    share = cv2.GaussianBlur(mask, (3, 3), 0).astype(np.float32) / 255
    pixels[:] = cv2.blendLinear(source, pixels, share, 1 - share)
