"""Chooses what each training crop shows, and spoils it as cameras and scenes do."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from random import Random

import cv2
import numpy as np
from sklearn.cluster import MiniBatchKMeans

from handloop.detection.neural.landmark_net import PIXELS, framing, hand_angle, skin_balanced
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Boxes, Doubles, Floats, Image
from handloop.imaging.boxes import around, as_boxes, centres, covered, sizes
from handloop.imaging.crops import OUTSIDE
from handloop.training.degrade import darken_skin, degrade, recoloured, vary
from handloop.training.landmarks.subjects import Subjects
from handloop.training.landmarks.targets import Target
from handloop.training.landmarks.teacher import Annotation
from handloop.training.nets.canvas import Canvas, Place, any_colour
from handloop.training.nets.photos import Photo, Shape, outline

NEGATIVE_SHARE = 0.2
BOX_ONLY_ODDS = 0.6  # of a hand that the teacher could not read, beside one that it could
POSE_CLUSTERS = 200
SHOWN, GONE = 0.7, 0.92  # shares of the landmarks that are hidden; between them, no verdict


class CropMaker:
    def __init__(self, subjects: Sequence[Subjects]) -> None:
        self._photos = [one.photo for one in subjects]
        self._hands = [
            (one.photo, hand, annotation)
            for one in subjects
            for hand, annotation in zip(one.photo.hands, one.annotations, strict=True)
        ]
        self._odds = list(accumulate(_odds(self._hands)))
        self._cut_outs = [(p, hand) for p, hand, read in self._hands if read and hand.has_landmarks]
        self._alarms = [(one.photo, alarm) for one in subjects for alarm in one.false_alarms]
        self._faces = [(photo, face) for photo in self._photos for face in photo.faces or ()]

    def crop(self, random: Random) -> tuple[Image, Target]:
        """What `hand_crop` might give."""
        canvas, target = (self._empty if random.random() < NEGATIVE_SHARE else self._hand)(random)
        side = len(canvas.image)
        if random.random() < 0.15:
            self._paste_blob(canvas, random)
        if random.random() < 0.14:
            hidden = _hide(canvas.image, target.points[:, :2] * side, random)
            target = target.hidden(hidden > SHOWN, hidden > GONE)
        image = skin_balanced(cv2.resize(_spoiled(canvas.image, random), (PIXELS, PIXELS)))
        return (cv2.flip(image, 1), target.mirrored()) if random.random() < 0.5 else (image, target)

    def _hand(self, random: Random) -> tuple[Canvas, Target]:
        photo, hand, annotation = random.choices(self._hands, cum_weights=self._odds)[0]
        if annotation:
            hand = Shape(annotation.points[:, :2], hand.direction, hand.side)
        matrix, side = _view(hand, random)
        moved = hand.moved(matrix)
        if annotation and self._faces and random.random() < 0.08:
            canvas = self._empty(random, side)[0]
            canvas.paste_hand(photo, hand, matrix)
        else:
            canvas = Canvas(photo.warped(matrix, side, side, OUTSIDE), [moved])
        if annotation and random.random() < 0.08:
            canvas.glove(moved, random)
        if self._cut_outs and random.random() < 0.13:
            self._paste_neighbour(canvas, float(sizes(moved.box)), random)
        return canvas, Target.of(moved, annotation, matrix, side)

    def _empty(self, random: Random, side: int | None = None) -> tuple[Canvas, Target]:
        """A place that is no hand, though there may be one beside it."""
        for _ in range(20):
            photo, place = self._no_hand(random)
            matrix, length = _view(place, random, side)
            canvas = Canvas(photo.warped(matrix, length, length, OUTSIDE))
            middle = around(np.full(2, length / 2), np.full(2, 0.5 * length))
            taken = as_boxes([shape.moved(matrix).box for shape in (*photo.hands, *photo.ignore)])
            if max(covered(middle, taken).sum(), covered(taken, middle).max(initial=0)) < 0.2:
                return canvas, Target.absent()
        return Canvas(np.full_like(canvas.image, random.randrange(256))), Target.absent()

    def _no_hand(self, random: Random) -> tuple[Photo, Shape]:
        draw, angle = random.random(), random.uniform(0, math.tau)
        if draw < 0.45 and self._alarms:
            return random.choice(self._alarms)
        if draw < 0.65 and self._faces:
            photo, face = random.choice(self._faces)
            shift = np.array([random.gauss(0, 0.4), random.gauss(0.25, 0.5)])
            return photo, _beside(face.box, shift, random.uniform(0.5, 1.3), angle)
        photo, hand, _ = random.choice(self._hands)
        if draw < 0.8 and hand.has_landmarks:  # the forearm
            shift = -random.uniform(1, 2.4) * hand.direction
            return photo, _beside(hand.box, shift, 1, hand_angle(hand.points))
        shift = random.uniform(1, 3) * np.array([math.cos(angle), math.sin(angle)])
        return photo, _beside(hand.box, shift, 1, random.uniform(0, math.tau))

    def _paste_neighbour(self, canvas: Canvas, size: float, random: Random) -> None:
        """Another hand, further from the middle than the one that is to be read."""
        photo, hand = random.choice(self._cut_outs)
        scale = size * random.uniform(0.8, 1.2) / float(sizes(hand.box))
        x, y = centres(hand.box).tolist()
        place = Place(0, x, y, scale, random.uniform(0, math.tau), random.random() < 0.5)
        angle, side = random.uniform(0, math.tau), len(canvas.image)
        at = side / 2 + side * random.uniform(0.32, 0.55) * np.array(
            [math.cos(angle), math.sin(angle)]
        )
        canvas.paste_hand(photo, hand, place.matrix(*at))

    def _paste_blob(self, canvas: Canvas, random: Random) -> None:
        side, image = len(canvas.image), random.choice(self._photos).image
        top, left = (random.randrange(max(1, length - 40)) for length in image.shape[:2])
        centre = np.array([random.uniform(0.15, 0.85) * side for _ in "xy"])
        box = around(centre, np.full(2, side * random.uniform(0.25, 0.65)))
        canvas.paste_blob(image[top : top + 40, left : left + 40], box, random)


def _odds(hands: Sequence[tuple[Photo, Shape, Annotation | None]]) -> list[float]:
    """Small data sets, rare poses and hands with more detail count for more."""
    groups = Counter(photo.group for photo, _, _ in hands)
    shapes = np.array([_upright(read.points) for _, _, read in hands if read])
    clusters = MiniBatchKMeans(min(POSE_CLUSTERS, len(shapes)), random_state=0).fit_predict(shapes)
    rarities = iter((np.bincount(clusters)[clusters] * (clusters.max() + 1) / len(shapes)) ** -0.6)
    return [
        groups[photo.group] ** -0.15
        * min(float(sizes(hand.box)) / 40, 1)
        * (next(rarities) if read else BOX_ONLY_ODDS)
        for photo, hand, read in hands
    ]


def _upright(points: Floats) -> Floats:
    """A hand's shape, without its place, size or roll."""
    flat = (points[:, 0] + 1j * points[:, 1]) * np.exp(-1j * hand_angle(points[:, :2]))
    flat = (flat - flat.mean()) / flat.std()
    return np.concatenate([flat.real, flat.imag])


def _beside(box: Boxes, shift: Doubles | Floats, growth: float, angle: float) -> Shape:
    size = float(sizes(box))
    square = outline(around(centres(box) + size * shift, np.full(2, growth * size)), math.nan)
    return Shape(square.points, np.array([math.cos(angle), math.sin(angle)], np.float32))


def _view(hand: Shape, random: Random, side: int | None = None) -> tuple[Doubles, int]:
    """A map into a canvas, with the errors of the tracker's framing; and the canvas's side.

    The canvas has about the photo's own resolution, so that noise and blur have their true scale.
    """
    angle = hand_angle(hand.points) if hand.has_landmarks else math.atan2(*hand.direction[::-1])
    if math.isnan(angle):
        angle = random.gauss(-math.pi / 2, 0.9)
    by_landmarks = hand.has_landmarks and random.random() < 0.65
    centre, length = framing(Sighting(hand.box, 1, angle, hand.points if by_landmarks else None))
    rough = 2.0 if random.random() < 0.22 else 1.0
    x, y = (float(value) + length * random.gauss(0, 0.047 * rough) for value in centre)
    angle += random.gauss(0, random.choices((0.17, 0.5, 1.5), (75, 20, 5))[0])
    length *= math.exp(random.gauss(0, 0.1 * rough))
    side = side or round(min(max(length * random.uniform(0.7, 1.5), 40), PIXELS))
    matrix = Place(0, x, y, side / length, -math.pi / 2 - angle, False).matrix(side / 2, side / 2)
    return matrix, side


def _hide(image: Image, points: Floats, random: Random) -> float:
    """Cover a part, as a pillar or the picture's edge does. Returns the share of points hidden."""
    side, angle = len(image), random.uniform(0, 360)
    normal = np.array([math.cos(math.radians(angle)), math.sin(math.radians(angle))])
    near, width = side * random.uniform(-0.3, 0.3), side * random.choice((0.2, 0.4, 2, 2, 2))
    centre = side / 2 + (near + width / 2) * normal
    corners = cv2.boxPoints((centre.tolist(), (width, 2 * side), angle)).round().astype(np.int32)
    cv2.fillConvexPoly(image, corners, random.choice(((OUTSIDE,) * 3, any_colour(random))))
    return float((np.abs((points - centre) @ normal) < width / 2).mean())


def _spoiled(image: Image, random: Random) -> Image:
    if random.random() < 0.15:
        image = darken_skin(image, random)
    if random.random() < 0.04:
        image = cv2.convertScaleAbs(
            recoloured(image, random, 1, 0.1), alpha=random.uniform(0.35, 0.7)
        )
    if random.random() < 0.02:  # callers pass RGB for BGR
        image = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
    return (
        degrade(image, 0.55 * len(image), random) if random.random() < 0.4 else vary(image, random)
    )
