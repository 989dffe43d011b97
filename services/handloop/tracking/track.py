"""One thing that is being followed, and its life: uncertain, correct or incorrect."""

from __future__ import annotations

import enum
import math

import numpy as np

from handloop.detection.finder import Sighting
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import contain, grown, sizes
from handloop.tracking.contour import Outline, find_outline
from handloop.tracking.cues import Window
from handloop.tracking.history import History
from handloop.tracking.particles import UNKNOWN, Evidence, ParticleFilter
from handloop.tracking.settings import Settings
from handloop_types import FlowField

FLOW_ERROR = 0.05  # hand sizes; vectors that agree still miss the hand's change of shape
COAST_S = 0.3  # time constant with which a hand that is not seen is taken to slow down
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
        self.expected = sighting.box
        self.sighting: Sighting | None = sighting
        self.belief = 0.0
        self.born_s = self.trusted_s = self.seen_s = now_s
        self.hidden = False
        """Behind another tracked hand, whose flow and colour would carry it off."""
        self._shift, self._shift_error = _NO_SHIFT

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
        if flow is not None and not self.hidden:
            own = flow.vectors[contain(grown(self.box[None], 0.85), flow.points)[0]]
            if len(own) >= 2:
                move, scatter = _consensus(own)
                floor = FLOW_ERROR * sizes(self.box) * (1 + 3 / len(own))
                self._shift, self._shift_error = move, scatter + np.float32(floor)
        self.expected = self.box + np.concatenate([move, move])

    def follow(self, window: Window, settings: Settings, now_s: float, elapsed_s: float) -> None:
        """Take in this frame's cues, flow and `sighting`."""
        box, error = self.expected, UNKNOWN
        if self.sighting is not None:
            self.seen_s = now_s
            if settings.use_sightings:
                box = self.sighting.box
                error = settings.sighting_error * float(sizes(box)) * (2 - self.sighting.score)
        elif not self.hidden:
            self.filter.brake(math.exp(-elapsed_s / COAST_S))
        if now_s > self.born_s:
            sigma = UNKNOWN if self.hidden else settings.blob_sigma
            shift = _NO_SHIFT if self.hidden else (self._shift, self._shift_error)
            mean_shift = settings.use_mean_shift and not self.hidden
            self.filter.step(Evidence(window, sigma, mean_shift, *shift, box, error), elapsed_s)
        self.window, self.outline = window, find_outline(window, self.box)
        score = self.sighting.score if self.sighting else 0.0
        self.history.add(
            now_s, self.box, self.filter.spread, window.motion, score, self.outline.fill
        )

    def judge(self, belief: float, settings: Settings, now_s: float) -> None:
        """Much evidence confirms a track, and little keeps it (thesis fig. 4.15)."""
        self.belief = belief
        if self.id is None:
            ripe = now_s - self.born_s >= settings.confirm_after_s
            trusted = ripe and belief >= settings.confirm_belief
        else:
            trusted = belief >= settings.doubt_belief
        patience_s = settings.drop_candidate_s if self.id is None else settings.drop_doubted_s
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
