"""A part of a frame, cut out at one of the sizes that the proposal net is compiled for."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from handloop.detection.neural.proposal_net import MID_GREY, STRIDE, Proposals
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Boxes, FloatImage, Floats, Image
from handloop.imaging.frame import Frame, resized
from handloop.imaging.light import relit

VIEW_SIZES = ((320, 240), (368, 208), (240, 320))
"""Widths and heights. A net compiled for one size is a third quicker than one for any."""


@dataclass(frozen=True)
class View:
    """A box of the frame in working pixels, and how many of the net's pixels each one gets."""

    left: float
    top: float
    right: float
    bottom: float
    zoom: float
    size: tuple[int, int]

    @classmethod
    def whole(cls, frame: Frame) -> View:
        zoom, size = max((min(w / frame.width, h / frame.height), (w, h)) for w, h in VIEW_SIZES)
        return cls(0, 0, frame.width, frame.height, zoom, size)

    @classmethod
    def around(cls, frame: Frame, x: float, y: float, zoom: float) -> View:
        """As near to centred on a point as the frame's edges allow."""
        size = VIEW_SIZES[0]
        width, height = min(size[0] / zoom, frame.width), min(size[1] / zoom, frame.height)
        left = min(max(x - width / 2, 0), frame.width - width)
        top = min(max(y - height / 2, 0), frame.height - height)
        return cls(left, top, left + width, top + height, zoom, size)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def cells_of(self, centre_map: FloatImage) -> FloatImage:
        """The part of the net's map that is not of padding."""
        rows = math.ceil((self.bottom - self.top) * self.zoom / STRIDE)
        return centre_map[:rows, : math.ceil((self.right - self.left) * self.zoom / STRIDE)]

    def cut(self, frame: Frame) -> Cutting:
        if self.size == (frame.width, frame.height) and self.zoom == 1:
            return Cutting(frame.image, np.zeros(4, np.float32), np.ones(4, np.float32))
        across, down = frame.to_source.tolist()
        x0, y0 = int(self.left * across), int(self.top * down)
        part = frame.source[y0 : math.ceil(self.bottom * down), x0 : math.ceil(self.right * across)]
        scale = min(self.size[0] / part.shape[1], self.size[1] / part.shape[0])
        image = relit(resized(part, scale), frame.gains)
        height, width = image.shape[:2]
        step = part.shape[1] / width / across, part.shape[0] / height / down
        margins = 0, self.size[1] - height, 0, self.size[0] - width
        image = cv2.copyMakeBorder(image, *margins, cv2.BORDER_CONSTANT, value=(MID_GREY,) * 3)
        origin = np.array([x0 / across, y0 / down] * 2, np.float32)
        return Cutting(image, origin, np.array(step * 2, np.float32))


@dataclass(frozen=True, eq=False)
class Cutting:
    """A view's pixels, and the way back from boxes in them to the frame's working pixels."""

    image: Image
    origin: Floats
    step: Floats

    def to_frame(self, boxes: Boxes) -> Boxes:
        return self.origin + self.step * boxes

    def hands(self, found: Proposals) -> list[Sighting]:
        numbers = found.scores.tolist(), found.angles.tolist(), found.rightness.tolist()
        return [
            Sighting(box, score, angle, None, rightness)
            for box, score, angle, rightness in zip(
                self.to_frame(found.boxes), *numbers, strict=True
            )
        ]
