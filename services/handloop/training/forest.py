"""Train the Hough forest in rounds, each on patches that the trees so far get wrong."""

from collections.abc import Iterable, Sequence

import numpy as np
from tqdm import trange

from handloop.detection.forest.descriptors import describe
from handloop.detection.forest.saliency import salient_patches
from handloop.detection.forest.trees import Forest
from handloop.imaging.arrays import Flags, Floats, Ints
from handloop.imaging.boxes import centres, contain, extents, grown, sizes
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel
from handloop.training.dataset import Example
from handloop.training.tree import Patches, grow_tree, join
from handloop.training.views import FOR_PATCHES, View, views
from handloop_types import BadInputError

ROUNDS, TREES_PER_ROUND = 3, 5
PATCHES_PER_VIEW = 300
POSITIVES, NEGATIVES = 24, 30  # kept from each view
NARROWEST, WIDEST = 0.3, 1.6  # patch width over hand size, for a patch to vote for that hand


def train_forest(
    examples: Sequence[Example], skin: SkinModel, views_per_round: int, rng: np.random.Generator
) -> Forest:
    trees: list[Forest] = []
    for round_ in range(1, ROUNDS + 1):
        shown = views(examples, views_per_round, FOR_PATCHES, rng, f"patches {round_}/{ROUNDS}")
        patches = _collect(shown, skin, join(trees) if trees else None, rng)
        if patches.positive.all() or not patches.positive.any():
            raise BadInputError("the photos need texture both inside and outside their boxes")
        for _ in trange(TREES_PER_ROUND, desc=f"trees {round_}/{ROUNDS}", disable=None):
            trees.append(grow_tree(patches, rng))
    return join(trees)


def _collect(
    shown: Iterable[View], skin: SkinModel, forest: Forest | None, rng: np.random.Generator
) -> Patches:
    parts = []
    for view in shown:
        pyramid = Pyramid(view.image, skin)
        patches = salient_patches(pyramid, PATCHES_PER_VIEW)
        owner, background = _label(view, patches)
        positives = rng.permutation(np.flatnonzero(owner >= 0))[:POSITIVES]
        tried = NEGATIVES if forest is None else 4 * NEGATIVES
        chosen = np.concatenate([positives, rng.permutation(np.flatnonzero(background))[:tried]])
        descriptors, angles = describe(pyramid, patches[chosen])
        positive = owner[chosen] >= 0
        targets = np.zeros((len(chosen), 3), np.float32)
        targets[positive] = _targets(patches[positives], angles[positive], view, owner[positives])
        keep = np.arange(len(chosen))
        if forest is not None:
            belief = forest.probabilities[forest.leaves(descriptors)].mean(axis=0) / 255
            hardness = np.where(positive, 9, belief + 0.5 * rng.random(len(chosen)))
            keep = np.argsort(-hardness)[: len(positives) + NEGATIVES]
        parts.append((descriptors[keep], positive[keep], targets[keep]))
    return Patches(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _label(view: View, patches: Floats) -> tuple[Ints, Flags]:
    """The hand that each patch is a part of, or -1; and whether it is clear of every hand."""
    owner = np.full(len(patches), -1, np.int32)
    for index, box in enumerate(view.boxes):
        radial = np.linalg.norm((patches[:, :2] - centres(box)) / extents(box), axis=1)
        width = 2 * patches[:, 2] / sizes(box)
        owner[(radial < 0.45) & (width > NARROWEST) & (width < WIDEST)] = index
    doubtful = np.concatenate([grown(view.boxes, 1.15), view.ignore])
    return owner, np.logical_not(contain(doubtful, patches[:, :2]).sum(axis=0))


def _targets(patches: Floats, angles: Floats, view: View, owner: Ints) -> Floats:
    boxes = view.boxes[owner]
    offset = (centres(boxes) - patches[:, :2]) / patches[:, 2:]
    turned = (offset[:, 0] + 1j * offset[:, 1]) * np.exp(-1j * angles)
    return np.column_stack([turned.real, turned.imag, np.log2(sizes(boxes) / patches[:, 2])])
