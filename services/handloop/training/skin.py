"""Count skin and other colours into the static skin model."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter
from tqdm import tqdm

from handloop.imaging.arrays import Bytes, Doubles
from handloop.imaging.boxes import centres, extents, grown, sizes
from handloop.imaging.colour import CELLS, LEVELS, colour_cells
from handloop.imaging.skin import SkinModel
from handloop.training.dataset import Example
from handloop_client import read_image

PRIOR = 0.35  # far above skin's share of all pixels: to miss a hand is the worse mistake
MOST_PHOTOS = 4000
_OTHER, _SKIN, _UNKNOWN = 0, 1, 2
_PALM = [0, 1, 2, 5, 9, 13, 17]


def train_skin(examples: Sequence[Example], rng: np.random.Generator) -> SkinModel:
    """Each photo counts the same, however much of it is skin."""
    masked = [example for example in examples if example.mask]
    rest = [examples[i] for i in rng.permutation(len(examples))[:MOST_PHOTOS]]
    counts = np.zeros((2, CELLS))
    for example in tqdm(masked + rest, desc="colours", unit="photo", disable=None):
        image = example.read()
        labels = _pixel_labels(example, image.shape[0], image.shape[1])[::2, ::2]
        exposure = 2 ** rng.normal(-0.1, 0.3)
        cells = colour_cells(cv2.convertScaleAbs(image[::2, ::2], alpha=exposure))
        for label in (_OTHER, _SKIN):
            own = cells[labels == label]
            counts[label] += np.bincount(own, minlength=CELLS) / max(len(own), 30)
    other, skin = (_density(histogram) for histogram in counts)
    posterior = PRIOR * skin / (PRIOR * skin + (1 - PRIOR) * other + 1e-7)
    return SkinModel(np.rint(255 * posterior).astype(np.uint8))


def _density(histogram: Doubles) -> Doubles:
    smooth = gaussian_filter(histogram.reshape((LEVELS,) * 3), 0.6).ravel()
    return smooth / max(smooth.sum(), 1e-9)


def _pixel_labels(example: Example, height: int, width: int) -> Bytes:
    if example.mask:
        mask = cv2.resize(read_image(example.mask)[..., 0], (width, height))
        return (mask > 127).astype(np.uint8)
    labels = np.full((height, width), _OTHER, np.uint8)
    # Arms and necks are skin too, but nobody has marked them.
    near = [grown(example.boxes, 2.5), example.ignore]
    if example.face is not None:
        near.append(grown(example.face[None], 2))
    for x0, y0, x1, y1 in np.concatenate(near).clip(0).astype(int):
        labels[y0:y1, x0:x1] = _UNKNOWN
    for points in example.landmarks:
        cv2.fillConvexPoly(labels, cv2.convexHull(points[_PALM].astype(np.int32)), [_SKIN])
        fingers = list(points[1:].reshape(5, 4, 2).astype(np.int32))
        cv2.polylines(labels, fingers, False, [_SKIN], 1 + int(np.ptp(points, axis=0).max() / 30))
    if not example.landmarks:
        for box in example.boxes[sizes(example.boxes) > 8]:
            core = centres(box).tolist(), (0.4 * extents(box)).tolist(), 0.0
            cv2.ellipse(labels, core, [_SKIN], cv2.FILLED)
    return labels
