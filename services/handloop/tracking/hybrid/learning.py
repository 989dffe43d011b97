"""What sure hands and refuted places teach the session, a little in each frame."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from handloop.context.arm import arm_likelihoods, mean_direction
from handloop.context.patches import Place
from handloop.detection.forest.patches import PatchSet
from handloop.detection.forest.priors import LeafPriors
from handloop.detection.forest.trees import Forest
from handloop.imaging.arrays import Boxes, Ints
from handloop.imaging.boxes import centres, sizes
from handloop.imaging.frame import Frame
from handloop.imaging.skin import SkinModel
from handloop.tracking.cues.scene import Scene
from handloop.tracking.hybrid.hand import FollowedHand
from handloop.tracking.hybrid.outline import hand_mask
from handloop.tracking.settings import Settings

HAND_EVERY_S = 0.36
LEAVES_EVERY_S = 1.0
PATCHES = 24
COUNTS_FOR_S = 0.15  # the time that one look counts for in the leaf priors
KNOWN_FALSE = 0.4  # a leaf prior
CLEAR = 0.8  # the belief from which a hand teaches, and the priors have no say
MOTIONLESS, SCENERY_S = 0.15, 4.0  # hand sizes, in that time
TRAVELLED = 0.5  # hand sizes. A poster's hand never moves, and so never teaches what a hand is.


class Learner:
    def __init__(self, scene: Scene, models: Path | str | None, settings: Settings) -> None:
        self._scene, self._settings = scene, settings
        self._forest, self._skin = Forest.load(models), SkinModel.load(models)
        self.priors = LeafPriors(len(self._forest.probabilities))
        self._colours_s, self._leaves_s = 0.0, -math.inf

    def next_teacher(self, sure: Sequence[FollowedHand], now_s: float) -> FollowedHand | None:
        hand = min(sure, key=lambda one: one.learned_s, default=None)
        return hand if hand and now_s - hand.learned_s >= HAND_EVERY_S else None

    def learn_hand(self, frame: Frame, hand: FollowedHand, now_s: float) -> None:
        """Its colours and context. This also finds its arm."""
        scene, settings, track = self._scene, self._settings, hand.track
        assert track.landmarks is not None
        window, hand.learned_s = scene.window(frame, track.box, 0), now_s
        if settings.use_colour_learning:
            sample = window.cells, hand_mask(track.landmarks, window)
            scene.colours.learn([sample], min(now_s - self._colours_s, HAND_EVERY_S))
            self._colours_s = now_s
        place = Place(centres(track.box), float(sizes(track.box)))
        if settings.use_context:
            scene.context.learn(track.surroundings, place, now_s)
        skin = place.sample(window.skin, window.step, window.origin)
        wrist = (track.landmarks[0] - place.centre) / place.hand_size
        likelihoods = arm_likelihoods(track.surroundings.template, skin, wrist, hand.pose.angle)
        hand.arm_turn = math.remainder(mean_direction(likelihoods) - hand.pose.angle, math.tau)
        moved = hand.history.travel > TRAVELLED
        if settings.use_leaf_priors and moved and now_s - self._leaves_s >= LEAVES_EVERY_S:
            self._count(frame, track.box, on_hand=True)
            self._leaves_s = now_s

    def rest(self, now_s: float) -> None:
        """With no hand to learn from, the session's colours lose their weight."""
        if (elapsed_s := now_s - self._colours_s) > 1:
            self._scene.colours.learn([], elapsed_s)
            self._colours_s = now_s

    def is_known_false(self, frame: Frame, box: Boxes) -> bool:
        """Whether the patches in a box reach leaves that hands, in this session, never do."""
        if not (self._settings.use_leaf_priors and self.priors.totals[0]):
            return False
        leaves = self._leaves(frame, box)
        return bool(leaves.size and self.priors.weights(leaves).mean() < KNOWN_FALSE)

    def learn_refuted(self, frame: Frame, box: Boxes) -> None:
        if self._settings.use_leaf_priors:
            self._count(frame, box, on_hand=False)

    def is_scenery(self, frame: Frame, hand: FollowedHand, now_s: float) -> bool:
        """Count a doubtful hand that has never stirred as scenery, until the priors agree."""
        history, track = hand.history, hand.track
        due = track.id and hand.schedule.asked_s == now_s and now_s - history.born_s > SCENERY_S
        if not due or history.travel > MOTIONLESS or track.belief >= CLEAR:
            return False
        self.learn_refuted(frame, track.box)
        return self.is_known_false(frame, track.box)

    def _count(self, frame: Frame, box: Boxes, on_hand: bool) -> None:
        leaves = self._leaves(frame, box)
        self.priors.learn(leaves, np.full(leaves.shape[1], on_hand), COUNTS_FOR_S)

    def _leaves(self, frame: Frame, box: Boxes) -> Ints:
        return PatchSet.within(self._forest, self._skin, frame.image, box, PATCHES).leaves
