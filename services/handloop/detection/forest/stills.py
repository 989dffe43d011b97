"""The search of one photo, which may take many times as long as that of a video frame."""

import numpy as np

from handloop.detection.forest.patches import PatchSet
from handloop.detection.forest.rotated import enclosing, rotated_sizes, upright
from handloop.detection.forest.second_stage import Candidates, SecondStage, both_margins
from handloop.detection.forest.trees import Forest
from handloop.imaging.arrays import Image
from handloop.imaging.boxes import as_boxes, suppress
from handloop.imaging.frame import resized, working_scale
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel

WINDOW_PIXELS = 500_000  # the area of the copy that the second stage looks at
# The forest searches copies of these areas, with this many patches and peaks.
SEARCHES = ((200_000, 900, 130), (80_000, 450, 70), (25_000, 200, 25), (8_000, 80, 8))
SHORTLIST, FINALISTS = 40, 14
ROUNDNESS = 1.2  # people draw a looser box round a slanted hand than its landmarks give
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
    found = stage.upright.at(pyramid, upright(np.concatenate(peaks)))
    places = found.hands()
    large = rotated_sizes(places) > SMALLEST_SHARE * np.sqrt(pyramid.width * pyramid.height)
    places, margins = places[large], found.margins[large]
    for count in (SHORTLIST, FINALISTS):
        kept = suppress(enclosing(places), margins, 0.6, 1)[:count]
        found = stage.turned.at(pyramid, places[kept])
        places, margins = found.hands(), found.margins
    found = stage.turned.at_both_sides(pyramid, places)
    places = found.hands()
    again = stage.upright.at_both_sides(pyramid, upright(enclosing(places)))
    strengths = [votes.strengths_at(enclosing(places) / growth) for votes, growth in searches]
    to_source = np.tile(np.divide(image.shape[1::-1], (pyramid.width, pyramid.height)), 2)
    boxes = as_boxes(enclosing(places, ROUNDNESS) * to_source)
    margins = both_margins(again.margins, found.margins)
    return Candidates(boxes, places[:, 4], margins, np.mean(strengths, axis=0))
