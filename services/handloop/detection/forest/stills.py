"""The search of one photo, which may take many times as long as that of a video frame."""

import math

import numpy as np

from handloop.detection.forest.faces import beside_faces
from handloop.detection.forest.look import Findings
from handloop.detection.forest.patches import PatchSet
from handloop.detection.forest.rotated import enclosing, rotated_sizes, upright
from handloop.detection.forest.second_stage import CLUES, Candidates, SecondStage, both_margins
from handloop.detection.forest.trees import Forest
from handloop.imaging.arrays import Boxes, Floats, Image
from handloop.imaging.boxes import as_boxes, ious, sizes, suppress
from handloop.imaging.frame import resized, working_scale
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel

WINDOW_PIXELS = 500_000  # the area of the copy that the second stage looks at
# The forest searches copies of these areas, with this many patches and peaks.
SEARCHES = ((200_000, 900, 130), (80_000, 450, 70), (25_000, 200, 25), (8_000, 80, 8))
SHORTLIST, FINALISTS = 40, 14
ROUNDNESS = 1.2  # people draw a looser box round a slanted hand than its landmarks give
TILTS = (-0.35, 0.35)  # radians, of further looks at a finalist
SAME_IOU, LITTLE_SUPPORT, FACE_MARGIN = 0.4, 0.05, 1.0
SMALLEST_SHARE = 1 / 25  # of the photo's side; smaller finds are nearly all clutter


def search_still(image: Image, skin: SkinModel, forest: Forest, stage: SecondStage) -> Candidates:
    pyramid = Pyramid(resized(image, working_scale(image, WINDOW_PIXELS)), skin)
    searches, peaks = [], []
    for pixels, patches, count in SEARCHES:
        small = Pyramid(resized(image, working_scale(image, pixels)), skin)
        votes = PatchSet(forest, small, patches).vote()
        growth = np.array([pyramid.width / small.width, pyramid.height / small.height] * 2)
        searches.append((votes, growth))
        peaks.append(votes.peaks(count)[0] * growth)
    first = stage.upright.at(pyramid, upright(np.concatenate(peaks)))
    places, side = first.hands(), math.sqrt(pyramid.width * pyramid.height)
    large = rotated_sizes(places) > SMALLEST_SHARE * side
    places, margins = places[large], first.margins[large]
    for count in (SHORTLIST, FINALISTS):
        kept = suppress(enclosing(places), margins, 0.6, 1)[:count]
        found = stage.turned.at(pyramid, places[kept])
        places, margins = found.hands(), found.margins
    looks = [stage.turned.at_both_sides(pyramid, places)]
    places = looks[0].hands()
    for tilt in TILTS if stage.turns else ():
        tilted = places + np.array([0, 0, 0, 0, tilt], np.float32)
        looks.append(stage.turned.at_both_sides(pyramid, tilted))
    again = stage.upright.at_both_sides(pyramid, upright(enclosing(places)))
    margins = both_margins(again.margins, np.mean([look.margins for look in looks], axis=0))
    strengths = [votes.strengths_at(enclosing(places) / growth) for votes, growth in searches]
    boxes = np.mean([enclosing(look.hands(), ROUNDNESS) for look in looks], axis=0)
    to_source = np.tile(np.divide(image.shape[1::-1], (pyramid.width, pyramid.height)), 2)
    evidence = margins, np.mean(strengths, axis=0), _clues(boxes, first, side)
    return Candidates(as_boxes(boxes * to_source), places[:, 4], *evidence)


def _clues(boxes: Boxes, peaks: Findings, side: float) -> Floats:
    """The CLUES. A box's support is how many peaks lead to it, each by its probability."""
    probabilities = 1 / (1 + np.exp(-peaks.margins.clip(-30, 30)))
    support = (ious(boxes, enclosing(peaks.hands())) > SAME_IOU) @ probabilities
    faces = peaks.distinct_faces(FACE_MARGIN)
    clues = np.empty((len(boxes), len(CLUES)), np.float32)
    clues[:, 0], clues[:, 1] = np.log(support + LITTLE_SUPPORT), np.log(sizes(boxes) / side)
    clues[:, 2:] = np.reshape([beside_faces(box, faces) for box in boxes], (-1, 2))
    return clues
