"""Which sighting belongs to which track."""

import cmath
import math
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from handloop.detection.sighting import Sighting, boxes_of
from handloop.imaging.boxes import as_boxes, centre_and_size, covered, distances
from handloop.tracking.classic.crossing import Crossing
from handloop.tracking.classic.track import FilteredTrack
from handloop.tracking.life.pairing import best_pairs
from handloop.tracking.track import Track

GATE = 0.8  # of `distances`
WEAKEST = 0.45  # of a hand's usual score
BY_SCORE = 0.6  # the distance that a perfect score makes up for
BY_ARM = 0.4  # and that a hand which points at its own elbow adds
BY_PASSING = 0.6  # and that being behind another hand does
BETTER, AS_GOOD = 1.5, 0.9  # times a hand's usual score
FOREARM, FOREARM_WIDTH = 2.2, 0.6  # hand sizes from the hand's centre, and from the arm's line
SAME_PLACE, PART, CROSSING = 0.5, 0.5, 0.3  # of one box covered by the other


def assign(tracks: Sequence[FilteredTrack], sightings: Sequence[Sighting]) -> list[Sighting]:
    """Set each track's `sighting`, `score` and `behind`. Returns the sightings of something new."""
    if not tracks:
        return list(sightings)
    expected, boxes = as_boxes([one.expected for one in tracks]), boxes_of(sightings)
    apart = distances(expected, boxes)
    scores = np.array([sighting.score for sighting in sightings])
    confirmed = np.array([[one.track.id is not None] for one in tracks])
    # What scores far less than a hand usually does is its arm, or what it has gone behind.
    usual = np.array([[one.usual_score] for one in tracks]) * confirmed
    strong = scores >= WEAKEST * usual
    # A sure hand has first claim, and a better sighting is worth a little more distance.
    costs = apart - BY_SCORE * np.sqrt(scores) - 0.3 * confirmed - 0.5 * usual - GATE
    # A hand points away from its arm, which tells two that cross apart.
    arms = np.array([[math.nan if one.track.arm is None else one.track.arm] for one in tracks])
    turns = np.cos(arms - [sighting.angle for sighting in sightings])
    costs += BY_ARM * np.where(np.isnan(turns), 0, (turns + 1) / 2)
    costs += BY_PASSING * np.array([[one.passing] for one in tracks])
    pairs = best_pairs(costs, strong & (apart < GATE))
    for row, one in enumerate(tracks):
        one.sighting = sightings[pairs[row]] if row in pairs else None
        one.score = one.sighting.score if one.sighting else 0.0
    taken = list(pairs.values())
    hands = [column for row, column in pairs.items() if confirmed[row, 0]]
    behind = covered(expected, boxes[hands]).max(axis=1, initial=0) > SAME_PLACE
    for one, overlapped in zip(tracks, behind, strict=True):
        one.behind = bool(overlapped) and one.sighting is None
    return [sighting for column, sighting in enumerate(sightings) if column not in taken]


def mark_crossings(tracks: Sequence[FilteredTrack]) -> None:
    """Note which confirmed hands overlap, so that flow and colour cannot tell them apart."""
    hands = [one for one in tracks if one.track.id is not None]
    boxes = as_boxes([one.track.box for one in hands])
    shares = covered(boxes, boxes) * (1 - np.eye(len(hands)))
    for one, row in zip(hands, shares, strict=True):
        if row.max() <= CROSSING:
            one.crossing = None
        elif one.crossing is None:
            one.crossing = Crossing(one.track.velocity, hands[row.argmax()].track.velocity)


def doubles(tracks: Sequence[FilteredTrack]) -> list[Track]:
    """The tracks that are on a hand which a better one has."""
    boxes = as_boxes([one.track.box for one in tracks])
    shares = covered(boxes, boxes)
    return [
        one.track
        for (i, one), (j, other) in permutations(enumerate(tracks), 2)
        if other.track.id and _yields(one, other, max(shares[i, j], shares[j, i]))
    ]


def _yields(one: FilteredTrack, hand: FilteredTrack, share: float) -> bool:
    """A candidate on a hand or its arm is a part of it, unless the detector says otherwise."""
    if one.track.id:
        return False
    if share > PART:
        return one.usual_score < BETTER * hand.usual_score
    return one.usual_score < AS_GOOD * hand.usual_score and _is_on_arm(one.track, hand.track)


def _is_on_arm(track: Track, hand: Track) -> bool:
    if hand.arm is None:
        return False
    (x, y, _), (hand_x, hand_y, size) = centre_and_size(track.box), centre_and_size(hand.box)
    offset = complex(x - hand_x, y - hand_y) / cmath.rect(size, hand.arm)
    return 0 < offset.real < FOREARM and abs(offset.imag) < FOREARM_WIDTH
