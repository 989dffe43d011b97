"""Detection for the hybrid profile: two networks, weighed by what the forest has learned."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import compress, islice
from pathlib import Path

import numpy as np

from handloop.detection.finder import Query, Sighting, Survey, boxes_of, same_hand
from handloop.detection.forest.patches import PatchSet
from handloop.detection.forest.priors import LeafPriors, Lesson
from handloop.detection.forest.trees import Forest
from handloop.detection.neural.attention import focus, propose_zoomed, stir
from handloop.detection.neural.networks import Networks, sightings_of
from handloop.detection.neural.stills import search_still
from handloop.detection.neural.verification import Verifier
from handloop.imaging.arrays import Boxes, FloatImage, Floats, Image
from handloop.imaging.boxes import ious, sizes
from handloop.imaging.frame import Frame
from handloop.imaging.light import is_colourless
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel

FAINTEST = 0.1
WORTH_A_LOOK = 0.2  # a hypothesis's score times its urge: motion, lack of colour, leaf priors
COLOURLESS_URGE = 1.6  # the proposal net is less sure of everything in grey
MOST_NEW = 3  # hypotheses followed up in one search
KNOWN_IOU = 0.45
FAR_SIZE = 24  # working pixels; while no hand is larger, searches zoom in by turns
ZOOM_EVERY = 3
PATCHES, FRAME_PATCHES = 24, 200
FOREST_EVERY = 16  # searches. Beside the proposal net, the forest's own vote seldom adds a hand.
FOREST_SCORE = 0.3
HANDS_EVERY = 4  # searches between lessons on what the tracked hands look like


class HybridFinder:
    still_threshold = 0.5

    def __init__(self, models: Path | str | None) -> None:
        self._nets = Networks(models)
        self._verifier = Verifier(self._nets)
        self._skin, self._forest = SkinModel.load(models), Forest.load(models)
        self.priors = LeafPriors(len(self._forest.probabilities))
        self._ballots: list[PatchSet] = []
        self._searches = 0

    def in_still(self, image: Image, min_score: float) -> list[Sighting]:
        return search_still(self._nets, image, min_score)

    def survey(self, frame: Frame, query: Query) -> Survey:
        sightings = [self._verifier.follow(frame, guess) for guess in query.expected]
        found, votes = _distinct(sightings, query.carried), None
        if query.search:
            self._searches += 1
            self._ballots = []
            known = boxes_of([*query.carried, *found])
            hypotheses, votes = self._propose(frame, query.motion, known)
            if query.use_priors:
                hypotheses += self._consult_forest(frame, known)
            new = ious(boxes_of(hypotheses), known).max(axis=1, initial=0) < KNOWN_IOU
            worthy = self._worth_a_look(frame, query, list(compress(hypotheses, new)))
            sightings = [self._verifier.verify(frame, *one) for one in islice(worthy, MOST_NEW)]
            found = _distinct([*found, *sightings], query.carried)
        return Survey(found, votes)

    def warm_up(self, frame: Frame) -> None:
        self._searches = 0
        self._consult_forest(frame, boxes_of([]))

    def learn(self, hands: Sequence[Floats], undecided: Boxes, elapsed_s: float) -> Lesson | None:
        lessons = [ballot.lessons(hands, undecided) for ballot in self._ballots]
        if not lessons:
            return None
        leaves, on_hand = (np.concatenate(part, axis=-1) for part in zip(*lessons, strict=True))
        self.priors.learn(leaves, on_hand, elapsed_s)
        return leaves, on_hand

    def _propose(
        self, frame: Frame, motion: FloatImage, known: Boxes
    ) -> tuple[list[Sighting], FloatImage | None]:
        net = self._nets.proposal
        if self._searches % ZOOM_EVERY == 2 and sizes(known).max(initial=0) < FAR_SIZE:
            return propose_zoomed(net, frame, focus(frame, motion, known), FAINTEST), None
        found = net.propose(frame.image, FAINTEST)
        return sightings_of(found), found.centre_map

    def _consult_forest(self, frame: Frame, known: Boxes) -> list[Sighting]:
        """Now and then, let the forest vote on the whole frame, or see a tracked hand."""
        if self._searches % FOREST_EVERY == 0:
            ballot = PatchSet(self._forest, Pyramid(frame.image, self._skin), FRAME_PATCHES)
            self._ballots.append(ballot)
            boxes, _ = ballot.vote(self.priors.weights(ballot.leaves)).peaks(2)
            return [Sighting(box, FOREST_SCORE) for box in boxes]
        if self._searches % HANDS_EVERY == 0 and len(known):
            self._prior(frame, known[self._searches // HANDS_EVERY % len(known)])
        return []

    def _worth_a_look(
        self, frame: Frame, query: Query, hypotheses: list[Sighting]
    ) -> Iterator[tuple[Sighting, float]]:
        """Hypotheses with their urges, most promising first."""
        base = COLOURLESS_URGE if is_colourless(frame.image) else 1.0
        urged = [(one, base * (1 + stir(frame, query.motion, one.box))) for one in hypotheses]
        urged.sort(key=lambda pair: -pair[0].score * pair[1])
        for hypothesis, urge in urged[: 2 * MOST_NEW]:
            if query.use_priors and hypothesis.score * urge >= WORTH_A_LOOK:
                # The root, so that a faded place still lets a clear hand through.
                urge *= math.sqrt(self._prior(frame, hypothesis.box))
            if hypothesis.score * urge >= WORTH_A_LOOK:
                yield hypothesis, urge

    def _prior(self, frame: Frame, box: Boxes) -> float:
        """The mean prior of the patches in a box. They are kept for the next lesson."""
        ballot = PatchSet.within(self._forest, self._skin, frame.image, box, PATCHES)
        self._ballots.append(ballot)
        return float(self.priors.weights(ballot.leaves).mean()) if len(ballot.patches) else 1.0


def _distinct(sightings: Sequence[Sighting | None], carried: Sequence[Sighting]) -> list[Sighting]:
    """The best sighting of each hand that is not already accounted for."""
    kept: list[Sighting] = []
    for sighting in sorted(filter(None, sightings), key=lambda one: -one.score):
        if not any(same_hand(sighting, other) for other in (*carried, *kept)):
            kept.append(sighting)
    return kept
