"""Photos as another camera might have seen them: turned, scaled, mirrored and degraded."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

import cv2
import numpy as np
from tqdm import tqdm

from handloop.detection.forest.rotated import Rotated, enclosing, upright
from handloop.imaging.arrays import Boxes, Doubles, Flags, Image
from handloop.imaging.boxes import LANDMARK_PAD, around, centres, extents, sizes
from handloop.training.dataset import Example
from handloop.training.degrade import darken_skin, degrade, smeared, vary

SIDE = 256  # a view is a square cut from the photo, since most of a photo teaches little
DEGRADED, DARKENED, SMEARED = 0.15, 0.08, 0.2  # shares of the views
MOST_ENLARGED = 2.0
MOST_TURNS = 4  # views of one photo in a row, so that a crowd does not stand for the whole set


@dataclass(frozen=True)
class Style:
    turned: float
    """The share of the views that may be turned far."""
    octaves: tuple[float, float]
    """Mean and deviation of the log2 of the change in an object's size."""
    sizes: tuple[int, int]
    """The least and most that its size may become."""


FOR_PATCHES = Style(0.1, (-0.25, 0.35), (24, 100))
# A window is resampled to one size, so small objects would only teach it blur.
FOR_WINDOWS = Style(0.2, (-0.15, 0.35), (24, 110))


@dataclass(frozen=True, eq=False)
class View:
    image: Image
    objects: Rotated
    """One whose direction is not known points to the top of its photo."""
    directed: Flags
    """Whether each one's direction is known."""
    ignore: Boxes
    faces: Rotated | None

    @property
    def boxes(self) -> Boxes:
        return enclosing(self.objects)


def views(
    examples: Sequence[Example], count: int, style: Style, rng: np.random.Generator, task: str
) -> Iterator[View]:
    """Yield `count` views with a progress bar, showing each photo once for each of its objects."""
    order = rng.permutation(len(examples)).tolist()
    turns = np.repeat(order, [min(max(len(examples[i].boxes), 1), MOST_TURNS) for i in order])
    random, read = Random(int(rng.integers(2**31))), lru_cache(1)(Example.read)
    for index in tqdm(np.resize(turns, count), desc=task, unit="photo", disable=None):
        yield _view(examples[index], read(examples[index]), style, rng, random)


def _view(
    example: Example, image: Image, style: Style, rng: np.random.Generator, random: Random
) -> View:
    focus, scale = _framing(example, image, style, rng)
    turn = rng.normal(0, 90) if rng.random() < style.turned else rng.normal(0, 10)
    if scale < 0.6:
        image = cv2.blur(image, (round(1 / scale) | 1,) * 2)
    warp = cv2.getRotationMatrix2D(focus.tolist(), turn, scale)
    warp[:, 2] += SIDE / 2 - focus
    if rng.random() < 0.5:
        warp[0] = [0, 0, SIDE] - warp[0]
    # OpenCV counts from a pixel's centre, and labels from its corner.
    by_centres = np.column_stack([warp[:, :2], warp @ [0.5, 0.5, 1] - 0.5])
    # A window that reaches out of a picture sees its edge repeated too.
    image = cv2.warpAffine(image, by_centres, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
    objects = _moved(_labelled(example), warp)
    boxes = enclosing(objects)
    inside = (np.abs(centres(boxes) - SIDE / 2) < SIDE / 2 - 0.15 * extents(boxes)).all(axis=1)
    regions = around(
        centres(example.ignore) @ warp[:, :2].T + warp[:, 2],
        extents(example.ignore) @ np.abs(warp[:, :2].T),
    )
    return View(
        _degraded(image, float(sizes(boxes[inside]).min(initial=40)), random),
        objects[inside],
        np.isfinite(example.angles)[inside],
        np.concatenate([regions, boxes[~inside]]),
        None if example.faces is None else _moved(upright(example.faces), warp),
    )


def _framing(
    example: Example, image: Image, style: Style, rng: np.random.Generator
) -> tuple[Doubles, float]:
    """Where in the photo the view is centred, and how much it is enlarged."""
    size = np.array(image.shape[1::-1], float)
    if example.face is not None and rng.random() < 0.1:
        box, wanted = example.face, rng.uniform(50, 170)
    elif len(example.boxes):
        box = example.boxes[rng.integers(len(example.boxes))]
        wanted = np.clip(sizes(box) * 2 ** rng.normal(*style.octaves), *style.sizes)
    else:
        return size * rng.uniform(0.35, 0.65, 2), rng.uniform(0.9, 1.5) * SIDE / size.min()
    scale = min(float(wanted / max(float(sizes(box)), 1)), MOST_ENLARGED)
    reach = np.minimum(SIDE / 2 / scale, size / 2)
    focus = centres(box) + rng.uniform(-0.3, 0.3, 2) * SIDE / scale
    return np.clip(focus, reach, size - reach), scale


def _labelled(example: Example) -> Rotated:
    objects = upright(example.boxes)
    for own, points, angle in zip(objects, example.outlines, example.angles.tolist(), strict=False):
        if len(points):
            axes = np.array(
                [[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]
            )
            low, high = np.sort(points @ axes.T, axis=0)[[0, -1]]
            pad = 0 if len(points) == 4 else 2 * LANDMARK_PAD * (high - low).max()
            own[:] = *(low + high) / 2 @ axes, *np.maximum(high - low + pad, 1), angle
    return objects


def _moved(boxes: Rotated, warp: Doubles) -> Rotated:
    linear = warp[:, :2]
    x, y = linear @ [np.cos(boxes[:, 4]), np.sin(boxes[:, 4])]
    places, sides = boxes[:, :2] @ linear.T + warp[:, 2], boxes[:, 2:4] * np.hypot(*linear[0])
    return np.column_stack([places, sides, np.arctan2(y, x)]).astype(np.float32)


def _degraded(image: Image, object_size_px: float, random: Random) -> Image:
    if random.random() < DARKENED:
        image = darken_skin(image, random)
    if random.random() < DEGRADED:
        return degrade(image, object_size_px, random)
    if random.random() < SMEARED:  # a moving hand, which photos hardly ever show
        image = smeared(image, random.uniform(0.1, 0.4) * object_size_px, random)
    return vary(image, random)
