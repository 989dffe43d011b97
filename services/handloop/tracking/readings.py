"""What a track remembers of the landmark net's readings, and when it needs another."""

from __future__ import annotations

import dataclasses
import math

from handloop.detection.finder import Sighting
from handloop.imaging.arrays import Boxes
from handloop.imaging.boxes import ious
from handloop.imaging.frame import Frame
from handloop.tracking.keyframe import Keyframe
from handloop.tracking.settings import Settings

KEYFRAME_S = 0.5  # even a hand that looks the same is read this often
PASSABLE_FIT = 0.85
KEYFRAME_SCORE, KEYFRAME_IOU = 0.85, 0.65  # a reading less sure, or less expected, is not carried
WHOLE = 0.8  # of its box in view. Else the keyframe is of the picture's edge, which never leaves.
SUPPORT_S, SURE = 0.3, 0.75  # how often the proposal net is asked about a hand that is this sure
SIDE_MEMORY = 12.0  # sure readings: one wrong one cannot flip the side, nor a wrong start fix it


class Readings:
    """In the classic profile no sighting has landmarks, and nothing is ever remembered."""

    def __init__(self, first: Sighting, now_s: float) -> None:
        self.pose = first
        """The last sighting that had landmarks, or the first."""
        self.keyframe: Keyframe | None = None
        self._began_s = self._supported_s = now_s
        self._side_evidence = 0.0

    @property
    def rightness(self) -> float:
        return 0.5 + self._side_evidence / (2 * SIDE_MEMORY)

    @rightness.setter
    def rightness(self, value: float) -> None:
        self._side_evidence = (value - 0.5) * 2 * SIDE_MEMORY

    def side_conflict(self, rightness: float) -> float:
        """From 0 to 1: how surely a hand of this rightness is not the one that was read."""
        return max(0.0, (1 - 2 * self.rightness) * (2 * rightness - 1))

    def carried(
        self, frame: Frame, expected: Boxes, settings: Settings, now_s: float
    ) -> Sighting | None:
        """The last reading, moved to this frame, if the hand has not changed since."""
        if self.keyframe is None or (age_s := now_s - self.keyframe.time_s) >= KEYFRAME_S:
            return None
        moved, fit = self.keyframe.find(frame, expected)
        least = PASSABLE_FIT if age_s < settings.rest_s else settings.unchanged_fit
        return moved if fit >= least else None

    def guess(
        self, expected: Boxes, last: Sighting | None, belief: float, now_s: float
    ) -> Sighting:
        """What the detector should expect, after the last frame's sighting."""
        stale = last is None or last.guessed or last.landmarks is None
        guess = dataclasses.replace(self.pose.fitted_to(expected), guessed=stale)
        if now_s - self._supported_s > SUPPORT_S or belief < SURE:
            self._supported_s = now_s
            return dataclasses.replace(guess, support=math.nan)
        return guess

    def add(
        self, frame: Frame, sighting: Sighting, expected: Boxes, confirmed: bool, now_s: float
    ) -> None:
        if sighting.landmarks is None:
            return
        self.keyframe = None
        if sighting.guessed and confirmed:  # an old reading is better than a guess
            return
        # A first reading was framed by a box, not by landmarks: the next will be better.
        framed = now_s > self._began_s and not (sighting.guessed or self.pose.guessed)
        sure = sighting.score > KEYFRAME_SCORE and frame.share_in_view(sighting.box) > WHOLE
        if framed and sure and ious(sighting.box, expected)[0, 0] > KEYFRAME_IOU:
            self.keyframe = Keyframe(frame, sighting, now_s)
        self.pose = sighting
        evidence = self._side_evidence + 2 * sighting.rightness - 1
        self._side_evidence = min(max(evidence, -SIDE_MEMORY), SIDE_MEMORY)
