"""The thesis's detector: the Hough forest proposes, and the linear second stage decides."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from handloop.detection.finder import Query, Sighting, Survey, boxes_of
from handloop.detection.forest import Forest
from handloop.detection.hough import Ballot
from handloop.detection.priors import LeafPriors
from handloop.detection.second_stage import SecondStage
from handloop.detection.voting import Votes
from handloop.imaging.arrays import Boxes, Floats, Image
from handloop.imaging.boxes import as_boxes, averaged, suppress
from handloop.imaging.frame import Frame, working_scale
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel

PATCHES, PEAKS, SHORTLIST = 250, 10, 4  # for each search of a video frame
STILL_PIXELS = 200_000
STILL_PATCHES, STILL_PEAKS = 1200, 60


class ClassicFinder:
    still_threshold = 0.3

    def __init__(self, models: Path | str | None) -> None:
        self._skin = SkinModel.load(models)
        self._forest = Forest.load(models)
        self._stage = SecondStage.load(models)
        self.priors = LeafPriors(len(self._forest.probabilities))
        self._ballot: Ballot | None = None
        self._votes: Votes | None = None

    def in_still(self, image: Image, min_score: float) -> list[Sighting]:
        frame = Frame(image, working_scale(image, STILL_PIXELS))
        pyramid = Pyramid(frame.image, self._skin)
        votes = Ballot(self._forest, pyramid, STILL_PATCHES).vote()
        margins, boxes = self._stage.settle(pyramid, votes.peaks(STILL_PEAKS)[0], 4)
        scores = self._stage.scores(margins, votes.strengths_at(boxes))
        return _distinct(boxes * np.tile(frame.to_source, 2), scores, min_score)

    def survey(self, frame: Frame, query: Query) -> Survey:
        pyramid = Pyramid(frame.image, self._skin)
        boxes, vote_map = boxes_of(query.expected), None
        if query.search or self._votes is None:
            self._ballot = Ballot(self._forest, pyramid, PATCHES)
            weights = self.priors.weights(self._ballot.leaves) if query.use_priors else None
            self._votes = self._ballot.vote(weights)
            boxes = np.concatenate([boxes, self._shortlist(pyramid, self._votes)])
            vote_map = self._votes.map()
        margins, boxes = self._stage.settle(pyramid, boxes, 2)
        scores = self._stage.scores(margins, self._votes.strengths_at(boxes))
        return Survey(_distinct(boxes, scores, 0), vote_map)

    def warm_up(self, frame: Frame) -> None:
        """Every search runs every step."""

    def learn(self, hands: Sequence[Floats], undecided: Boxes, elapsed_s: float) -> None:
        if self._ballot is not None:
            self.priors.learn(*self._ballot.lessons(hands, undecided), elapsed_s)

    def _shortlist(self, pyramid: Pyramid, votes: Votes) -> Boxes:
        boxes, strengths = votes.peaks(PEAKS)
        margins, boxes = self._stage.judge(pyramid, boxes)
        return boxes[suppress(boxes, self._stage.scores(margins, strengths))[:SHORTLIST]]


def _distinct(boxes: Boxes, scores: Floats, min_score: float) -> list[Sighting]:
    kept = suppress(boxes, scores)
    kept = kept[scores[kept] >= min_score]
    merged = averaged(as_boxes(boxes[kept]), boxes, scores)
    return [Sighting(box, float(score)) for box, score in zip(merged, scores[kept], strict=True)]
