"""Which sighting belongs to which track."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment

from handloop.detection.finder import Sighting, boxes_of, same_hand
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import as_boxes, centres, covered, sizes
from handloop.tracking.track import Track

GATE = 0.8  # of `distances`
WEAKEST = 0.3  # of a hand's usual score
BY_SCORE = 0.6  # the distance that a perfect score makes up for
BY_SIDE = 0.8  # and that being the other hand of the pair adds
SAME_PLACE, PART, CROSSING = 0.5, 0.3, 0.3  # of one box covered by the other


def distances(first: Boxes, second: Boxes) -> Floats:
    """(N, M) between centres in hand sizes, and more where the sizes differ."""
    first_sizes, second_sizes = sizes(first)[:, None], sizes(second)
    apart = np.linalg.norm(centres(first)[:, None] - centres(second), axis=2)
    return 2 * apart / (first_sizes + second_sizes) + 0.5 * np.abs(
        np.log(first_sizes / second_sizes)
    )


def assign(tracks: Sequence[Track], sightings: Sequence[Sighting], others: Boxes) -> list[Sighting]:
    """Set each track's `sighting` and `hidden`. Returns the sightings that are of something new.

    Args:
        others: The boxes of tracked hands that need no sighting.
    """
    for track in tracks:
        track.sighting, track.hidden = None, False
    if not tracks:
        return list(sightings)
    expected, boxes = as_boxes([track.expected for track in tracks]), boxes_of(sightings)
    apart = distances(expected, boxes)
    scores = np.array([sighting.score for sighting in sightings])
    # What scores far less than a hand usually does is its arm, or what it has gone behind.
    least = [[WEAKEST * track.usual_score * (track.id is not None)] for track in tracks]
    apart[scores < np.array(least)] = GATE
    # A confirmed hand has first claim, and a better sighting is worth a little more distance.
    costs = apart - BY_SCORE * np.sqrt(scores)
    costs -= np.array([[0.5 * (track.id is not None)] for track in tracks])
    for row, track in zip(costs, tracks, strict=True):
        row += [BY_SIDE * track.readings.side_conflict(one.rightness) for one in sightings]
    rows, columns = linear_sum_assignment(np.where(apart < GATE, costs, GATE))
    pairs = [
        (row, column)
        for row, column in zip(rows, columns, strict=True)
        if apart[row, column] < GATE
    ]
    for row, column in pairs:
        tracks[row].sighting = sightings[column]
    taken = [column for _, column in pairs]
    behind = (
        covered(expected, np.concatenate([boxes[taken], others])).max(axis=1, initial=0)
        > SAME_PLACE
    )
    for track, overlapped in zip(tracks, behind, strict=True):
        track.hidden = bool(overlapped) and track.sighting is None
    return [sighting for column, sighting in enumerate(sightings) if column not in taken]


def mark_crossings(tracks: Sequence[Track]) -> None:
    """Note which confirmed hands overlap, so that flow and colour cannot tell them apart."""
    hands = [track for track in tracks if track.id is not None]
    boxes = as_boxes([track.box for track in hands])
    for track, overlaps in zip(hands, (covered(boxes, boxes) > CROSSING).tolist(), strict=True):
        track.crossing = sum(overlaps) > 1


def doubles(tracks: Sequence[Track]) -> list[Track]:
    """Tracks that have come to follow what an older or a confirmed one does."""
    ranked = sorted(tracks, key=lambda track: track.id is None)
    return [later for earlier, later in combinations(ranked, 2) if _repeats(later, earlier)]


def _repeats(later: Track, earlier: Track) -> bool:
    first, second = earlier.sighting, later.sighting
    if first and second and first.landmarks is not None and second.landmarks is not None:
        return same_hand(first, second)
    # With no landmarks to tell them apart, a candidate on a tracked hand is a part of that hand.
    both = as_boxes([earlier.box, later.box])
    shares = covered(both, both)
    return later.id is None and earlier.id is not None and max(shares[0, 1], shares[1, 0]) > PART
