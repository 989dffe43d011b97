"""Chooses what each training crop shows.

Time on the CPU limits the net, not data. So crops are packed with hands, and about half are left
mild: a net that only ever sees trouble learns slowly.
"""

import math
from collections import Counter, deque
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from random import Random

import cv2
import numpy as np

from handloop.detection.neural.proposal_net import MID_GREY
from handloop.imaging.arrays import Boxes, Doubles
from handloop.imaging.boxes import around, centres, sizes
from handloop.training.degrade import darken_skin, degrade, vary
from handloop.training.nets.canvas import Canvas, Place
from handloop.training.nets.photos import Photo, Shape

USUAL_SIZE_PX = 32.0
MIN_TILE_PX = 64
MAX_ZOOM = 4.0
FALSE_ALARMS_KEPT = 2000
# Shares of the tiles; the rest are centred on a hand.
FALSE_ALARM_SHARE, FACE_SHARE, EMPTY_SHARE = 0.12, 0.09, 0.03
# Further shares in the biggest crops: any part of any photo, and one large hand. With many
# more large hands, or all in the middle, the net takes any cell far from a border for one.
ANYWHERE_SHARE, LARGE_SHARE = 0.25, 0.22
BIGGEST_PX = 256
SEARCH_SCALES = (0.12, 2.5)  # of a photo, which covers the sizes at which a search meets things
FACE_SIZES_PX = (10, 200)
GLOVE_ODDS, SMEAR_ODDS, SWAPPED_ODDS = 0.08, 0.05, 0.04
LARGE_SOURCE_PX = 50  # a smaller hand has too little detail to be shown large


@dataclass(frozen=True, eq=False)
class Tile:
    """A part of a crop that is cut from one photo."""

    canvas: Canvas
    left: int
    top: int
    place: Place
    matrix: Doubles

    def place_at(self, x: float, y: float) -> Place:
        """The place in the photo that shows at this point of the crop."""
        source = cv2.invertAffineTransform(self.matrix) @ [x - self.left, y - self.top, 1]
        return replace(self.place, x=float(source[0]), y=float(source[1]))


class CropMaker:
    def __init__(self, photos: list[Photo]) -> None:
        self._photos = photos
        self._hands = [(index, hand) for index, photo in enumerate(photos) for hand in photo.hands]
        # A small data set counts for somewhat more than its size, for the variety it brings.
        counts = Counter(photos[index].group for index, _ in self._hands)
        self._odds = list(accumulate(counts[photos[i].group] ** -0.25 for i, _ in self._hands))
        self._large = [(i, hand) for i, hand in self._hands if sizes(hand.box) > LARGE_SOURCE_PX]
        self._cut_outs = [(index, hand) for index, hand in self._hands if hand.has_landmarks]
        self._faces = [
            (i, face.box) for i, photo in enumerate(photos) for face in photo.faces or ()
        ]
        self._empty = [i for i, photo in enumerate(photos) if not photo.hands and not photo.ignore]
        self.false_alarms: deque[Place] = deque(maxlen=FALSE_ALARMS_KEPT)
        """Places where the net saw a hand that is not there. Each is shown once more."""

    def crop(self, side: int, random: Random) -> list[Tile]:
        """Tiles that fill a square."""
        columns, rows = [0, side], [0, side]
        if side >= 2 * MIN_TILE_PX:
            for cuts in (columns, rows):
                if random.random() < 0.3:
                    cuts.insert(1, random.randrange(MIN_TILE_PX, side - MIN_TILE_PX + 1, 8))
        return [
            self._tile(left, top, right - left, bottom - top, random)
            for left, right in pairwise(columns)
            for top, bottom in pairwise(rows)
        ]

    def background(self, side: int, random: Random) -> list[Tile]:
        """Any part of any photo, at any scale, in which to look for false alarms."""
        place, _ = self._somewhere_in(random.randrange(len(self._photos)), random)
        matrix = place.matrix(side / 2, side / 2)
        canvas = Canvas.cut(self._photos[place.photo], matrix, side, side, MID_GREY)
        return [Tile(canvas, 0, 0, place, matrix)]

    def _tile(self, left: int, top: int, width: int, height: int, random: Random) -> Tile:
        place, size = self._choose(min(width, height), random)
        margin = min(0.25, 0.5 * size / min(width, height) + 0.05) * (random.random() > 0.25)
        x, y = (side * random.uniform(margin, 1 - margin) for side in (width, height))
        matrix = place.matrix(x, y)
        stretch = math.exp(random.gauss(0, 0.06))
        matrix[0] = stretch * matrix[0] + [0, 0, (1 - stretch) * x]
        fill = random.choice((MID_GREY, random.randrange(256)))
        canvas = Canvas.cut(self._photos[place.photo], matrix, width, height, fill)
        self._lay_over(canvas, around(np.array([x, y]), np.array([size, size])), random)
        if random.random() < 0.15:
            canvas.image = darken_skin(canvas.image, random)
        if random.random() < 0.42:
            smallest = float(sizes(canvas.boxes).min(initial=size))
            canvas.image = degrade(canvas.image, smallest, random)
        else:
            canvas.image = vary(canvas.image, random)
        if random.random() < SWAPPED_ODDS:  # callers pass RGB for BGR
            canvas.image = cv2.cvtColor(canvas.image, cv2.COLOR_BGR2RGB)
        return Tile(canvas, left, top, place, matrix)

    def _choose(self, room: int, random: Random) -> tuple[Place, float]:
        """A place, and the size in the crop of what is there."""
        draw = random.random()
        roominess = (room - MIN_TILE_PX) / (BIGGEST_PX - MIN_TILE_PX)
        if self._large and 1 - draw < roominess * LARGE_SHARE:
            index, hand = random.choice(self._large)
            return _showing(index, hand.box, room * random.uniform(0.45, 0.9), 0.45, random)
        if draw < FALSE_ALARM_SHARE and len(self.false_alarms) > 50:
            self.false_alarms.rotate(random.randrange(len(self.false_alarms)))
            place = self.false_alarms.pop()
            return replace(place, angle=place.angle + random.gauss(0, 0.15)), USUAL_SIZE_PX
        draw -= FALSE_ALARM_SHARE
        if 0 <= draw < FACE_SHARE and self._faces:
            index, face = random.choice(self._faces)
            # Round the face and below it lie ears, neck, collar and microphone.
            shift = float(sizes(face)) * np.array([random.gauss(0, 0.4), random.gauss(0.3, 0.5)])
            size = _log_uniform(*FACE_SIZES_PX, random)
            place, size = _showing(index, face + np.tile(shift, 2), size, 0.3, random)
            return place, min(size, room)
        draw -= FACE_SHARE
        if 0 <= draw < EMPTY_SHARE and self._empty:
            return self._somewhere_in(random.choice(self._empty), random)
        if 0 <= draw - EMPTY_SHARE < roominess * ANYWHERE_SHARE:
            return self._somewhere_in(random.randrange(len(self._photos)), random)
        index, hand = random.choices(self._hands, cum_weights=self._odds)[0]
        box = hand.box
        # Between its own size and the usual one, as a tiny hand enlarged is only a smudge.
        size = math.sqrt(sizes(box) * USUAL_SIZE_PX) * math.exp(random.gauss(0, 0.38))
        if room > 128 and sizes(box) > LARGE_SOURCE_PX and random.random() < 0.5:
            size = room * random.uniform(0.35, 0.95)
        # Posed hands are nearly all upright; the others come at every angle already.
        upright = not hand.direction[1] > -0.7
        return _showing(index, box, min(max(size, 10), room), 0.55 if upright else 0.2, random)

    def _somewhere_in(self, index: int, random: Random) -> tuple[Place, float]:
        height, width = self._photos[index].image.shape[:2]
        centre = np.array([side * random.uniform(0.25, 0.75) for side in (width, height)])
        box = around(centre, np.full(2, USUAL_SIZE_PX))
        return _showing(
            index, box, USUAL_SIZE_PX * _log_uniform(*SEARCH_SCALES, random), 0.2, random
        )

    def _lay_over(self, canvas: Canvas, subject: Boxes, random: Random) -> None:
        room = min(canvas.image.shape[:2])
        for _ in range(round(random.random() * canvas.image.size / 3 / 100**2)):
            size = min(0.7 * room, USUAL_SIZE_PX * math.exp(random.gauss(0.05, 0.4)))
            x, y = (random.uniform(0, side) for side in canvas.bounds[2:].tolist())
            if random.random() < 0.35:  # over the face, or touching the other hand
                reach = float(sizes(subject))
                size = max(14, reach * random.uniform(0.75, 1.15) * (1 if canvas.hands else 0.7))
                angle = random.uniform(0, math.tau)
                reach *= random.uniform(0.4, 0.9) if canvas.hands else random.uniform(0, 0.5)
                x, y = centres(subject) + reach * np.array([math.cos(angle), math.sin(angle)])
            if random.random() < 0.4:
                self._paste_blob(canvas, around(np.array([x, y]), np.full(2, 1.4 * size)), random)
            elif self._cut_outs:
                self._paste_hand(canvas, *random.choice(self._cut_outs), x, y, size, random)
        for hand in canvas.hands:
            if hand.has_landmarks and random.random() < GLOVE_ODDS:
                canvas.glove(hand, random)
            if random.random() < SMEAR_ODDS:
                canvas.smear(hand.box, random)
        if random.random() < 4 * SMEAR_ODDS:  # a blurred patch must not mean a hand
            centre = np.array([random.uniform(0, side) for side in canvas.bounds[2:]])
            canvas.smear(around(centre, np.full(2, random.uniform(16, 48))), random)
        if random.random() < 0.14:
            canvas.draw_bar(subject, random)
            if random.random() < 0.6:  # a bar must not mean that a hand is behind it
                elsewhere = np.array([random.uniform(0, side) for side in canvas.bounds[2:]])
                canvas.draw_bar(around(elsewhere, np.full(2, USUAL_SIZE_PX)), random)

    def _paste_hand(
        self,
        canvas: Canvas,
        index: int,
        hand: Shape,
        x: float,
        y: float,
        size: float,
        random: Random,
    ) -> None:
        place, _ = _showing(index, hand.box, size, 0.9, random)
        canvas.paste_hand(self._photos[index], hand, place.matrix(x, y))

    def _paste_blob(self, canvas: Canvas, box: Boxes, random: Random) -> None:
        if not self._faces:
            return
        index, face = random.choice(self._faces)
        photo = self._photos[index]
        if random.random() < 0.5:  # clothes
            face = face + float(sizes(face)) * np.array([0, 2, 0, 2], np.float32)
        place, _ = _showing(index, face, random.uniform(25, 90), 1.0, random)
        texture = Canvas.cut(photo, place.matrix(24, 24), 48, 48, MID_GREY)
        if not (texture.hands or texture.ignore):
            canvas.paste_blob(texture.image, box, random)


def _log_uniform(low: float, high: float, random: Random) -> float:
    return low * (high / low) ** random.random()


def _showing(
    photo: int, box: Boxes, size: float, turn_odds: float, random: Random
) -> tuple[Place, float]:
    """A view of a box at about this size, and the size it got."""
    own_size = float(sizes(box))
    scale = min(size / own_size, MAX_ZOOM)
    angle = random.uniform(0, math.tau) if random.random() < turn_odds else random.gauss(0, 0.2)
    x, y = centres(box).tolist()
    return Place(photo, x, y, scale, angle, random.random() < 0.5), scale * own_size
