"""One thing that is being followed, and its life: uncertain, correct or incorrect."""

from __future__ import annotations

import enum
import math

import numpy as np

from handloop.context.arm import arm_likelihoods
from handloop.context.learner import ContextLearner, Surroundings
from handloop.context.matching import Hint
from handloop.context.patches import Place
from handloop.detection.finder import Sighting
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import centres, contain, grown, sizes
from handloop.imaging.frame import Frame
from handloop.tracking.contour import Outline, find_outline
from handloop.tracking.cover import Cover
from handloop.tracking.cues import Window
from handloop.tracking.history import History
from handloop.tracking.particles import UNKNOWN, Evidence, ParticleFilter
from handloop.tracking.readings import Readings
from handloop.tracking.settings import Settings
from handloop.tracking.smoothing import OneEuro
from handloop_types import FlowField

FLOW_ERROR = 0.08  # hand sizes; vectors that agree still miss the hand's change of shape
COAST_S = 0.3  # time constant with which a hand that is not seen is taken to slow down
CROSSING_S = 1.0  # the same behind another hand
PASSING_S = 0.4  # for this long, going unseen behind another hand does not count against a track
BLENDED_ERROR = 4.0  # how much worse a box is that may be round two hands
RISE_S, FALL_S, UNSEEN_S, BEST_S = 0.05, 0.2, 0.5, 3.0  # time constants of the usual and best score
SLIPPED = 0.5  # a track that scores less than this of its best has slipped off its hand
HIDDEN_PATIENCE = 0.3  # of the time for which other hands in doubt are reported
CLEAR_SCORE = 0.6  # of its best
HELD_S = 1.2  # for this long, its context stands in for a hand that is hidden
BLIND_S = 3.0
STILL = 0.25  # of the motion cue
_NO_SHIFT = np.zeros(2, np.float32), np.full(2, UNKNOWN, np.float32)


class State(enum.Enum):
    UNCERTAIN = enum.auto()
    CORRECT = enum.auto()
    INCORRECT = enum.auto()


class Track:
    """Attributes are in working pixels, and times on the session's own clock."""

    window: Window
    outline: Outline

    def __init__(self, sighting: Sighting, now_s: float, rng: np.random.Generator) -> None:
        self.id: int | None = None
        self.state = State.UNCERTAIN
        self.filter = ParticleFilter(sighting.box, rng)
        self.history = History()
        self.smoother = OneEuro()
        self.expected = sighting.box
        self.sighting: Sighting | None = sighting
        """This frame's, if there is one."""
        self.readings = Readings(sighting, now_s)
        self.carried = False
        """Whether this frame's sighting is the keyframe's, moved, and not the detector's."""
        self.hidden = False
        """Behind something whose flow and colour would carry it off."""
        self.crossing = False
        self.cover = Cover(sighting.box, now_s)
        self.surroundings = Surroundings()
        self.hint: Hint | None = None
        self.arm: float | None = None
        self._hinted_s = -math.inf
        self.belief = 0.0
        self.born_s = self.trusted_s = self._seen_s = now_s
        self.usual_score = self._best_score = sighting.score
        """The mean of its recent sightings' scores."""
        self._shift, self._shift_error = _NO_SHIFT

    @property
    def blended(self) -> bool:
        """Across another hand, with no landmarks to tell the two apart."""
        return self.crossing and (self.sighting is None or self.sighting.landmarks is None)

    @property
    def moving(self) -> bool:
        return self.window.motion > STILL

    @property
    def astray(self) -> bool:
        """In doubt, or on something that looks far less like a hand than it used to."""
        return self.state is State.UNCERTAIN or self.usual_score < SLIPPED * self._best_score

    @property
    def box(self) -> Boxes:
        return self.filter.box

    @property
    def speed(self) -> float:
        """In hand sizes a second."""
        return math.hypot(*self.filter.velocity.tolist()) / float(sizes(self.box))

    def predict(self, flow: FlowField | None, elapsed_s: float) -> None:
        """Say where to look for the hand: where its flow leads or, failing that, its velocity."""
        self._shift, self._shift_error = _NO_SHIFT
        move = self.filter.velocity * np.float32(elapsed_s)
        if flow is not None and not (self.hidden or self.blended):
            own = flow.vectors[contain(grown(self.box[None], 0.85), flow.points)[0]]
            if len(own) >= 2:
                move, scatter = _consensus(own)
                floor = FLOW_ERROR * sizes(self.box) * (1 + 3 / len(own))
                self._shift, self._shift_error = move, scatter + np.float32(floor)
        self.expected = self.box + np.concatenate([move, move])

    def consult(self, context: ContextLearner, frame: Frame, now_s: float) -> None:
        """Let the context say where a hand that is not clear should be.

        Not across another hand: their sleeves look alike, and would pull the two together.
        """
        self.hint = None
        if self.id is None or self.cover.clear or self.crossing:
            return
        if frame.share_in_view(self.expected) < 0.98:  # an arm at the edge holds no hand
            return
        size = float(sizes(self.cover.box))
        self.hint = context.look(self.surroundings, Place(centres(self.expected), size))
        if self.hint:
            self._hinted_s = now_s

    def study(self, context: ContextLearner, now_s: float) -> None:
        """Learn the context of a clear hand, and follow its arm."""
        own, place = self.surroundings, Place(centres(self.box), float(sizes(self.box)))
        before_s = own.studied_s
        if self.cover.clear:
            context.study(own, place, now_s)
        pose = self.readings.pose.fitted_to(self.box)
        wrist = (
            None if pose.landmarks is None else (pose.landmarks[0] - place.centre) / place.hand_size
        )
        if own.studied_s > before_s and (wrist is not None or context.ready):
            skin = place.sample(self.window.skin, self.window.step, self.window.origin)
            likelihoods = arm_likelihoods(own.template, skin, wrist, pose.angle)
            self.arm = self.filter.turn_arms(likelihoods, min(now_s - before_s, 1))

    def stretch(self, factors: Floats) -> None:
        """Move to frames of another size."""
        self.filter.restart(self.box * np.tile(factors, 2))
        self.smoother, self.readings.keyframe = OneEuro(), None
        self.surroundings, self.cover.box = Surroundings(), self.box

    def carry(self, frame: Frame, settings: Settings, now_s: float) -> None:
        """Take this frame's sighting from the keyframe, if the hand has not changed."""
        moved = self.readings.carried(frame, self.expected, settings, now_s) if self.id else None
        self.carried = moved is not None
        if moved:
            self.sighting, self.hidden = moved, False

    def guess(self, now_s: float) -> Sighting:
        return self.readings.guess(self.expected, self.sighting, self.belief, now_s)

    def follow(
        self, frame: Frame, window: Window, settings: Settings, now_s: float, elapsed_s: float
    ) -> None:
        """Take in this frame's cues, flow and `sighting`."""
        self.window = window
        score = self._note_score(elapsed_s)
        clear = False
        if self.sighting is None:
            self._go_unseen(window, now_s - elapsed_s)
            self.filter.coast(math.exp(-elapsed_s / (CROSSING_S if self.crossing else COAST_S)))
        else:
            self._seen_s = now_s
            clear = self.cover.is_whole(
                self.sighting.box, self.expected, window.skin_inside, elapsed_s
            )
            clear &= score > CLEAR_SCORE * self._best_score and not self.crossing
            if not self.carried:
                self.readings.add(frame, self.sighting, self.expected, self.id is not None, now_s)
            if self.blended:
                self.filter.coast(1.0)
        if now_s > self.born_s:
            self.filter.step(self._evidence(settings), elapsed_s)
        self.cover.note(clear, self.hidden, self.box, self.filter.velocity, now_s)
        self.outline = find_outline(window, self.box)
        passing = self.crossing and not self.sighting and now_s - self._seen_s < PASSING_S
        if settings.use_tree and not passing:
            spread, fill = self.filter.spread, self.outline.fill
            self.history.add(now_s, self.box, spread, window.motion, score, fill)

    def _go_unseen(self, window: Window, before_s: float) -> None:
        self.hidden |= self.cover.hides(window.skin_inside)
        # Without landmarks, boxes are too rough to say when a hand was last whole.
        if self.readings.pose.landmarks is None or self.crossing or not self.cover.steady:
            return
        if self.hidden and not self.cover.behind:
            # Since it was last clear, the box has clung to the part that still showed.
            box, self.filter.velocity = self.cover.coasted(before_s, COAST_S)
            self.filter.restart(box)
        self.hidden |= self.cover.behind

    def _note_score(self, elapsed_s: float) -> float:
        score = self.sighting.score if self.sighting else 0.0
        memory_s = RISE_S if score > self.usual_score else FALL_S if self.sighting else UNSEEN_S
        self.usual_score += (1 - math.exp(-elapsed_s / memory_s)) * (score - self.usual_score)
        self._best_score = max(self.usual_score, self._best_score * math.exp(-elapsed_s / BEST_S))
        return score

    def _evidence(self, settings: Settings) -> Evidence:
        box, error = self.expected, UNKNOWN
        if self.sighting and settings.use_sightings:
            box, score = self.sighting.box, self.sighting.score
            error = settings.sighting_error * (2 - score) + settings.poor_error * (1 - score) ** 2
            error = error * float(sizes(box)) * (BLENDED_ERROR if self.blended else 1)
        blind = self.hidden or self.blended
        sigma = UNKNOWN if blind else settings.blob_sigma
        shift = _NO_SHIFT if self.hidden else (self._shift, self._shift_error)
        hint = (self.hint.centre, self.hint.error) if self.hint else _NO_SHIFT
        mean_shift = settings.use_mean_shift and not blind
        return Evidence(self.window, sigma, mean_shift, *shift, box, error, *hint)

    def shown(self, settings: Settings, now_s: float) -> bool:
        """A prediction is soon wrong when there is not even flow or colour to guide it."""
        patience_s = settings.report_doubted_s * (HIDDEN_PATIENCE if self.hidden else 1)
        if self.hidden and self.hint:
            patience_s = HELD_S
        return self.id is not None and now_s - self.trusted_s <= patience_s

    def excuse(self, now_s: float) -> bool:
        """While nothing can look for a hand, flow and colour alone keep it, for a while."""
        if self.id is None or self.sighting or now_s - self._seen_s > BLIND_S:
            return False
        self.state, self.trusted_s = State.UNCERTAIN, now_s
        return True

    def judge(self, belief: float, awaited: bool, settings: Settings, now_s: float) -> None:
        """Much evidence confirms a track, and little keeps it (thesis fig. 4.15).

        Args:
            awaited: Whether a hand has just been lost, so that a new one is no surprise.
        """
        self.belief = belief
        if self.id is None:
            ripe = now_s - self.born_s >= settings.confirm_after_s
            margin = 0 if self.moving or awaited else settings.still_margin
            trusted = ripe and belief >= settings.confirm_belief + margin
        else:
            trusted = belief >= settings.doubt_belief
        patience_s = settings.drop_candidate_s if self.id is None else settings.drop_doubted_s
        if self.hidden and now_s - self._hinted_s < patience_s:
            patience_s = HELD_S
        if trusted:
            self.state, self.trusted_s = State.CORRECT, now_s
        elif now_s - self.trusted_s > patience_s:
            self.state = State.INCORRECT
        else:
            self.state = State.UNCERTAIN


def _consensus(vectors: Floats) -> tuple[Floats, Floats]:
    """The median of some flow vectors and their mean distance from it, by axis."""
    ordered = np.sort(vectors, axis=0)
    median = (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
    return median, np.abs(vectors - median).sum(axis=0) / len(vectors)
