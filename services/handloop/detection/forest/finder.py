"""The thesis's detector: the Hough forest proposes, and the linear second stage decides."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from handloop.detection.forest.patches import PatchSet
from handloop.detection.forest.priors import LeafCounts, LeafPriors
from handloop.detection.forest.second_stage import SecondStage
from handloop.detection.forest.survey import Query, Survey
from handloop.detection.forest.trees import Forest
from handloop.detection.forest.voting import Votes
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Boxes, Floats, Image
from handloop.imaging.boxes import as_boxes, averaged, sizes, suppress
from handloop.imaging.frame import Frame, working_scale
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel

PATCHES, PEAKS, SHORTLIST = 250, 10, 4  # for each search of a video frame
# A still is searched at these areas, with these weights on the votes. The finer the scale, the
# more places there are to be wrong, and the more often a finger passes for a hand.
STILL_AREAS = ((150_000, 0.5), (60_000, 0.7), (25_000, 1.0))
SMALLEST_SHARE = 1 / 16  # of a still's side; smaller peaks are nearly all clutter
STILL_PATCHES, STILL_PEAKS = 400, 20


class ForestFinder:
    still_threshold = 0.3

    def __init__(self, models: Path | str | None) -> None:
        self._skin = SkinModel.load(models)
        self._forest = Forest.load(models)
        self._stage = SecondStage.load(models)
        self.priors = LeafPriors(len(self._forest.probabilities))
        self._patches: PatchSet | None = None
        self._votes: Votes | None = None

    def in_still(self, image: Image, min_score: float) -> list[Sighting]:
        found = [self._at_area(image, pixels, weight) for pixels, weight in STILL_AREAS]
        boxes, scores = map(np.concatenate, zip(*found, strict=True))
        return _distinct(boxes, scores, min_score)

    def _at_area(self, image: Image, pixels: int, weight: float) -> tuple[Boxes, Floats]:
        frame = Frame(image, working_scale(image, pixels))
        pyramid = Pyramid(frame.image, self._skin)
        patches = int(STILL_PATCHES * (pixels / STILL_AREAS[0][0]) ** 0.7)
        boxes, strengths = PatchSet(self._forest, pyramid, patches).vote().peaks(4 * STILL_PEAKS)
        large = sizes(boxes) > SMALLEST_SHARE * math.sqrt(frame.width * frame.height)
        margins, boxes = self._stage.settle(pyramid, boxes[large][:STILL_PEAKS], 4)
        scores = self._stage.scores(margins, weight * strengths[large][:STILL_PEAKS])
        return boxes * np.tile(frame.to_source, 2), scores

    def survey(self, frame: Frame, query: Query) -> Survey:
        pyramid = Pyramid(frame.image, self._skin)
        boxes, vote_map = query.expected, None
        if query.search or self._votes is None:
            self._patches = PatchSet(self._forest, pyramid, PATCHES)
            weights = self.priors.weights(self._patches.leaves) if query.use_priors else None
            self._votes = self._patches.vote(weights)
            boxes = np.concatenate([boxes, self._shortlist(pyramid, self._votes)])
            vote_map = self._votes.map()
        margins, boxes = self._stage.settle(pyramid, boxes, 2)
        scores = self._stage.scores(margins, self._votes.strengths_at(boxes))
        return Survey(_distinct(boxes, scores, 0), vote_map)

    def learn(
        self, hands: Sequence[Floats], undecided: Boxes, elapsed_s: float
    ) -> LeafCounts | None:
        if self._patches is None:
            return None
        counts = self._patches.labelled(hands, undecided)
        self.priors.learn(*counts, elapsed_s)
        return counts

    def _shortlist(self, pyramid: Pyramid, votes: Votes) -> Boxes:
        boxes, strengths = votes.peaks(PEAKS)
        margins, boxes = self._stage.judge(pyramid, boxes)
        return boxes[suppress(boxes, self._stage.scores(margins, strengths))[:SHORTLIST]]


def _distinct(boxes: Boxes, scores: Floats, min_score: float) -> list[Sighting]:
    kept = suppress(boxes, scores)
    kept = kept[scores[kept] >= min_score]
    merged = averaged(as_boxes(boxes[kept]), boxes, scores)
    return [Sighting(box, float(score)) for box, score in zip(merged, scores[kept], strict=True)]
