"""From the judge's belief to a track's state, and what follows for the tracks round it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from handloop.imaging.boxes import centre_and_size
from handloop.imaging.frame import Frame
from handloop.tracking.hybrid.association import are_opposites, is_double, one_behind
from handloop.tracking.hybrid.faces import Face, Faces
from handloop.tracking.hybrid.features import PRESENT
from handloop.tracking.hybrid.hand import FollowedHand
from handloop.tracking.hybrid.recovery import Cause
from handloop.tracking.track import State

CONFIRM, CONFIRM_ALONE, CONFIRM_UNREAD, REPORT = 0.55, 0.6, 0.85, 0.27  # beliefs
WORTH_JUDGING = 0.17  # the least score of a candidate's proposals
MISSING_S, CANDIDATE_S = 0.8, 0.35
HELD_S = 1.2  # for this long, its context stands in for a hand that is hidden
BLIND_S = 3.0  # and flow for networks that give no answer
IN_VIEW, BLUR_IN_VIEW = 0.3, 0.8  # with less of its box in the picture, a hand has left


def decide(hand: FollowedHand, frame: Frame, blind_s: float | None, now_s: float) -> None:
    """Set a track's state.

    Args:
        blind_s: For how long the networks have given no answer, if they are not answering.
    """
    track = hand.track
    if track.id is None and hand.history.score >= WORTH_JUDGING:
        track.seen_s = hand.history.proposed_s
    track.state = _state(hand, frame, blind_s, now_s)
    if track.state is State.OBSERVED:
        track.seen_s = now_s
    elif track.state is State.PREDICTED:
        track.belief = max(track.belief, REPORT)


def drop_doubles(hands: Sequence[FollowedHand], rng: np.random.Generator, now_s: float) -> None:
    """Of two tracks on one hand the better stays, unless they are a left and a right."""
    reported = sorted((h for h in hands if h.track.reported), key=lambda h: -h.track.belief)
    for better, worse in combinations(reported, 2):
        if better.track.reported and worse.track.reported and is_double(better, worse):
            if are_opposites(better, worse):
                one_behind(better, worse).lose(True, rng, now_s)
            else:
                better.absorb(worse)


def pair_sides(hands: Sequence[FollowedHand], faces: Faces) -> None:
    """Give each hand its face. One person's two are a left and a right, however each looks."""
    people = defaultdict[Face | None, list[FollowedHand]](list)
    for hand in hands:
        face = faces.owner(*centre_and_size(hand.track.box)[:2])
        hand.track.face = (face.x, face.y, face.size) if face else None
        if hand.track.reported:
            people[face].append(hand)
    for face, pair in people.items():
        if face and len(pair) == 2 and pair[0].side_evidence * pair[1].side_evidence > 0:
            # Arms are seldom crossed, and a person's right is the picture's left.
            first, second = sorted(pair, key=lambda hand: float(hand.track.box[0]))
            half = (first.side_evidence - second.side_evidence + 1) / 2
            first.side_evidence, second.side_evidence = half, -half


def _needed(hand: FollowedHand) -> float:
    """The belief that confirms a candidate. With no person near, it takes more."""
    if hand.track.face:
        return CONFIRM
    return CONFIRM_ALONE if hand.history.presence >= PRESENT else CONFIRM_UNREAD


def _state(hand: FollowedHand, frame: Frame, blind_s: float | None, now_s: float) -> State:
    track, recovery, unseen_s = hand.track, hand.recovery, now_s - hand.track.seen_s
    blurred = recovery is not None and recovery.cause is Cause.BLURRED
    if frame.share_in_view(track.box) < (BLUR_IN_VIEW if blurred else IN_VIEW):
        return State.ENDED
    if track.id is None:
        if track.belief >= _needed(hand) and track.landmarks is not None:
            return State.OBSERVED
        return State.ENDED if unseen_s > CANDIDATE_S else State.CANDIDATE
    if blind_s is not None:
        return State.PREDICTED if track.reported and blind_s < BLIND_S else State.ENDED
    if track.belief >= REPORT and hand.history.seen:
        return State.OBSERVED
    if hand.is_held and unseen_s < HELD_S:
        return State.PREDICTED
    if unseen_s > MISSING_S:
        return State.ENDED
    return State.PREDICTED if track.belief >= REPORT else State.MISSING
