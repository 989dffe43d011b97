"""How much of a hand is hidden, and where its context says that it is."""

import math

import cv2
import numpy as np

from handloop.context.learner import Surroundings
from handloop.context.matching import Hint
from handloop.context.occluders import Occluders
from handloop.context.patches import Place
from handloop.context.template import Template
from handloop.imaging.arrays import FloatImage
from handloop.tracking.cues.maps import HAND, MIDDLE, WINDOW, Window
from handloop_types import FlowField

CLEAR, HIDDEN, BLIND = 0.13, 0.4, 0.55  # shares of a hand's box that an occluder covers
LEAST_TRUST = 0.05
ON_OCCLUDER = 0.4  # the probability, near a flow vector, from which it is dropped
TEMPLATE_S, HIDDEN_TEMPLATE_S = 0.055, 0.5  # time constants
_NEAR = np.ones((7, 7), np.uint8)


class Cover:
    """One track's view of its hand. It takes the hand to be clear until it first looks."""

    _window: Window

    def __init__(self) -> None:
        self.share = 0.0
        self.hint: Hint | None = None
        self._occluders, self._template = Occluders(), Template(WINDOW / HAND)
        self._map: FloatImage | None = None

    @property
    def clear(self) -> bool:
        return self.share < CLEAR

    @property
    def hidden(self) -> bool:
        return self.share > HIDDEN

    @property
    def blind(self) -> bool:
        """Whether too little shows for colour or the template to place the hand."""
        return self.share > BLIND

    @property
    def trust(self) -> float:
        """In colour, which would push the box off an occluder and onto the forearm."""
        return max(1 - self.share / BLIND, LEAST_TRUST)

    def look(self, window: Window, elapsed_s: float) -> None:
        self._window = window
        self._map = self._occluders.find(window.cells, window.skin, window.changed, elapsed_s)
        self.share = cv2.mean(self._map[MIDDLE])[0]
        self.hint = self._template.look(window.image, self._map, window.place)

    def learn(self, place: Place, own: Surroundings, hidden: bool, elapsed_s: float) -> None:
        if self._map is not None:
            rate = 1 - math.exp(-elapsed_s / (HIDDEN_TEMPLATE_S if hidden else TEMPLATE_S))
            self._template.learn(place, self._window.likelihood, own, rate)

    def uncovered(self, flow: FlowField) -> FlowField:
        """The vectors that did not start on an occluder, which would carry the track off."""
        if self._map is None:
            return flow
        cells = (flow.points - self._window.origin) / self._window.step
        columns, rows = cells.clip(0, WINDOW - 1).astype(int).T
        kept = cv2.dilate(self._map, _NEAR)[rows, columns] < ON_OCCLUDER
        return FlowField(flow.points[kept], flow.vectors[kept])
