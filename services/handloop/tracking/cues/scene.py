"""The thesis's models of one scene, which either profile consults and teaches."""

from pathlib import Path

import numpy as np

from handloop.context.learner import ContextLearner
from handloop.flow.estimator import FlowSource
from handloop.imaging.arrays import Boxes
from handloop.imaging.frame import Frame
from handloop.imaging.skin import SkinModel
from handloop.tracking.cues.colour import ColourModels
from handloop.tracking.cues.maps import DYNAMIC, CueMaps, Cues, Window
from handloop_types import FlowField


class Scene:
    """One session's colours, cue maps, context and sparse flow.

    Attributes:
        previous: The last frame, if it had the size of the next and was brought to working size.
    """

    def __init__(
        self, models: Path | str | None, flow: FlowSource, rng: np.random.Generator
    ) -> None:
        self._skin, self._flow, self._rng = SkinModel.load(models), flow, rng
        self.cues = Cues(1, 1)
        self.previous: Frame | None = None
        self._shown: Frame | None = None
        self.forget()

    @property
    def started(self) -> bool:
        return self._shown is not None

    def forget(self) -> None:
        self.colours = ColourModels(self._skin)
        self.context = ContextLearner(self.colours.static, self._rng.spawn(1)[0])
        self.previous = self._shown = None

    def remember(self, frame: Frame) -> None:
        self.previous = frame if frame.has_image else None
        self._shown = self.previous or self._shown

    def restart(self, frame: Frame) -> None:
        """Begin again with frames of this one's size. What was learned stays."""
        self.cues, self.previous = Cues(frame.width, frame.height), None

    def observe(self, frame: Frame, hands: Boxes, elapsed_s: float) -> None:
        self.cues.observe(frame, self.colours, hands, elapsed_s)
        self.context.observe(frame.image, self.cues.maps[DYNAMIC])

    def flow(self, frame: Frame, regions: Boxes) -> FlowField | None:
        """Sparse flow from the previous frame, which must exist. None if it could not be asked."""
        assert self.previous is not None
        self.cues.flow = self._flow.estimate(self.previous, frame, regions)
        return self.cues.flow

    def window(self, frame: Frame, box: Boxes, speed: float) -> Window:
        return self.cues.window(frame, self.colours, box, speed)

    def for_drawing(self) -> CueMaps | None:
        return self.cues.for_drawing(self._shown, self.colours) if self._shown else None
