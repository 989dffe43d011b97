"""The hybrid profile on a still: search every scale, look again at each find, and read it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from handloop.detection.neural.landmark_net import hand_crop, reading_of
from handloop.detection.neural.networks import Networks
from handloop.detection.neural.views import Cutting
from handloop.detection.sighting import Sighting, boxes_of, logit
from handloop.imaging.arrays import Image
from handloop.imaging.boxes import around, centres, ious, overlap, sizes, suppress
from handloop.imaging.frame import Frame, resized, working_scale
from handloop.imaging.light import relit

LARGEST_PIXELS = 1920 * 1080
SMALLEST_SIDE = 96
TILE, OVERLAP = 640, 96  # a hand too large for the overlap is found at the next scale
FAINT = 0.12
LOOK_PIXELS, LOOK_HAND = 128, 36  # a second look's side, and the hand's size in it
BY_SEARCH, BY_LOOK, BY_READING = 0.8, 0.8, 0.35  # weights of their log odds
PRESENT, AGREE_IOU = 0.5, 0.5


class StillFinder:
    still_threshold = 0.5

    def __init__(self, models: Path | str | None) -> None:
        self._nets = Networks(models, for_video=False)

    def in_still(self, image: Image, min_score: float) -> list[Sighting]:
        """Results are in the picture's own pixels, best first."""
        frame = Frame(image, relight=True)
        found = (self._examine(frame, one, min_score) for one in _distinct([*self._search(frame)]))
        return [one.scaled(frame.to_source) for one in _distinct([*filter(None, found)])]

    def _search(self, frame: Frame) -> Iterator[Sighting]:
        """From full size down by halves, since one pass sees hands of 12 to 200 pixels at best."""
        level = resized(frame.source, working_scale(frame.source, LARGEST_PIXELS))
        level = relit(level, frame.gains)
        while True:
            height, width = level.shape[:2]
            step = np.array([frame.width / width, frame.height / height] * 2, np.float32)
            for left, top in itertools.product(_tile_starts(width), _tile_starts(height)):
                origin = step * np.array([left, top] * 2, np.float32)
                tile = Cutting(level[top : top + TILE, left : left + TILE], origin, step)
                yield from tile.hands(self._nets.propose(tile.image, FAINT))
            if max(height, width) < 2 * SMALLEST_SIDE:
                return
            level = resized(level, 0.5)

    def _examine(self, frame: Frame, found: Sighting, min_score: float) -> Sighting | None:
        odds = BY_SEARCH * logit(found.score) + BY_LOOK * logit(self._look_upright(frame, found))
        if _probability(odds + BY_READING * logit(1)) < min_score:
            return None
        reading = self._read(frame, found)
        if reading.score > PRESENT:  # its own landmarks frame the hand better than any box
            reading = self._read(frame, reading)
        agreed = overlap(reading.box, found.box) > AGREE_IOU
        score = _probability(odds + BY_READING * logit(reading.score * agreed))
        if score < min_score:
            return None
        if agreed and reading.score > PRESENT:
            return replace(reading, box=(reading.box + found.box) / 2, score=score)
        return replace(reading.fitted_to(found.box), score=score, rightness=found.rightness)

    def _look_upright(self, frame: Frame, found: Sighting) -> float:
        """The proposal net's score at the size and angle that it knows best."""
        side = float(sizes(found.box)) / LOOK_HAND * LOOK_PIXELS
        cut = frame.crop(centres(found.box), side, LOOK_PIXELS, found.angle)
        seen = self._nets.propose(relit(cut.image, frame.gains), 0.05)
        middle = around(np.full(2, LOOK_PIXELS / 2), np.full(2, float(LOOK_HAND)))
        return float(seen.scores[ious(seen.boxes, middle)[:, 0] > 0.35].max(initial=0))

    def _read(self, frame: Frame, guess: Sighting) -> Sighting:
        cut = hand_crop(frame, guess)
        return reading_of(self._nets.read([cut.image])[0], cut)


def _probability(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def _tile_starts(length: int) -> list[int]:
    count = max(1, math.ceil((length - OVERLAP) / (TILE - OVERLAP)))
    return np.linspace(0, max(length - TILE, 0), count).astype(int).tolist()


def _distinct(sightings: list[Sighting]) -> list[Sighting]:
    scores = np.array([sighting.score for sighting in sightings], np.float32)
    return [sightings[index] for index in suppress(boxes_of(sightings), scores, 0.4, 0.8)]
