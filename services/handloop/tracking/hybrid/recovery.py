"""The thesis's particle filter takes over a hand that flow and both nets have lost."""

import enum
import math

import numpy as np

from handloop.context.learner import Surroundings
from handloop.context.patches import Place
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import around, centres, extents, sizes
from handloop.imaging.frame import Frame
from handloop.tracking.cues.scene import Scene
from handloop.tracking.particles.filter import UNKNOWN, Evidence, ParticleFilter
from handloop.tracking.particles.shift import UNMEASURED, flow_shift
from handloop.tracking.settings import Settings
from handloop_types import FlowField

BLOB_SIGMA = 0.5
HINT_S = 0.2
STAYED = 0.3  # hand sizes. An arm that has moved further has turned too, and the box is wrong.


class Cause(enum.Enum):
    """Why a hand was lost. The value is the time constant with which it is taken to slow down."""

    BLURRED = 0.15
    HIDDEN = 0.05
    CROSSED = 1.0
    """It is behind another hand."""


class Recovery:
    """The search for one lost hand."""

    def __init__(
        self, cause: Cause, box: Boxes, velocity: Floats, rng: np.random.Generator
    ) -> None:
        self._filter, self._extent = ParticleFilter(box, rng), extents(box)
        self.cause, self.box, self._unhinted_s = cause, box, math.inf
        self._start = box
        self.velocity = self._filter.velocity = velocity

    @property
    def held(self) -> bool:
        """Whether it is hidden, and its context has just said that it is still there."""
        moved = math.dist(centres(self.box), centres(self._start)) / float(sizes(self.box))
        return self._unhinted_s < HINT_S and moved < STAYED

    def step(
        self,
        scene: Scene,
        frame: Frame,
        flow: FlowField | None,
        own: Surroundings,
        settings: Settings,
        elapsed_s: float,
    ) -> None:
        """Colour and sparse flow lead a blurred hand. Context leads a hidden one."""
        self._filter.coast(math.exp(-elapsed_s / self.cause.value))
        move = self._filter.velocity * np.float32(elapsed_s)
        expected, size = self.box + np.concatenate([move, move]), float(sizes(self.box))
        blurred, hint = self.cause is Cause.BLURRED, None
        whole = frame.share_in_view(expected) > 0.98  # an arm at the edge holds no hand
        if self.cause is Cause.HIDDEN and whole and settings.use_context:
            hint = scene.context.look(own, Place(centres(expected), size))
        self._unhinted_s = 0.0 if hint else self._unhinted_s + elapsed_s
        if blurred or hint:
            evidence = Evidence(
                scene.window(frame, expected, math.hypot(*self.velocity.tolist()) / size),
                BLOB_SIGMA if blurred else UNKNOWN,
                blurred and settings.use_mean_shift,
                *((blurred and flow and flow_shift(flow, self.box)) or UNMEASURED),
                expected,
                UNKNOWN,
                *((hint.centre, hint.error) if hint else UNMEASURED),
            )
            self._filter.step(evidence, elapsed_s)
            expected = around(centres(self._filter.box), self._extent)
        else:
            self._filter.restart(expected)
        self.box, self.velocity = expected, self._filter.velocity
