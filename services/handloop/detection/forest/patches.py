"""The first stage for one picture: patches, their leaves and their votes."""

from collections.abc import Sequence

import cv2
import numpy as np

from handloop.detection.forest.descriptors import describe
from handloop.detection.forest.saliency import salient_patches
from handloop.detection.forest.trees import Forest
from handloop.detection.forest.voting import Votes
from handloop.imaging.arrays import Boxes, Flags, Floats, Image, Ints
from handloop.imaging.boxes import as_boxes, contain, grown
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel

GRID = 16


class PatchSet:
    """A picture's salient patches, each sent down every tree.

    Attributes:
        patches: (N, 3) centre x, centre y and half width.
        leaves: (trees, N)
    """

    def __init__(
        self, forest: Forest, pyramid: Pyramid, count: int, box: Boxes | None = None
    ) -> None:
        self._forest, self._size = forest, (pyramid.width, pyramid.height)
        self.patches = salient_patches(pyramid, count, box)
        descriptors, self._angles = describe(pyramid, self.patches)
        self.leaves = forest.leaves(descriptors)

    @classmethod
    def within(
        cls, forest: Forest, skin: SkinModel, image: Image, box: Boxes, count: int
    ) -> PatchSet:
        """Only the patches in one box, at a cost that depends on the box. It cannot vote."""
        # On a coarse grid, so that a box that wavers yields the same patches each time.
        corners = (grown(box, 1.5).reshape(2, 2) // GRID + [[0], [1]]) * GRID
        left, top = corners[0].clip(0, (image.shape[1] - 1, image.shape[0] - 1)).astype(int)
        right, bottom = corners[1].clip((left + 1, top + 1)).astype(int)
        origin = np.array([left, top], np.float32)
        pyramid = Pyramid(image[top:bottom, left:right], skin)
        found = cls(forest, pyramid, count, box - np.tile(origin, 2))
        found.patches[:, :2] += origin
        return found

    def vote(self, weights: Floats | None = None) -> Votes:
        """Count the votes, with a factor for each patch if a session has learned any."""
        if weights is None:
            weights = np.ones(len(self.patches), np.float32)
        return Votes(self._size, self._forest, self.patches, self._angles, self.leaves, weights)

    def labelled(self, hands: Sequence[Floats], undecided: Boxes) -> tuple[Ints, Flags]:
        """The leaves of the patches that are surely on or off a hand, and which are on.

        Args:
            hands: The (N, 2) outline of each hand.
        """
        places = self.patches[:, :2]
        on_hand = np.zeros(len(places), np.bool_)
        hulls = as_boxes([(*outline.min(axis=0), *outline.max(axis=0)) for outline in hands])
        for outline, near in zip(hands, contain(hulls, places), strict=True):
            for index in np.flatnonzero(near):
                on_hand[index] |= cv2.pointPolygonTest(outline, places[index].tolist(), False) >= 0
        doubtful = np.concatenate([grown(hulls, 1.4), undecided])
        sure = on_hand | ~contain(doubtful, places).any(axis=0)
        return self.leaves[:, sure], on_hand[sure]
