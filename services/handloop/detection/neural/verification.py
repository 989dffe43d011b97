"""The hybrid profile's second stage: both nets' opinions of one place in a video frame."""

from __future__ import annotations

import dataclasses
import math

import numpy as np

from handloop.detection.finder import Sighting
from handloop.detection.neural.networks import Networks, logit, turn_between
from handloop.imaging.boxes import ious
from handloop.imaging.frame import Frame

WORTH_LANDMARKS = 0.3  # a close look's score, times the urge to look
TRACKED_URGE = 2.0
PRESENT = 0.5
EASY = 0.9  # the lite net follows a hand this sure as well as the full one, in half the time
SAME_IOU, SAME_TURN, AGREE_IOU = 0.55, 0.9, 0.25
SECOND_OPINION = 0.03  # a fresh reading replaces a held one unless it is this much less sure
BY_PRESENCE, BY_SUPPORT, CONSTANT = 0.85, 0.7, 0.2  # logistic weights of the nets' log odds


class Verifier:
    """Takes and gives working pixels, but shows the nets the frame at its full size."""

    def __init__(self, nets: Networks) -> None:
        self._nets = nets

    def follow(self, frame: Frame, guess: Sighting) -> Sighting | None:
        """Find a tracked hand again: by its landmarks if they are fresh, else by a close look."""
        if guess.guessed or guess.landmarks is None:
            return self.verify(frame, guess, TRACKED_URGE)
        read = self._read(frame, guess)
        present = read.score >= PRESENT
        if present and not math.isnan(guess.support):
            return _fused(read, read.score, guess.support)
        held = read if present else guess
        if (close := self._look(frame, held)) is None:
            return _fused(read, read.score, 0.0) if present else None
        # Framed by its own landmarks, the net can hold on to a wrong pose for ever.
        if close.score >= WORTH_LANDMARKS and _at_odds(close, held):
            second = self._read(frame, close)
            if second.score > read.score - SECOND_OPINION:
                read = second
        return _joined(close, read)

    def verify(self, frame: Frame, hypothesis: Sighting, urge: float) -> Sighting | None:
        """A close look first, since it costs a tenth of the landmark net."""
        if (close := self._look(frame, hypothesis)) is None:
            return None
        if close.score * urge < WORTH_LANDMARKS:
            return _fused(close, 0.0, close.score)
        return _joined(close, self._read(frame, close))

    def _read(self, frame: Frame, guess: Sighting) -> Sighting:
        easy = guess.landmarks is not None and guess.score >= EASY
        net = self._nets.quick_landmark if easy else self._nets.landmark
        read = net.read(frame.source, guess.scaled(frame.to_source), frame.gains)
        return read.scaled(np.reciprocal(frame.to_source))

    def _look(self, frame: Frame, guess: Sighting) -> Sighting | None:
        close = self._nets.look_closely(frame.source, guess.scaled(frame.to_source), frame.gains)
        return close and close.scaled(np.reciprocal(frame.to_source))


def _at_odds(first: Sighting, second: Sighting) -> bool:
    moved = ious(first.box, second.box)[0, 0] < SAME_IOU
    return moved or turn_between(first.angle, second.angle) > SAME_TURN


def _joined(close: Sighting, read: Sighting) -> Sighting:
    """Take the landmark net's word if it sees the same hand, and else only its best guess."""
    if read.score >= PRESENT and ious(read.box, close.box)[0, 0] > AGREE_IOU:
        return _fused(read, read.score, close.score)
    guess = Sighting(close.box, 0, close.angle, read.fitted_to(close.box).landmarks, guessed=True)
    return _fused(guess, min(read.score, PRESENT), close.score)


def _fused(sighting: Sighting, presence: float, support: float) -> Sighting:
    """Each net has its own false alarms, such as noses and elbows. They share few."""
    odds = BY_PRESENCE * logit(presence) + BY_SUPPORT * logit(support) + CONSTANT
    return dataclasses.replace(sighting, score=1 / (1 + math.exp(-odds)), support=support)
