"""Which sighting belongs to which track."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from handloop.detection.finder import Sighting, boxes_of
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import as_boxes, centres, covered, ious, sizes
from handloop.tracking.track import Track

GATE = 0.8  # of `distances`
SAME_PLACE = 0.5  # of the smaller box covered by the other


def distances(first: Boxes, second: Boxes) -> Floats:
    """(N, M) between centres in hand sizes, and more where the sizes differ."""
    first_sizes, second_sizes = sizes(first)[:, None], sizes(second)
    apart = np.linalg.norm(centres(first)[:, None] - centres(second), axis=2)
    return 2 * apart / (first_sizes + second_sizes) + 0.5 * np.abs(
        np.log(first_sizes / second_sizes)
    )


def assign(tracks: Sequence[Track], sightings: Sequence[Sighting]) -> list[Sighting]:
    """Set each track's `sighting` and `hidden`. Returns the sightings that are of something new."""
    for track in tracks:
        track.sighting, track.hidden = None, False
    if not tracks or not sightings:
        return list(sightings)
    expected, boxes = as_boxes([track.expected for track in tracks]), boxes_of(sightings)
    apart = distances(expected, boxes)
    # A confirmed hand has first claim, and a better sighting is worth a little more distance.
    costs = apart - 0.4 * np.sqrt([sighting.score for sighting in sightings])
    costs -= np.array([[0.5 * (track.id is not None)] for track in tracks])
    rows, columns = linear_sum_assignment(np.where(apart < GATE, costs, GATE))
    pairs = [
        (row, column)
        for row, column in zip(rows, columns, strict=True)
        if apart[row, column] < GATE
    ]
    for row, column in pairs:
        tracks[row].sighting = sightings[column]
    taken = [column for _, column in pairs]
    behind = covered(expected, boxes[taken]).max(axis=1, initial=0) > SAME_PLACE
    for track, overlapped in zip(tracks, behind, strict=True):
        track.hidden = bool(overlapped) and track.sighting is None
    return [sighting for column, sighting in enumerate(sightings) if column not in taken]


def doubles(tracks: Sequence[Track]) -> list[Track]:
    """Candidates that have come to lie on an older track."""
    if len(tracks) < 2:
        return []
    boxes = as_boxes([track.box for track in tracks])
    overlap = np.tril(ious(boxes, boxes), -1).max(axis=1)
    return [t for t, iou in zip(tracks, overlap, strict=True) if iou > SAME_PLACE and t.id is None]
