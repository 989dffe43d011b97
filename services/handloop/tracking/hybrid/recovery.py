"""The thesis's particle filter takes over a hand that flow and both nets have lost."""

from __future__ import annotations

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

COAST_S = 0.12  # time constant with which a hand that is not seen is taken to slow down
CROSSING_S = 1.0  # the same behind another hand
COVERED = 0.5  # with this much of its skin gone, the box shows something in front of the hand
BLOB_SIGMA = 0.5


class Recovery:
    """The search for one lost hand.

    Attributes:
        cover: The share of the hand's usual skin that its box now lacks.
        crossing: Whether it lies on another hand, whose colour and flow would carry it off.
        held: Whether it is hidden, and its context says that it is still there.
    """

    def __init__(self, box: Boxes, velocity: Floats, skin: float, rng: np.random.Generator) -> None:
        self._filter, self._extent, self._skin = ParticleFilter(box, rng), extents(box), skin
        self._filter.velocity = velocity
        self.box, self.velocity, self.cover = box, velocity, 0.0
        self.crossing = self.held = False

    @property
    def wants_flow(self) -> bool:
        return self.cover < COVERED and not self.crossing

    def step(
        self,
        scene: Scene,
        frame: Frame,
        flow: FlowField | None,
        own: Surroundings,
        settings: Settings,
        elapsed_s: float,
    ) -> None:
        """Colour and flow lead a hand that is in the open, and context one that is hidden."""
        self._filter.coast(math.exp(-elapsed_s / (CROSSING_S if self.crossing else COAST_S)))
        move = self._filter.velocity * np.float32(elapsed_s)
        expected, size = self.box + np.concatenate([move, move]), float(sizes(self.box))
        window = scene.window(frame, expected, math.hypot(*self.velocity.tolist()) / size)
        self.cover = max(0.0, 1 - window.skin_inside / (self._skin + 0.02))
        hidden = not self.wants_flow
        shift = None if hidden or flow is None else flow_shift(flow, self.box)
        hint = None
        whole = frame.share_in_view(expected) > 0.98  # an arm at the edge holds no hand
        if hidden and whole and settings.use_context and not self.crossing:
            hint = scene.context.look(own, Place(centres(expected), size))
        self.held = hint is not None
        if hidden and not hint:
            self._filter.restart(expected)
        else:
            evidence = Evidence(
                window,
                UNKNOWN if hidden else BLOB_SIGMA,
                settings.use_mean_shift and not hidden,
                *(shift or UNMEASURED),
                expected,
                UNKNOWN,
                *((hint.centre, hint.error) if hint else UNMEASURED),
            )
            self._filter.step(evidence, elapsed_s)
        self.box, self.velocity = (
            around(centres(self._filter.box), self._extent),
            self._filter.velocity,
        )
