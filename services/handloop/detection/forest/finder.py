"""The thesis's detector: the Hough forest proposes, and the second stage decides."""

from collections.abc import Sequence
from pathlib import Path

from handloop.detection.forest.priors import LeafCounts, LeafPriors
from handloop.detection.forest.second_stage import FOR_STILLS, FOR_VIDEO, THRESHOLD, SecondStage
from handloop.detection.forest.stills import search_still
from handloop.detection.forest.survey import Query, Survey
from handloop.detection.forest.trees import Forest
from handloop.detection.forest.video import VideoSearch
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Boxes, Floats, Image
from handloop.imaging.frame import Frame
from handloop.imaging.skin import SkinModel


class ForestFinder:
    still_threshold = THRESHOLD

    def __init__(self, models: Path | str | None) -> None:
        self._skin = SkinModel.load(models)
        self._forest = Forest.load(models)
        self._stage = SecondStage.load(models)
        self._search = VideoSearch(self._skin, self._forest, self._stage)
        self.priors = LeafPriors(len(self._forest.probabilities))

    def in_still(self, image: Image, min_score: float) -> list[Sighting]:
        found = search_still(image, self._skin, self._forest, self._stage)
        return self._stage.sightings(found, FOR_STILLS, min_score)

    def survey(self, frame: Frame, query: Query) -> Survey:
        search, priors = self._search, self.priors if query.use_priors else None
        if search.votes and not query.search:
            found = search.only_at(frame.image, query.expected)
            return Survey(self._stage.sightings(found, FOR_VIDEO, 0))
        found = search.everywhere(frame.image, query.expected, priors)
        assert search.votes is not None
        sightings = self._stage.sightings(found, FOR_VIDEO, 0)
        return Survey(sightings, search.votes.map(), faces=search.faces)

    def learn(
        self, hands: Sequence[Floats], undecided: Boxes, elapsed_s: float
    ) -> LeafCounts | None:
        if self._search.patches is None:
            return None
        counts = self._search.patches.labelled(hands, undecided)
        self.priors.learn(*counts, elapsed_s)
        return counts
