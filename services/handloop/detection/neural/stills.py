"""The hybrid profile on a still: search every scale, and read each find."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from handloop.detection.neural.landmark_net import (
    hand_crop,
    large_crop,
    reading_of,
    unmirrored,
)
from handloop.detection.neural.networks import Reader, Searcher
from handloop.detection.neural.proposal_net import Proposals
from handloop.detection.neural.views import Cutting
from handloop.detection.sighting import Sighting, boxes_of, logit
from handloop.imaging.arrays import Image
from handloop.imaging.boxes import averaged, ious, overlap, suppress
from handloop.imaging.frame import Frame, resized, working_scale
from handloop.imaging.light import relit

LARGEST_PIXELS, SMALL_PIXELS = 1920 * 1080, 500 * 500  # a small picture is enlarged by one step
STEP, SMALLEST_SIDE = math.sqrt(2), 96
TILE, OVERLAP = 640, 96  # a hand too large for the overlap is found at the next scale
FAINT = 0.12
# Of the log odds from the search and from each landmark net, fitted on held-out photos.
BY_SEARCH, BY_SMALL, BY_LARGE, CONSTANT = 1.65, 0.52, 0.24, -1.1
PRESENT, AGREE_IOU = 0.5, 0.5


class StillFinder:
    still_threshold = 0.5

    def __init__(self, models: Path | str | None) -> None:
        self._searcher, self._reader = Searcher(models, for_video=False), Reader(models)

    def in_still(self, image: Image, min_score: float) -> list[Sighting]:
        """Results are in the picture's own pixels, best first."""
        frame = Frame(image, relight=True)
        found = (self._examine(frame, one, min_score) for one in _merged([*self._search(frame)]))
        return [one.scaled(frame.to_source) for one in _distinct([*filter(None, found)])]

    def _search(self, frame: Frame) -> Iterator[Sighting]:
        """At every scale, since one pass sees hands of 12 to 200 pixels at best."""
        area = frame.source.shape[0] * frame.source.shape[1]
        scale = STEP if area < SMALL_PIXELS else working_scale(frame.source, LARGEST_PIXELS)
        level = relit(resized(frame.source, scale), frame.gains)
        for mirrored in itertools.cycle((False, True)):  # the net errs otherwise in a mirror
            height, width = level.shape[:2]
            step = np.array([frame.width / width, frame.height / height] * 2, np.float32)
            for left, top in itertools.product(_tile_starts(width), _tile_starts(height)):
                origin = step * np.array([left, top] * 2, np.float32)
                tile = Cutting(level[top : top + TILE, left : left + TILE], origin, step)
                found = self._searcher.propose(
                    cv2.flip(tile.image, 1) if mirrored else tile.image, FAINT
                )
                yield from tile.hands(_mirror(found, tile.image.shape[1]) if mirrored else found)
            if max(height, width) < STEP * SMALLEST_SIDE:
                return
            level = resized(level, 1 / STEP)

    def _examine(self, frame: Frame, found: Sighting, min_score: float) -> Sighting | None:
        """Each net is asked only if the score can still reach `min_score`."""
        odds = CONSTANT + BY_SEARCH * logit(found.score)
        if _probability(odds + (BY_SMALL + BY_LARGE) * logit(1)) < min_score:
            return None
        cut = hand_crop(frame, found)
        first = reading_of(self._reader.read([cut.image])[0], cut)
        odds += BY_SMALL * logit(first.score)
        if _probability(odds + BY_LARGE * logit(1)) < min_score:
            return None
        # A hand's own landmarks frame it better than any box.
        cut = large_crop(frame, first if first.score > PRESENT else found)
        reading = reading_of(answer := self._reader.read([cut.image])[0], cut)
        agreed = overlap(reading.box, found.box) > AGREE_IOU
        score = _probability(odds + BY_LARGE * logit(reading.score * agreed))
        if score < min_score:
            return None
        if agreed and reading.score > PRESENT:
            in_mirror = unmirrored(self._reader.read([cv2.flip(cut.image, 1)])[0])
            both = reading_of((answer + in_mirror) / 2, cut)
            return replace(both, box=(reading.box + found.box) / 2, score=score)
        if overlap(first.box, found.box) > AGREE_IOU and first.score > PRESENT:
            return replace(first, box=(first.box + found.box) / 2, score=score)
        side = (first.rightness + 2 * found.rightness) / 3  # the reading is only a guess
        return replace(first.fitted_to(found.box), score=score, rightness=side)


def _mirror(found: Proposals, width: int) -> Proposals:
    boxes = found.boxes[:, [2, 1, 0, 3]]
    boxes[:, ::2] = width - boxes[:, ::2]
    return replace(found, boxes=boxes, angles=np.pi - found.angles, rightness=1 - found.rightness)


def _merged(sightings: list[Sighting]) -> list[Sighting]:
    """One for each place, with the mean box of all scales and the mean score of the best two."""
    boxes, best = boxes_of(sightings), _distinct(sightings)
    scores = np.array([sighting.score for sighting in sightings], np.float32)
    votes = np.sort((ious(boxes_of(best), boxes) > AGREE_IOU) * scores, axis=1)[:, -2:].sum(axis=1)
    means = averaged(boxes_of(best), boxes, scores**2, AGREE_IOU)
    rows = zip(best, means, votes.tolist(), strict=True)
    return [replace(one, box=box, score=vote / 2) for one, box, vote in rows]


def _probability(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def _tile_starts(length: int) -> list[int]:
    count = max(1, math.ceil((length - OVERLAP) / (TILE - OVERLAP)))
    return np.linspace(0, max(length - TILE, 0), count).astype(int).tolist()


def _distinct(sightings: list[Sighting]) -> list[Sighting]:
    scores = np.array([sighting.score for sighting in sightings], np.float32)
    return [sightings[index] for index in suppress(boxes_of(sightings), scores, 0.4, 0.8)]
