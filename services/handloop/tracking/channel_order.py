"""Notices frames that are RGB where BGR was promised, and puts them right."""

import logging
from collections.abc import Sequence

import cv2

from handloop.imaging.arrays import Image
from handloop.imaging.frame import Frame

BLUER = 1.12  # a face's blue over its red. No skin is so in white light.
WHITE_LIGHT = 1.25  # the most by which the channels' gains may differ

_log = logging.getLogger("handloop")


class ChannelOrder:
    def __init__(self) -> None:
        self._swapped = self._settled = False

    def as_bgr(self, image: Image) -> Image:
        return cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if self._swapped else image

    def check(self, frame: Frame, face_colours: Sequence[tuple[float, ...]]) -> None:
        """Take the faces just found in a frame from `as_bgr`.

        Only the first ones can start the swapping, since later a blue light may have come on.
        """
        if not face_colours:
            return
        if all(blue > BLUER * (red + 5) for blue, _, red in face_colours):
            white = frame.gains.max() < WHITE_LIGHT * frame.gains.min()
            self._swapped = bool(white and not self._settled)
            if self._swapped:
                _log.warning("Faces look blue, so the frames are read as RGB. Please pass BGR.")
        self._settled = True
