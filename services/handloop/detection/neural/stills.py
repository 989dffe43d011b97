"""The hybrid profile on a still: search every scale, then ask both networks about each find."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Iterator

import numpy as np

from handloop.detection.finder import Sighting, boxes_of
from handloop.detection.neural.networks import Networks, logit, sightings_of
from handloop.imaging.arrays import Floats, Image
from handloop.imaging.boxes import as_boxes, ious, sizes, suppress
from handloop.imaging.crops import UP
from handloop.imaging.frame import resized, working_scale
from handloop.imaging.light import light_gains, relit

LARGEST_PIXELS = 1920 * 1080
SMALLEST_SIDE = 96
TILE, OVERLAP = 640, 96  # a hand too large for the overlap is found at the next scale
FAINT = 0.12
MOST = 24
WORTH_LANDMARKS = 0.25  # the mean score of the two close looks
UPRIGHT_HAND, LARGE_HAND = 36, 48  # pixels across the hand in two further views
# Logistic weights, fitted on held-out training photos and frames of clips. They are for the
# log odds from the search, the two close looks, the two views and the landmark net, and for how
# well the two nets agree on the box.
WEIGHTS, CONSTANT = np.array([0.69, 0.25, 0.3, 0.44, 0.79, 0.48, 1.8]), -0.86
# From the same fit: a speck in a picture is seldom a hand. Bounded, so a clear far hand counts.
SPECK, BY_SMALLNESS, MOST_SMALLNESS = 0.08, 4.7, 0.5
# Nor is what is far smaller than a hand that is sure.
SURE, USUAL_RATIO, BY_RATIO = 0.82, 0.6, 3.0


def search_still(nets: Networks, image: Image, min_score: float) -> list[Sighting]:
    gains = light_gains(image)
    roughs = _distinct(list(_proposals(nets, image, gains)))[:MOST]
    found = list(filter(None, (_examine(nets, image, gains, one, min_score) for one in roughs)))
    largest = max((float(sizes(one.box)) for one in found if one.score > SURE), default=1.0)
    rescored = [_beside(one, largest) for one in found]
    return _distinct([one for one in rescored if one.score >= min_score])


def _beside(sighting: Sighting, hand_size: float) -> Sighting:
    factor = min(float(sizes(sighting.box)) / (USUAL_RATIO * hand_size), 1) ** BY_RATIO
    odds = factor * sighting.score / (1 - sighting.score)
    return dataclasses.replace(sighting, score=odds / (1 + odds))


def _examine(
    nets: Networks, image: Image, gains: Floats, rough: Sighting, min_score: float
) -> Sighting | None:
    close = nets.look_closely(image, rough, gains)
    if close is None or close.score < FAINT:
        return None
    # The same look from the new box and in a mirror: the two err in different ways.
    other = nets.look_closely(image, close, gains, mirrored=True) or Sighting(close.box, 0.0)
    looks = [rough.score, close.score, other.score]
    box = as_boxes(np.average(boxes_of([rough, close, other]), axis=0, weights=looks))[0]
    looks += [
        nets.score_view(image, box, gains, UPRIGHT_HAND, close.angle),
        nets.score_view(image, box, gains, LARGE_HAND, UP),
    ]
    smallness = math.log(SPECK * math.sqrt(image.shape[0] * image.shape[1]) / sizes(box))
    prior = CONSTANT - BY_SMALLNESS * min(max(smallness, 0), MOST_SMALLNESS)
    if close.score + other.score < 2 * WORTH_LANDMARKS or _score(prior, looks, 1, 1) < min_score:
        return Sighting(box, _score(prior, looks, 0, 0))
    read = nets.landmark.read(image, close, gains)
    if read.score > 0.3:  # its own landmarks frame the hand better than any box
        read = nets.landmark.read(image, read, gains)
    agreement = float(ious(read.box, box)[0, 0])
    score = _score(prior, looks, read.score, agreement)
    if min(read.score, agreement) > 0.5:
        return dataclasses.replace(read, box=(read.box + box) / 2, score=score)
    return Sighting(box, score)


def _score(prior: float, looks: list[float], presence: float, agreement: float) -> float:
    evidence = [*map(logit, [*looks, presence]), agreement * presence]
    return 1 / (1 + math.exp(-(WEIGHTS @ evidence + prior)))


def _proposals(nets: Networks, image: Image, gains: Floats) -> Iterator[Sighting]:
    """From full size down by halves, since one pass sees hands of 10 to 200 pixels at best."""
    level = relit(resized(image, working_scale(image, LARGEST_PIXELS)), gains)
    while True:
        height, width = level.shape[:2]
        scale = np.array([image.shape[1] / width, image.shape[0] / height], np.float32)
        for left, top in itertools.product(_tile_starts(width), _tile_starts(height)):
            tile = level[top : top + TILE, left : left + TILE]
            for sighting in sightings_of(nets.proposal.propose(tile, FAINT, recurring=False)):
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
