"""Detection for the hybrid profile: two networks, weighed by what the forest has learned."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from itertools import compress, islice
from pathlib import Path

import numpy as np

from handloop.detection.finder import Query, Sighting, Survey, boxes_of, same_hand
from handloop.detection.forest import Forest
from handloop.detection.hough import Ballot
from handloop.detection.hybrid_stills import search_still
from handloop.detection.networks import Networks, logit, sightings_of, turn_between
from handloop.detection.priors import LeafPriors
from handloop.imaging.arrays import Boxes, Floats, Image
from handloop.imaging.boxes import ious
from handloop.imaging.frame import Frame
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel

WORTH_A_LOOK, WORTH_LANDMARKS = 0.2, 0.3  # proposal scores
PRESENT = 0.5
BY_PRESENCE, BY_SUPPORT, CONSTANT = 0.6, 1.4, 0.0  # logistic weights of the two nets' scores
MOST_NEW = 3  # hypotheses followed up in one search; the next search takes the next ones
SAME_IOU, KNOWN_IOU, AGREE_IOU = 0.6, 0.35, 0.3
PATCHES, FRAME_PATCHES = 24, 200
FOREST_EVERY = 16  # searches. Beside the proposal net, the forest's own vote seldom adds a hand.
HANDS_EVERY = 4  # searches between lessons on what the tracked hands look like


class HybridFinder:
    still_threshold = 0.5

    def __init__(self, models: Path | str | None) -> None:
        self._nets = Networks(models)
        self._skin, self._forest = SkinModel.load(models), Forest.load(models)
        self.priors = LeafPriors(len(self._forest.probabilities))
        self._ballots: list[Ballot] = []
        self._searches = 0

    def in_still(self, image: Image, min_score: float) -> list[Sighting]:
        return search_still(self._nets, image, min_score)

    def survey(self, frame: Frame, query: Query) -> Survey:
        found: list[Sighting] = []

        def keep(sighting: Sighting | None) -> None:
            if sighting and not any(same_hand(sighting, s) for s in (*query.carried, *found)):
                found.append(sighting)

        followed = [self._follow(frame, guess) for guess in query.expected]
        for sighting in sorted(filter(None, followed), key=lambda sighting: -sighting.score):
            keep(sighting)
        if not query.search:
            return Survey(found)

        proposals = self._nets.proposal.propose(frame.image, WORTH_A_LOOK)
        known = boxes_of([*query.carried, *found])
        hypotheses = sightings_of(proposals) + self._start_lessons(frame, known)
        fresh = ious(boxes_of(hypotheses), known).max(axis=1, initial=0) < KNOWN_IOU
        looks = 0
        for hypothesis in islice(compress(hypotheses, fresh), 2 * MOST_NEW):
            prior = self._prior(frame, hypothesis.box) if query.use_priors else 1.0
            if hypothesis.score * prior >= WORTH_A_LOOK and looks < MOST_NEW:
                keep(self._verify(frame, hypothesis, prior))
                looks += 1
        return Survey(sorted(found, key=lambda sighting: -sighting.score), proposals.centre_map)

    def warm_up(self, frame: Frame) -> None:
        Ballot(self._forest, Pyramid(frame.image, self._skin), FRAME_PATCHES).vote().peaks(1)

    def learn(self, hands: Sequence[Floats], undecided: Boxes, elapsed_s: float) -> None:
        lessons = [ballot.lessons(hands, undecided) for ballot in self._ballots]
        if lessons:
            leaves, on_hand = (np.concatenate(part, axis=-1) for part in zip(*lessons, strict=True))
            self.priors.learn(leaves, on_hand, elapsed_s)

    def _follow(self, frame: Frame, guess: Sighting) -> Sighting | None:
        """Find a tracked hand again: by its landmarks if they are fresh, else by a close look."""
        if guess.guessed or guess.landmarks is None:
            return self._verify(frame, guess, 1.0)
        read = self._read(frame, guess)
        if read.score >= PRESENT:
            support = guess.support
            if math.isnan(support):
                close = self._look(frame, read)
                support = (
                    close.score if close and ious(close.box, read.box)[0, 0] > AGREE_IOU else 0
                )
            return _fused(read, read.score, support)
        if (close := self._look(frame, guess)) is None:
            return None
        moved = ious(close.box, guess.box)[0, 0] < SAME_IOU
        if close.score >= WORTH_LANDMARKS and (
            moved or turn_between(close.angle, guess.angle) > 0.6
        ):
            read = self._read(frame, close)
        return _joined(close, read)

    def _verify(self, frame: Frame, hypothesis: Sighting, prior: float) -> Sighting | None:
        if (close := self._look(frame, hypothesis)) is None:
            return None
        close = dataclasses.replace(close, score=close.score * min(prior, 1))
        if close.score < WORTH_LANDMARKS:
            return _fused(close, 0.0, close.score)
        return _joined(close, self._read(frame, close))

    def _read(self, frame: Frame, guess: Sighting) -> Sighting:
        read = self._nets.landmark.read(frame.source, guess.scaled(frame.to_source), frame.gain)
        return read.scaled(np.reciprocal(frame.to_source))

    def _look(self, frame: Frame, guess: Sighting) -> Sighting | None:
        close = self._nets.look_closely(frame.source, guess.scaled(frame.to_source), frame.gain)
        return close and close.scaled(np.reciprocal(frame.to_source))

    def _start_lessons(self, frame: Frame, known: Boxes) -> list[Sighting]:
        """Now and then, let the forest see the tracked hands, or vote on the whole frame."""
        self._searches += 1
        self._ballots = []
        if self._searches % FOREST_EVERY == 0:
            ballot = Ballot(self._forest, Pyramid(frame.image, self._skin), FRAME_PATCHES)
            self._ballots.append(ballot)
            boxes, _ = ballot.vote(self.priors.weights(ballot.leaves)).peaks(2)
            return [Sighting(box, WORTH_LANDMARKS) for box in boxes]
        if self._searches % HANDS_EVERY == 0 and len(known):
            self._prior(frame, known[self._searches // HANDS_EVERY % len(known)])
        return []

    def _prior(self, frame: Frame, box: Boxes) -> float:
        """The mean prior of the patches in a box. They are kept for the next lesson."""
        ballot = Ballot.within(self._forest, self._skin, frame.image, box, PATCHES)
        self._ballots.append(ballot)
        return float(self.priors.weights(ballot.leaves).mean()) if len(ballot.patches) else 1.0


def _joined(close: Sighting, read: Sighting) -> Sighting:
    """Take the landmark net's word if it sees the same hand, and else only its best guess."""
    if read.score >= PRESENT and ious(read.box, close.box)[0, 0] > AGREE_IOU:
        return _fused(read, read.score, close.score)
    guess = Sighting(close.box, 0, close.angle, read.fitted_to(close.box).landmarks, guessed=True)
    return _fused(guess, min(read.score, PRESENT), close.score)


def _fused(sighting: Sighting, presence: float, support: float) -> Sighting:
    """Each net has its own false alarms, such as noses and elbows. They share few."""
    odds = BY_PRESENCE * logit(presence) + BY_SUPPORT * logit(support) + CONSTANT
    return dataclasses.replace(sighting, score=1 / (1 + math.exp(-odds)), support=support)
