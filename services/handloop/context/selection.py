"""Pick examples of context and of background, with no labels but the hand's own movement."""

from collections.abc import Sequence

import cv2
import numpy as np

from handloop.context.patches import BLOCK, DISTANCES, GRID
from handloop.imaging.arrays import Flags, FloatImage, Image, Ints
from handloop.imaging.compiler import kernel

NEAREST, FARTHEST = 0.55, 1.6  # hand sizes. Farther off, an arm turns more than it follows.
CHANGED, UNCHANGED = 5.0, 3.0  # mean differences of grey level
AGREES = 0.9  # of the difference that a patch would show had it stayed where it was
CONTEXT_EXAMPLES, BACKGROUND_EXAMPLES = 12, 24


def pick_examples(
    now: Image,
    with_hand: Sequence[Image],
    in_place: Image,
    moving: FloatImage,
    rng: np.random.Generator,
) -> tuple[Ints, Flags]:
    """Patches of a window, shuffled, and whether each is context.

    A patch agrees with the hand's flow if it is more like what lay at the same offset from the
    hand a moment ago than like what lay at the same place in the picture.

    Args:
        with_hand: The earlier picture's windows for what moved as far as the hand, or partly so.
        in_place: The earlier picture's window where `now` is.
        moving: (GRID, GRID) how much of each patch is not the scene's usual background.
    """
    stayed, *moved = (_means(cv2.absdiff(now, other)) for other in (in_place, *with_hand))
    followed = np.minimum.reduce(moved)
    near = (DISTANCES > NEAREST) & (DISTANCES < FARTHEST)
    agreeing = near & (stayed > CHANGED) & (followed < AGREES * stayed)
    context = _mean_shift(np.flatnonzero(agreeing).astype(np.int32), moving)
    background = (DISTANCES > NEAREST) & ((moving < 0.15) | (stayed < UNCHANGED) & (moving < 0.4))
    others = rng.permutation(np.flatnonzero(background))[:BACKGROUND_EXAMPLES]
    chosen = np.concatenate([rng.permutation(context)[:CONTEXT_EXAMPLES], others], dtype=np.int32)
    order = rng.permutation(len(chosen))
    return chosen[order], order < len(chosen) - len(others)


def _means(window: Image) -> FloatImage:
    grey = cv2.cvtColor(window, cv2.COLOR_BGR2GRAY)
    sums = cv2.boxFilter(grey, cv2.CV_32F, (2 * BLOCK, 2 * BLOCK))
    return np.ascontiguousarray(sums[BLOCK::BLOCK, BLOCK::BLOCK])


@kernel
def _mean_shift(patches: Ints, mass: FloatImage) -> Ints:
    """Flow shows at edges. Push each patch onto the moving thing, or drop it if there is none."""
    kept, count = np.empty_like(patches), 0
    for patch in patches:
        row, column = patch // GRID, patch % GRID
        total = x = y = 0.0
        for j in range(row - 1, row + 2):
            for i in range(column - 1, column + 2):
                weight = mass[j, i] ** 2 * (DISTANCES[j, i] > NEAREST)
                total, x, y = total + weight, x + weight * i, y + weight * j
        if total < 1e-6:
            continue
        row, column = round(y / total), round(x / total)
        if mass[row, column] > 0.4:
            kept[count] = row * GRID + column
            count += 1
    return kept[:count]
