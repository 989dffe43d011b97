"""The search of a stream's frames, within a video's budget."""

import numpy as np

from handloop.detection.forest.look import Findings
from handloop.detection.forest.patches import PatchSet
from handloop.detection.forest.priors import LeafPriors
from handloop.detection.forest.rotated import enclosing, upright
from handloop.detection.forest.second_stage import Candidates, SecondStage, both_margins
from handloop.detection.forest.trees import Forest
from handloop.detection.forest.voting import Votes
from handloop.imaging.arrays import Boxes, Image
from handloop.imaging.boxes import as_boxes, suppress
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel

PATCHES, PEAKS, SHORTLIST = 170, 14, 4
HOPELESS = -3.5  # a first look's margin below which a peak gets no second
FACE_MARGIN, MOST_FACES = 0.5, 2


class VideoSearch:
    """One stream's searches. Its attributes are from the last whole one."""

    def __init__(self, skin: SkinModel, forest: Forest, stage: SecondStage) -> None:
        self._skin, self._forest, self._stage = skin, forest, stage
        self.patches: PatchSet | None = None
        self.votes: Votes | None = None
        self.faces = as_boxes([])

    def everywhere(self, image: Image, expected: Boxes, priors: LeafPriors | None) -> Candidates:
        pyramid = Pyramid(image, self._skin)
        self.patches = PatchSet(self._forest, pyramid, PATCHES)
        self.votes = self.patches.vote(priors.weights(self.patches.leaves) if priors else None)
        # The priors soon stop the votes for a face, so it is looked for where it last was.
        boxes = np.concatenate([expected, self.votes.peaks(PEAKS)[0], self.faces])
        first = self._stage.upright.at(pyramid, upright(boxes))
        self.faces = first.distinct_faces(FACE_MARGIN)[:MOST_FACES]
        margins = first.margins.copy()
        margins[: len(expected)] = np.inf
        kept = suppress(enclosing(first.hands()), margins, 0.5, 1)
        new = kept[(kept >= len(expected)) & (margins[kept] > HOPELESS)][:SHORTLIST]
        return self._closer(pyramid, first[np.concatenate([np.arange(len(expected)), new])])

    def only_at(self, image: Image, expected: Boxes) -> Candidates:
        """Without the forest, whose last votes stand in."""
        pyramid = Pyramid(image, self._skin)
        return self._closer(pyramid, self._stage.upright.at(pyramid, upright(expected)))

    def _closer(self, pyramid: Pyramid, first: Findings) -> Candidates:
        assert self.votes is not None
        second = self._stage.turned.at(pyramid, first.hands())
        places, margins = second.hands(), both_margins(first.margins, second.margins)
        boxes = (enclosing(second.looked_at) + enclosing(places)) / 2
        return Candidates(boxes, places[:, 4], margins, self.votes.strengths_at(boxes))
