"""A cluttered room, and a post to stand in it. Wood and cardboard give skin colour some rivals."""

import math

import cv2
import numpy as np

from handloop.evaluation.synthetic.lighting import Light
from handloop.evaluation.synthetic.script import Post
from handloop.evaluation.synthetic.sprites import Sprite
from handloop.evaluation.synthetic.textures import mottle
from handloop.imaging.arrays import Doubles, Image

_HEIGHT = 480  # the room is drawn this tall, then scaled
_WOOD = np.array([72.0, 108, 150])
_WALLS = np.array(
    [[208, 220, 228], [224, 214, 200], [196, 208, 196], [216, 216, 218], [186, 206, 222]]
)


def draw_room(width: int, height: int, light: Light, rng: np.random.Generator) -> Image:
    room = _Room(max(round(width * _HEIGHT / height), 1), rng)
    pieces = [room.bookcase, room.window, room.pictures, room.door, room.plant]
    left = int(rng.integers(-50, 10))
    while left < room.width:
        for index in rng.permutation(len(pieces)):
            span = int(rng.integers(120, 170))
            pieces[index](left, left + span)
            left += span + int(rng.integers(12, 36))

    shape = _HEIGHT, room.width
    towards_lamp = np.linspace(-1, 1, room.width) * light.direction[0]
    gain = 0.92 + 0.2 * towards_lamp + 0.05 * mottle(rng, shape, (4, 5))
    gain += 0.008 * mottle(rng, shape, (160, 210))
    lit = cv2.GaussianBlur(room.image, (0, 0), 0.9) * gain[..., None] * light.tint
    return np.asarray(cv2.resize(lit.clip(0, 255).astype(np.uint8), (width, height)), np.uint8)


def draw_post(post: Post, height: int, light: Light, rng: np.random.Generator) -> Sprite:
    shape = height, math.ceil(post.width)
    across = np.linspace(-0.97, 0.97, shape[1])
    facing = across * light.direction[0] + np.sqrt(1 - across**2) * light.direction[2]
    gain = 0.45 + 0.55 * facing.clip(0) + 0.03 * mottle(rng, shape, (30, 24))
    pixels = np.full((*shape, 4), 255, np.uint8)
    colour = rng.uniform(0.85, 1, 3) * rng.uniform(110, 210)
    pixels[..., :3] = (gain[..., None] * colour).clip(0, 255)
    pixels = np.pad(pixels, ((0, 1), (1, 1), (0, 0)))  # a clear rim, for moving by part of a pixel
    return Sprite(pixels, round(post.x - post.width / 2) - 1, 0, np.zeros_like(pixels[..., 0]))


class _Room:
    """A wall and floor, with a method to draw each piece of furniture between two columns."""

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        self.width, self.rng = width, rng
        self.floor = int(rng.integers(405, 445))
        self.wood = _WOOD * rng.uniform(0.6, 1.25)
        self.image = np.empty((_HEIGHT, width, 3), np.uint8)
        self.image[:] = rng.choice(_WALLS) * rng.uniform(0.85, 1.03)
        for top in range(self.floor, _HEIGHT, 12):
            self._block(0, top, width, top + 12, self.wood * rng.uniform(0.7, 0.85))
        self._block(0, self.floor - 12, width, self.floor, np.full(3, 222.0))

    def bookcase(self, left: int, right: int) -> None:
        top = int(self.rng.integers(20, 110))
        self._block(left, top, right, self.floor + 8, self.wood)
        for shelf in range(top + 62, self.floor + 8, 62):
            self._block(left + 6, shelf - 56, right - 6, shelf, 0.35 * self.wood)
            x = left + 8
            while (end := x + int(self.rng.integers(5, 15))) < right - 7:
                if self.rng.random() < 0.82:
                    tall = int(self.rng.integers(32, 52))
                    self._block(x, shelf - tall, end, shelf, self._colour())
                    self._block(x + 2, shelf - tall + 7, end - 2, shelf - tall + 13, self._colour())
                x = end + 1

    def window(self, left: int, right: int) -> None:
        top, bottom = int(self.rng.integers(25, 70)), int(self.rng.integers(230, 280))
        self._block(left, top, right, bottom, np.full(3, 228.0))
        self._block(left + 7, top + 7, right - 7, bottom - 7, np.array([246.0, 226, 204]))
        for x in range(left + 7, right - 26, 19):
            roof = bottom - int(self.rng.integers(30, 100))
            self._block(x, roof, x + 20, bottom - 7, 130 + 0.4 * self._colour())
        for y in range(top + 8, (2 * top + bottom) // 3, 7):
            self._block(left + 5, y, right - 5, y + 4, np.full(3, 212.0))
        middle = (left + right) // 2
        self._block(middle - 2, top, middle + 2, bottom, np.full(3, 228.0))
        for x in range(left + 8, right - 14, 10):
            self._block(x, bottom + 45, x + 7, self.floor - 28, np.full(3, 214.0))

    def pictures(self, left: int, right: int) -> None:
        for top in (int(self.rng.integers(30, 60)), int(self.rng.integers(160, 185))):
            x = left + int(self.rng.integers(0, 35))
            self._block(x, top, x + 90, top + 84, 0.4 * self._colour())
            self._block(x + 4, top + 4, x + 86, top + 80, np.full(3, 226.0))
            for _ in range(9):
                u, v = x + int(self.rng.integers(11, 55)), top + int(self.rng.integers(11, 52))
                self._block(u, v, u + 24, v + 21, self._colour())
        self._block(left, 325, right, self.floor + 10, self.wood)
        for y in range(333, self.floor - 20, 34):
            self._block(left + 6, y, right - 6, y + 28, 1.1 * self.wood)
            self._block(left + 48, y + 12, right - 48, y + 15, np.full(3, 60.0))
        self._block(left + 12, 290, left + 62, 325, np.array([112.0, 150, 188]))

    def door(self, left: int, right: int) -> None:
        colour = self.wood if self.rng.random() < 0.5 else np.full(3, 210.0)
        self._block(left, 40, right, self.floor, 0.85 * colour)
        self._block(left + 8, 48, right - 8, self.floor, colour)
        for top, bottom in ((70, 220), (265, self.floor - 25)):
            self._block(left + 26, top, right - 26, bottom, 0.93 * colour)
        self._block(left + 12, 240, left + 36, 245, np.full(3, 80.0))

    def plant(self, left: int, right: int) -> None:
        middle, soil = (left + right) // 2, self.floor - 45
        for _ in range(70):
            x, y = int(self.rng.normal(middle, 24)), int(self.rng.uniform(170, soil - 25))
            green = (np.array([52, 108, 62]) * self.rng.uniform(0.5, 1.35)).tolist()
            cv2.line(self.image, (middle, soil), (x, y), (40, 66, 52), 1, cv2.LINE_AA)
            leaf = (x, y), (36, 14), self.rng.uniform(0, 180)
            cv2.ellipse(self.image, leaf, green, -1, cv2.LINE_AA)
        self._block(middle - 27, soil, middle + 27, self.floor + 12, np.array([74.0, 102, 168]))

    def _colour(self) -> Doubles:
        return self.rng.uniform(0.45, 1, 3) * self.rng.uniform(70, 235)

    def _block(self, left: int, top: int, right: int, bottom: int, colour: Doubles) -> None:
        """A rectangle with a thin shadow below and to the right."""
        shadow = self.image[top + 1 : bottom + 3, max(left + 1, 0) : max(right + 2, 0)]
        shadow -= shadow // 4
        self.image[top:bottom, max(left, 0) : max(right, 0)] = colour.clip(0, 255)
