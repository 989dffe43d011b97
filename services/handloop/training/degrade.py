"""What bad cameras and bad light do to a picture. None of it moves a hand."""

import math
from functools import cache
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Image

NOISE_SIDE_PX = 512
NOISE_UNIT = 32
LEVELS = np.linspace(0, 1, 256, dtype=np.float32)[:, None, None]


def vary(image: Image, random: Random) -> Image:
    """The differences between ordinary cameras and rooms."""
    image = recoloured(image, random, saturation=random.uniform(0.65, 1.3), cast=0.06)
    if random.random() < 0.15:
        image = unevenly_lit(image, random)
    if random.random() < 0.15:
        return cv2.addWeighted(image, 1.8, cv2.blur(image, (3, 3)), -0.8, 0)
    return image


def degrade(image: Image, hand_size_px: float, random: Random) -> Image:
    """One or two kinds of trouble, in the order in which a camera meets them."""
    kinds = set(random.choices(range(5), weights=(3, 1.5, 4, 2, 3), k=random.choice((1, 2))))
    if 0 in kinds:
        image = smeared(image, random.uniform(0.12, 0.55) * hand_size_px, random)
    if 1 in kinds:
        image = _softened(image, random.uniform(1.3, min(4.0, max(1.6, hand_size_px / 9))))
    if 2 in kinds and random.random() < 0.5:
        image = _infrared(image, random)
    saturation = 0.0 if 2 in kinds else random.uniform(0.5, 1.3)
    image = recoloured(image, random, saturation, cast=0.45 if 3 in kinds else 0.06)
    if 4 in kinds or (2 in kinds and random.random() < 0.3):  # a camera goes grey in the dark
        image = _noisy(image, random.uniform(6, 36 if 4 in kinds else 12), random)
    return image


def darken_skin(image: Image, random: Random) -> Image:
    """Darken everything of skin colour, faces and furniture too, so that it marks no label."""
    skin = cv2.inRange(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb), (30, 134, 80), (255, 180, 130))
    share = cv2.blur(skin, (5, 5)).astype(np.float32) / 255
    tone = random.uniform(0.35, 0.7)
    dark = cv2.transform(image, np.diag([tone * random.uniform(0.75, 1), tone * 0.93, tone]))
    return cv2.blendLinear(dark, image, share, 1 - share)


def recoloured(image: Image, random: Random, saturation: float, cast: float) -> Image:
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.114, 0.587, 0.299])
    gains = np.exp([random.gauss(0, cast if saturation else 0) for _ in range(3)])
    gains *= random.uniform(0.7, 1.3) / gains.mean()
    black = random.uniform(-0.05, 0.1)
    curve = black + (1 - black) * gains * LEVELS ** math.exp(random.gauss(0, 0.2))
    return cv2.LUT(cv2.transform(image, mixing), (255 * curve.clip(0, 1)).astype(np.uint8))


def unevenly_lit(image: Image, random: Random) -> Image:
    """As under a near lamp, or through a lens that darkens the corners."""
    corners = np.array([[random.randint(85, 165)] * 3 for _ in range(4)], np.uint8)
    light = cv2.resize(corners.reshape(2, 2, 3), image.shape[1::-1])
    return cv2.multiply(image, light, scale=1 / 128)


def smeared(image: Image, length_px: float, random: Random) -> Image:
    reach = min(20, max(1, round(length_px / 2)))
    angle = random.choice((0, random.uniform(0, math.pi), random.uniform(0, math.pi)))
    x, y = round(reach * math.cos(angle)), round(reach * math.sin(angle))
    path = np.zeros((2 * abs(y) + 1, 2 * abs(x) + 1), np.float32)
    cv2.line(path, (abs(x) - x, abs(y) - y), (abs(x) + x, abs(y) + y), (1,))
    return cv2.filter2D(image, -1, path / path.sum())


def _infrared(image: Image, random: Random) -> Image:
    """Grey in which skin is pale, and often burnt out by the camera's own lamp."""
    red = random.uniform(0.7, 1.3)
    gain = random.uniform(0.8, 1.5)
    grey = cv2.transform(image, np.tile(gain * np.array([0, 1 - red, red]), (3, 1)))
    paler = 255 * LEVELS[:, 0, 0] ** random.uniform(0.55, 1)
    return unevenly_lit(cv2.LUT(grey, paler.astype(np.uint8)), random)


def _softened(image: Image, factor: float) -> Image:
    height, width = image.shape[:2]
    small = (round(width / factor), round(height / factor))
    return cv2.resize(cv2.resize(image, small, interpolation=cv2.INTER_AREA), (width, height))


def _noisy(image: Image, deviation: float, random: Random) -> Image:
    height, width = image.shape[:2]
    top, left = random.randrange(NOISE_SIDE_PX - height), random.randrange(NOISE_SIDE_PX - width)
    noise = random.choice(_noise_fields())[top : top + height, left : left + width]
    image = cv2.addWeighted(image, 1, noise, deviation / NOISE_UNIT, 0, dtype=cv2.CV_8U)
    if random.random() < 0.25:
        quality = (cv2.IMWRITE_JPEG_QUALITY, random.randint(25, 80))
        return np.asarray(cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_COLOR))
    return image


@cache
def _noise_fields() -> list[NDArray[np.int16]]:
    """Colour, grey and coarse noise, made once: drawing it costs more than the rest of a crop."""
    fine = np.random.default_rng(0).normal(0, NOISE_UNIT, (NOISE_SIDE_PX, NOISE_SIDE_PX, 3))
    fields = [fine, fine, 0.7 * fine[..., [0, 0, 0]], 1.4 * cv2.GaussianBlur(fine, (3, 3), 0.7)]
    return [np.ascontiguousarray(field, np.int16) for field in fields]
