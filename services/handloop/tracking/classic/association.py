"""Which sighting belongs to which track."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from handloop.detection.sighting import Sighting, boxes_of
from handloop.imaging.boxes import as_boxes, covered, distances
from handloop.tracking.classic.track import FilteredTrack
from handloop.tracking.life.pairing import best_pairs
from handloop.tracking.track import Track

GATE = 0.8  # of `distances`
WEAKEST = 0.3  # of a hand's usual score
BY_SCORE = 0.6  # the distance that a perfect score makes up for
SAME_PLACE, PART, CROSSING = 0.5, 0.3, 0.3  # of one box covered by the other


def assign(tracks: Sequence[FilteredTrack], sightings: Sequence[Sighting]) -> list[Sighting]:
    """Set each track's `sighting` and `hidden`. Returns the sightings that are of something new."""
    for one in tracks:
        one.sighting, one.hidden = None, False
    if not tracks:
        return list(sightings)
    expected, boxes = as_boxes([one.expected for one in tracks]), boxes_of(sightings)
    apart = distances(expected, boxes)
    scores = np.array([sighting.score for sighting in sightings])
    confirmed = np.array([[one.track.id is not None] for one in tracks])
    # What scores far less than a hand usually does is its arm, or what it has gone behind.
    strong = scores >= WEAKEST * np.array([[one.usual_score] for one in tracks]) * confirmed
    # A confirmed hand has first claim, and a better sighting is worth a little more distance.
    costs = apart - BY_SCORE * np.sqrt(scores) - 0.5 * confirmed - GATE
    pairs = best_pairs(costs, strong & (apart < GATE))
    for row, column in pairs.items():
        tracks[row].sighting = sightings[column]
    taken = list(pairs.values())
    behind = covered(expected, boxes[taken]).max(axis=1, initial=0) > SAME_PLACE
    for one, overlapped in zip(tracks, behind, strict=True):
        one.hidden = bool(overlapped) and one.sighting is None
    return [sighting for column, sighting in enumerate(sightings) if column not in taken]


def mark_crossings(tracks: Sequence[FilteredTrack]) -> None:
    """Note which confirmed hands overlap, so that flow and colour cannot tell them apart."""
    hands = [one for one in tracks if one.track.id is not None]
    boxes = as_boxes([one.track.box for one in hands])
    for one, overlaps in zip(hands, (covered(boxes, boxes) > CROSSING).tolist(), strict=True):
        one.crossing = sum(overlaps) > 1


def doubles(tracks: Sequence[Track]) -> list[Track]:
    """The candidates on a confirmed hand, each of which is a part of that hand."""
    boxes = as_boxes([track.box for track in tracks])
    shares = covered(boxes, boxes)
    return [
        candidate
        for (i, candidate), (j, hand) in product(enumerate(tracks), repeat=2)
        if candidate.id is None and hand.id is not None and max(shares[i, j], shares[j, i]) > PART
    ]
