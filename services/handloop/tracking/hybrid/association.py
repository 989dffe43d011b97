"""Which proposal or reading belongs to which hand, which tracks are one, and which are a pair."""

import math
from collections.abc import Sequence

import numpy as np

from handloop.detection.sighting import Sighting, boxes_of, side_conflict
from handloop.imaging.boxes import as_boxes, centre_and_size, covered, distances, overlap
from handloop.tracking.hybrid.features import PRESENT
from handloop.tracking.hybrid.hand import FAINT, FollowedHand
from handloop.tracking.life.pairing import best_pairs
from handloop.tracking.track import State

GATE, LOST_GATE = 0.8, 1.5  # of `distances`
LOOSE = 0.3  # the drift from which the wider gate holds
FOUND_AGAIN = 0.3  # and the least score that it holds for
BY_DISTANCE, BY_SIDE, BY_SIZE = 2.5, 0.3, 0.5
ECHO_SCORE, ECHO_IOU = 0.5, 0.3
ALIKE = 0.14  # hand sizes between two readings' landmarks, by axis
NESTED, CROSSING_IOU, DOUBLE_IOU, MERGED_IOU = 0.75, 0.2, 0.4, 0.6
SURE_READING, CLEAR_CLAIM = 0.8, 0.5


def distinct(proposals: Sequence[Sighting]) -> list[Sighting]:
    """Without those that are a much weaker second box for a hand. They come best first."""
    kept: list[Sighting] = []
    for proposal in proposals:
        stronger = (one for one in kept if proposal.score < ECHO_SCORE * one.score)
        if not any(overlap(proposal.box, one.box) > ECHO_IOU for one in stronger):
            kept.append(proposal)
    return kept


def assign(hands: Sequence[FollowedHand], proposals: Sequence[Sighting]) -> dict[int, int]:
    """For each hand that has a proposal, by index, that proposal's index."""
    if not (hands and proposals):
        return {}
    apart = distances(as_boxes([hand.track.box for hand in hands]), boxes_of(proposals))
    costs = np.zeros(apart.shape)
    for row, (hand, own) in enumerate(zip(hands, apart.tolist(), strict=True)):
        track, loose = hand.track, hand.recovery is not None or hand.history.drift > LOOSE
        for column, (proposal, distance) in enumerate(zip(proposals, own, strict=True)):
            gate = LOST_GATE if loose and proposal.score > FOUND_AGAIN else GATE
            if distance < gate and (track.id or proposal.score >= FAINT):
                # A product, so that the surest hand has first claim on the best proposal.
                claim = (proposal.score + 0.2) * (0.3 + track.belief + bool(track.id))
                unlike = distance + _unlikeness(hand, proposal, BY_SIDE)
                costs[row, column] = -claim * math.exp(-BY_DISTANCE * unlike)
    return best_pairs(costs, costs < 0)


def is_part_of(proposal: Sighting, hands: Sequence[FollowedHand]) -> bool:
    """Whether it is weak, and lies within a hand as a finger does."""
    boxes = as_boxes([hand.track.box for hand in hands if hand.track.state is State.OBSERVED])
    return proposal.score < 0.5 and bool((covered(proposal.box, boxes) > NESTED).any())


def owner_of(reading: Sighting, hand: FollowedHand, hands: Sequence[FollowedHand]) -> FollowedHand:
    """When hands touch, a crop for one often shows the other. Side and size tell them apart."""
    if reading.score < PRESENT:
        return hand
    for other in hands:
        if other is hand or not other.track.id or overlap(reading.box, other.track.box) < 0.1:
            continue
        lead = _unlikeness(hand, reading, 1) - _unlikeness(other, reading, 1)
        if other.history.presence < PRESENT:
            if hand.track.id and lead > CLEAR_CLAIM:
                return other
        elif same_hand(reading, other.pose) and (lead > 0 or not hand.track.id):
            return other
    return hand


def same_hand(first: Sighting, second: Sighting) -> bool:
    """Two hands can share a box, but not their landmarks."""
    iou = overlap(first.box, second.box)
    if iou < 0.3 or first.landmarks is None or second.landmarks is None:
        return iou > 0.5
    apart = float(np.abs(first.landmarks - second.landmarks).mean())
    return apart < ALIKE * centre_and_size(first.box)[2]


def are_opposites(hand: FollowedHand, other: FollowedHand) -> bool:
    """Whether they are known to be a left hand and a right one."""
    return bool(hand.track.id and other.track.id) and hand.side_evidence * other.side_evidence < -1


def is_double(hand: FollowedHand, other: FollowedHand) -> bool:
    """Whether two tracks are on one hand. Only a good reading of each says otherwise."""
    iou = overlap(hand.track.box, other.track.box)
    if iou < CROSSING_IOU:
        return False
    if min(hand.history.presence, other.history.presence) > SURE_READING:
        if same_hand(hand.pose, other.pose):
            return True
        if hand.side_evidence * other.side_evidence < 0:
            return False
    if are_opposites(hand, other):
        return iou > MERGED_IOU and hand.history.seen and other.history.seen
    boxes = as_boxes([hand.track.box, other.track.box])
    return iou > DOUBLE_IOU or float(covered(boxes, boxes)[[0, 1], [1, 0]].max()) > NESTED


def one_behind(hand: FollowedHand, other: FollowedHand) -> FollowedHand:
    """Of two tracks on one hand, the one that is less like it."""
    front = max(hand, other, key=lambda one: one.history.presence).pose
    return max(hand, other, key=lambda one: _unlikeness(one, front, 1) - 0.1 * one.history.presence)


def is_crossing(hand: FollowedHand, hands: Sequence[FollowedHand]) -> bool:
    """Whether it lies across another hand that is seen."""
    return any(
        other is not hand
        and other.track.state is State.OBSERVED
        and overlap(hand.track.box, other.track.box) > CROSSING_IOU
        for other in hands
    )


def _unlikeness(hand: FollowedHand, seen: Sighting, by_side: float) -> float:
    growth = math.log(centre_and_size(seen.box)[2] / hand.history.size)
    return by_side * side_conflict(hand.track.rightness, seen.rightness) + BY_SIZE * abs(growth)
