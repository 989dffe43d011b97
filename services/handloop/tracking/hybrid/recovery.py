"""The thesis's particle filter takes over a hand that flow and both nets have lost."""

from __future__ import annotations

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


class Cause(enum.Enum):
    """Why a hand was lost. The value is the time constant with which it is taken to slow down."""

    BLURRED = 0.15
    HIDDEN = 0.05
    CROSSED = 1.0
    """It is behind another hand."""


class Recovery:
    """The search for one lost hand.

    Attributes:
        held: Whether it is hidden, and its context says that it is still there.
    """

    def __init__(
        self, cause: Cause, box: Boxes, velocity: Floats, rng: np.random.Generator
    ) -> None:
        self._filter, self._extent = ParticleFilter(box, rng), extents(box)
        self.cause, self.box, self.held = cause, box, False
        self.velocity = self._filter.velocity = velocity

    def step(
        self,
        scene: Scene,
        frame: Frame,
        flow: FlowField | None,
        own: Surroundings,
        settings: Settings,
        elapsed_s: float,
    ) -> None:
        """Colour and sparse flow lead a blurred hand. They would follow what covers any other."""
        self._filter.coast(math.exp(-elapsed_s / self.cause.value))
        move = self._filter.velocity * np.float32(elapsed_s)
        expected, size = self.box + np.concatenate([move, move]), float(sizes(self.box))
        if self.cause is Cause.BLURRED:
            window = scene.window(frame, expected, math.hypot(*self.velocity.tolist()) / size)
            shift = (flow and flow_shift(flow, self.box)) or UNMEASURED
            colour = window, BLOB_SIGMA, settings.use_mean_shift
            self._filter.step(Evidence(*colour, *shift, expected, UNKNOWN, *UNMEASURED), elapsed_s)
            expected = around(centres(self._filter.box), self._extent)
        elif self.cause is Cause.HIDDEN and settings.use_context:
            whole = frame.share_in_view(expected) > 0.98  # an arm at the edge holds no hand
            self.held = whole and bool(scene.context.look(own, Place(centres(expected), size)))
        self.box, self.velocity = expected, self._filter.velocity
