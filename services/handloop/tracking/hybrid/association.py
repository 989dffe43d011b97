"""Which proposal belongs to which hand, which hands are one, and which two are a pair."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from handloop.detection.sighting import Sighting, boxes_of, side_conflict
from handloop.imaging.boxes import as_boxes, centre_and_size, covered, distances, overlap
from handloop.tracking.hybrid.hand import PRESENT, FollowedHand
from handloop.tracking.life.pairing import best_pairs
from handloop.tracking.track import State

GATE, LOST_GATE = 0.8, 1.5  # of `distances`
BY_SCORE, BY_SIDE, BY_ID = 0.6, 1.0, 0.4  # the distance that each makes up for
FOUND_AGAIN = 0.3  # the least score that moves a lost hand to another place
FAINT = 0.15  # and that moves a candidate at all
ALIKE = 0.14  # hand sizes between two readings' landmarks, by axis
NESTED, CROSSING_IOU = 0.75, 0.2
SURE_READING = 0.8


def assign(hands: Sequence[FollowedHand], proposals: Sequence[Sighting]) -> dict[int, int]:
    """For each hand that has a proposal, by index, that proposal's index."""
    if not (hands and proposals):
        return {}
    apart = distances(as_boxes([hand.track.box for hand in hands]), boxes_of(proposals))
    costs = np.zeros(apart.shape)
    for row, (hand, own) in enumerate(zip(hands, apart.tolist(), strict=True)):
        loose = hand.recovery is not None or hand.history.drift > 0.3
        for column, (proposal, distance) in enumerate(zip(proposals, own, strict=True)):
            if hand.track.id is None and proposal.score < FAINT:
                continue
            if distance < (LOST_GATE if loose and proposal.score > FOUND_AGAIN else GATE):
                conflict = side_conflict(hand.track.rightness, proposal.rightness)
                gains = LOST_GATE + BY_SCORE * proposal.score + BY_ID * hand.track.belief
                costs[row, column] = distance + BY_SIDE * conflict - gains
    return best_pairs(costs, costs < 0)


def same_hand(first: Sighting, second: Sighting) -> bool:
    """Two hands can share a box, but not their landmarks."""
    iou = overlap(first.box, second.box)
    if iou < 0.3 or first.landmarks is None or second.landmarks is None:
        return iou > 0.5
    apart = float(np.abs(first.landmarks - second.landmarks).mean())
    return apart < ALIKE * centre_and_size(first.box)[2]


def is_part_of(proposal: Sighting, hands: Sequence[FollowedHand]) -> bool:
    """Whether it lies within a hand, as a finger does, or is a second box for one."""
    boxes = as_boxes([hand.track.box for hand in hands if hand.track.reported and not hand.unseen])
    return bool((covered(proposal.box, boxes) > NESTED).any()) and proposal.score < 0.5


def is_crossing(hand: FollowedHand, hands: Sequence[FollowedHand]) -> bool:
    """Whether it lies across another hand that is seen."""
    return any(
        other is not hand
        and other.track.state is State.OBSERVED
        and overlap(hand.track.box, other.track.box) > CROSSING_IOU
        for other in hands
    )


def true_owner(
    reading: Sighting, hand: FollowedHand, hands: Sequence[FollowedHand]
) -> FollowedHand:
    """When hands touch, a crop for one often shows the other better. The side tells them apart."""
    if reading.score < SURE_READING or side_conflict(hand.track.rightness, reading.rightness) < 0.4:
        return hand
    for other in hands:
        agrees = side_conflict(1 - other.track.rightness, reading.rightness) > 0.3
        near = distances(reading.box[None], other.track.box[None]).item() < LOST_GATE
        if other.track.id and agrees and near:
            if other.history.presence < PRESENT or same_hand(reading, other.pose):
                return other
    return hand


def share_sides(first: FollowedHand, second: FollowedHand) -> None:
    """One person's two hands are a left and a right, whatever each looks like alone."""
    if first.side_evidence * second.side_evidence <= 0:
        return
    # Arms are seldom crossed, and a person's right is the picture's left.
    lean = math.copysign(0.5, float(second.track.box[0] - first.track.box[0]))
    difference = first.side_evidence - second.side_evidence + 2 * lean
    first.side_evidence, second.side_evidence = difference / 2, -difference / 2
