"""The hybrid profile on a still: search every scale, then ask both networks about each find."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Iterator

import numpy as np

from handloop.detection.finder import Sighting, boxes_of
from handloop.detection.networks import Networks, logit, sightings_of
from handloop.imaging.arrays import Floats, Image
from handloop.imaging.boxes import ious, suppress
from handloop.imaging.frame import resized, working_scale
from handloop.imaging.light import brightened, exposure_gain

LARGEST_PIXELS = 1920 * 1080
SMALLEST_SIDE = 96
TILE, OVERLAP = 640, 96  # a hand too large for the overlap is found at the next scale
FAINT = 0.08
MOST = 40
# Logistic weights for `_evidence`, fitted on held-out training photos.
WEIGHTS, CONSTANT = np.array([1.0, 1.0, 0.3, 0.0]), 0.5


def search_still(nets: Networks, image: Image, min_score: float) -> list[Sighting]:
    found = []
    for sighting, evidence in examine_still(nets, image):
        score = 1 / (1 + math.exp(-(evidence @ WEIGHTS + CONSTANT)))
        found.append(dataclasses.replace(sighting, score=score))
    return [sighting for sighting in _distinct(found) if sighting.score >= min_score]


def examine_still(nets: Networks, image: Image) -> Iterator[tuple[Sighting, Floats]]:
    gain = exposure_gain(image)
    for rough in _distinct(list(_proposals(nets, image, gain)))[:MOST]:
        close = nets.look_closely(image, rough, gain)
        if close is None or close.score + rough.score < 3 * FAINT:
            continue
        read = nets.landmark.read(image, close, gain)
        if read.score > 0.1:  # its own landmarks frame the hand better than any box
            read = nets.landmark.read(image, read, gain)
        agreement = float(ious(read.box, close.box)[0, 0])
        evidence = np.array([*map(logit, (rough.score, close.score, read.score)), agreement])
        if read.score > 0.5 and agreement > 0.5:
            yield dataclasses.replace(read, box=(read.box + close.box) / 2), evidence
        else:
            yield close, evidence


def _proposals(nets: Networks, image: Image, gain: float) -> Iterator[Sighting]:
    """From full size down by halves, since one pass sees hands of 10 to 200 pixels at best."""
    level = brightened(resized(image, working_scale(image, LARGEST_PIXELS)), gain)
    while True:
        height, width = level.shape[:2]
        scale = np.array([image.shape[1] / width, image.shape[0] / height], np.float32)
        for left, top in itertools.product(_tile_starts(width), _tile_starts(height)):
            tile = level[top : top + TILE, left : left + TILE]
            for sighting in sightings_of(nets.proposal.propose(tile, FAINT)):
                box = sighting.box + np.array([left, top] * 2, np.float32)
                yield dataclasses.replace(sighting, box=box).scaled(scale)
        if max(height, width) < 2 * SMALLEST_SIDE:
            return
        level = resized(level, 0.5)


def _tile_starts(length: int) -> list[int]:
    count = max(1, math.ceil((length - OVERLAP) / (TILE - OVERLAP)))
    return np.linspace(0, max(length - TILE, 0), count).astype(int).tolist()


def _distinct(sightings: list[Sighting]) -> list[Sighting]:
    scores = np.array([sighting.score for sighting in sightings], np.float32)
    return [sightings[index] for index in suppress(boxes_of(sightings), scores, 0.4, 0.8)]
