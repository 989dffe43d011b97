"""A quick score of an exported net on held-out photos, each seen once at its own size."""

from collections import defaultdict

import numpy as np

from handloop.detection.neural.proposal_net import ProposalNet
from handloop.imaging.boxes import as_boxes, covered, ious
from handloop.training.nets.photos import Photo
from handloop.training.precision import average_precision


def average_precisions(net: ProposalNet, photos: list[Photo]) -> dict[str, float]:
    """AP at IoU 0.5 for each data set that has hands."""
    verdicts: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    totals: dict[str, int] = defaultdict(int)
    for photo in photos:
        found = net.propose(photo.image, 0.05)
        overlaps = ious(found.boxes, as_boxes([hand.box for hand in photo.hands]))
        ignored = covered(found.boxes, as_boxes([region.box for region in photo.ignore])) > 0.5
        totals[photo.group] += len(photo.hands)
        for score, row, excuses in zip(found.scores.tolist(), overlaps, ignored, strict=True):
            hit = bool(row.max(initial=0) >= 0.5)
            if hit:
                overlaps[:, row.argmax()] = 0
            if hit or not excuses.any():
                verdicts[photo.group].append((score, hit))
    return {group: _area(verdicts[group], total) for group, total in totals.items() if total}


def _area(verdicts: list[tuple[float, bool]], total: int) -> float:
    hits = np.array([hit for _, hit in sorted(verdicts, key=lambda pair: -pair[0])], np.bool_)
    return average_precision(hits, total)
