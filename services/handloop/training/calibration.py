"""Set the second stage's scores by held-out photos, and measure the detector on them."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from handloop.detection.forest.finder import ForestFinder
from handloop.detection.forest.second_stage import (
    CLUES,
    FOR_STILLS,
    FOR_VIDEO,
    THRESHOLD,
    Candidates,
    SecondStage,
)
from handloop.detection.forest.stills import search_still
from handloop.detection.forest.trees import Forest
from handloop.detection.forest.video import VideoSearch
from handloop.detection.sighting import boxes_of
from handloop.imaging.arrays import Boxes, Doubles, Flags, Floats
from handloop.imaging.boxes import as_boxes, covered, ious
from handloop.imaging.frame import Frame
from handloop.imaging.skin import SkinModel
from handloop.training.dataset import Example
from handloop.training.precision import average_precision

MOST_PHOTOS = 400
HIT_IOU = 0.5
ENOUGH_OBJECTS = 30  # with fewer, a measured recall may be off by 0.2
USABLE_F1 = 0.5
PHOTOS_TO_TELL, HANDS_FOUND = 60, 0.25

Found = Sequence[tuple[Example, Candidates]]


@dataclass(frozen=True)
class Trial:
    """How a detector did on photos that it was not trained on."""

    photos: int
    objects: int
    ap: float
    recall: float
    """At the default threshold, as `precision` is."""
    precision: float

    @property
    def is_rough(self) -> bool:
        return self.objects < ENOUGH_OBJECTS

    @property
    def is_poor(self) -> bool:
        both = self.recall + self.precision
        return not both or 2 * self.recall * self.precision / both < USABLE_F1


def calibrated(
    stage: SecondStage, held_out: Sequence[Example], skin: SkinModel, forest: Forest
) -> tuple[SecondStage, Trial]:
    """Weigh margins, votes and clues, and move the score of the best F1 to `THRESHOLD`.

    Each photo is searched as a still, which the trial is of, and as a video frame. The tracker's
    thresholds then mean the same for any object and any amount of data.
    """
    photos = held_out[:: -(-len(held_out) // MOST_PHOTOS)]
    stills, frames = [], []
    for photo in tqdm(photos, desc="held-out photos", unit="photo", disable=None):
        frame = Frame(photo.read())
        stills.append((photo, search_still(frame.source, skin, forest, stage)))
        found = VideoSearch(skin, forest, stage).everywhere(frame.image, as_boxes([]), None)
        found.boxes[:] *= np.tile(frame.to_source, 2)
        frames.append((photo, found))
    stage = _centred(stage, FOR_VIDEO, frames)[0]
    return _centred(stage, FOR_STILLS, stills)


def look_like_hands(examples: Sequence[Example]) -> bool:
    """Whether the shipped detector finds a labelled object in a fair share of the photos."""
    photos = [example for example in examples if len(example.boxes)]
    finder, found = ForestFinder(None), list[bool]()
    for photo in photos[:: -(-len(photos) // PHOTOS_TO_TELL)]:
        boxes = boxes_of(finder.in_still(photo.read(), THRESHOLD))
        found.append(bool(ious(boxes, photo.boxes).max(initial=0) >= HIT_IOU))
    return sum(found) >= HANDS_FOUND * len(found)


def _centred(stage: SecondStage, use: int, found: Found) -> tuple[SecondStage, Trial]:
    stage = dataclasses.replace(stage, calibration=stage.calibration.copy())
    stage.calibration[use] = _weighed(found)
    logits, hits = _ranked(stage, use, found)
    objects = sum(len(photo.boxes) for photo, _ in found)
    if not hits.any():
        return stage, Trial(len(found), objects, 0, 0, 0)
    taken, right = np.arange(1, len(hits) + 1), hits.cumsum()
    precisions, last = right / taken, int((right / (taken + objects)).argmax())
    ap = average_precision(hits, objects)
    cut = np.append(logits, logits[-1] - 2)[last : last + 2].mean()
    stage.calibration[use, -1] += logit(THRESHOLD) - cut
    return stage, Trial(len(found), objects, ap, right[last] / objects, precisions[last])


def _weighed(found: Found) -> Floats:
    # One made-up case of each kind lets a perfect or a hopeless detector be calibrated too.
    evidence = [np.pad([[5.0, -2], [-5, -2]], ((0, 0), (0, len(CLUES))))]
    right = [np.array([True, False])]
    for photo, own in found:
        boxes = own.boxes
        hit = ious(boxes, photo.boxes).max(axis=1, initial=0) >= HIT_IOU
        known = hit | _is_clear(boxes, photo)
        evidence.append(own.evidence[known])
        right.append(hit[known])
    terms = np.concatenate(evidence)
    if sum(len(photo.boxes) for photo, _ in found) < ENOUGH_OBJECTS:
        terms[:, -len(CLUES) :] = 0  # so few would teach their own sizes
    fit = LogisticRegression().fit(terms, np.concatenate(right))
    # A few photos may suggest that evidence counts against an object.
    factors = fit.coef_[0].clip((0.2, 0, 0, 0, -np.inf, -np.inf), (*[np.inf] * 4, 0, 0))
    return np.append(factors, fit.intercept_).astype(np.float32)


def _ranked(stage: SecondStage, use: int, found: Found) -> tuple[Doubles, Flags]:
    """The logit of every sighting, best first, and whether it is the first to hit an object."""
    scored = []
    for photo, own in found:
        sightings = stage.sightings(own, use, 0)
        boxes = boxes_of(sightings)
        overlaps = ious(boxes, photo.boxes)
        for sighting, row, clear in zip(sightings, overlaps, _is_clear(boxes, photo), strict=True):
            if hit := row.max(initial=0) >= HIT_IOU:
                overlaps[:, row.argmax()] = 0
            if hit or clear:
                scored.append((sighting.score, hit))
    scores, hits = np.array(sorted(scored, reverse=True), float).reshape(-1, 2).T
    return logit(scores.clip(1e-9, 1 - 1e-7)), hits > 0


def _is_clear(boxes: Boxes, photo: Example) -> Flags:
    return np.asarray(covered(boxes, photo.ignore).max(axis=1, initial=0) < 0.3)
