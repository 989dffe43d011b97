"""Photos as another camera might have seen them: turned, scaled, mirrored, tinted, smeared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from tqdm import tqdm

from handloop.imaging.arrays import Boxes, Doubles, Image
from handloop.imaging.boxes import around, as_boxes, centres, extents, landmark_box, sizes
from handloop.training.dataset import Example

SIDE = 256  # a view is a square cut from the photo, since most of a photo teaches little
SMEARED = 0.2  # share of the views


@dataclass(frozen=True)
class Style:
    by_object: bool
    """Whether a photo is shown once for each of its objects, or just once."""
    turned: float
    """The share of the views that may be turned far."""
    octaves: tuple[float, float]
    """Mean and deviation of the log2 of the change in an object's size."""
    sizes: tuple[int, int]
    """The least and most that its size may become."""


FOR_PATCHES = Style(True, 0.1, (-0.25, 0.35), (24, 100))
# A window is resampled to one size, so small objects would only teach it blur.
FOR_WINDOWS = Style(False, 0.2, (-0.1, 0.4), (26, 130))


@dataclass(frozen=True, eq=False)
class View:
    image: Image
    boxes: Boxes
    ignore: Boxes


def views(
    examples: Sequence[Example], count: int, style: Style, rng: np.random.Generator, task: str
) -> Iterator[View]:
    """Yield `count` views, going through the photos in random order, with a progress bar."""
    repeats = [max(len(example.boxes), 1) if style.by_object else 1 for example in examples]
    turns = np.repeat(np.arange(len(examples)), repeats)
    order = np.resize(rng.permutation(turns), count)
    for index in tqdm(order, desc=task, unit="photo", disable=None):
        yield _view(examples[index], style, rng)


def _view(example: Example, style: Style, rng: np.random.Generator) -> View:
    image = example.read()
    focus, scale = _framing(example, image, style, rng)
    turn = rng.normal(0, 90) if rng.random() < style.turned else rng.normal(0, 12)
    if scale < 0.6:
        image = cv2.GaussianBlur(image, (0, 0), 0.35 / scale)
    warp = cv2.getRotationMatrix2D(focus.tolist(), turn, scale)
    warp[:, 2] += SIDE / 2 - focus
    if rng.random() < 0.5:
        warp[0] = [0, 0, SIDE] - warp[0]
    fill = rng.integers(0, 256) * np.ones(3)
    image = cv2.warpAffine(image, warp, (SIDE, SIDE), borderValue=fill.tolist())
    boxes = _moved(example.boxes, warp, round_=True)
    if len(example.landmarks) == len(boxes):
        boxes = as_boxes([landmark_box(cv2.transform(p[None], warp)[0]) for p in example.landmarks])
    inside = (np.abs(centres(boxes) - SIDE / 2) < SIDE / 2 - 0.15 * extents(boxes)).all(axis=1)
    ignore = np.concatenate([_moved(example.ignore, warp, round_=False), boxes[~inside]])
    return View(_relit(image, rng), boxes[inside], ignore)


def _framing(
    example: Example, image: Image, style: Style, rng: np.random.Generator
) -> tuple[Doubles, float]:
    """Where in the photo the view is centred, and how much it is enlarged."""
    size = np.array(image.shape[1::-1], float)
    if example.face is not None and rng.random() < 0.15:
        box, wanted = example.face, rng.uniform(70, 190)
    elif len(example.boxes):
        box = example.boxes[rng.integers(len(example.boxes))]
        wanted = np.clip(sizes(box) * 2 ** rng.normal(*style.octaves), *style.sizes)
    else:
        return size * rng.uniform(0.35, 0.65, 2), rng.uniform(1, 1.5) * SIDE / size.min()
    scale = min(float(wanted / sizes(box)), 3.0)
    reach = np.minimum(SIDE / 2 / scale, size / 2)
    focus = centres(box) + rng.uniform(-0.25, 0.25, 2) * SIDE / scale
    return np.clip(focus, reach, size - reach), scale


def _moved(boxes: Boxes, warp: Doubles, round_: bool) -> Boxes:
    """A hand turns like the ellipse in its box; an ignored region must stay covered."""
    linear = warp[:, :2]
    extent = extents(boxes)
    extent = np.sqrt(extent**2 @ linear.T**2) if round_ else extent @ np.abs(linear.T)
    return around(centres(boxes) @ linear.T + warp[:, 2], extent)


def _relit(image: Image, rng: np.random.Generator) -> Image:
    if rng.random() < SMEARED:
        smear = np.zeros((9, 9), np.float32)
        reach = rng.integers(-4, 5, 2)
        cv2.line(smear, (4 - reach).tolist(), (4 + reach).tolist(), [1])
        image = cv2.filter2D(image, -1, smear / smear.sum())
    gains = 2 ** (rng.normal(0, 0.25) + rng.normal(0, 0.08, 3))
    saturation = 2 ** rng.normal(0, 0.4)
    return cv2.transform(image, gains[:, None] * (saturation * np.eye(3) + (1 - saturation) / 3))
