"""Playing scripted hands to the recogniser, as landmarks or as pictures through the tracker."""

import numpy as np

import handloop
from handloop.evaluation.synthetic import keyframes
from handloop.evaluation.synthetic.acts import ACTS
from handloop.evaluation.synthetic.exact import as_hand
from handloop.gestures.recogniser import Recogniser
from handloop_types import Hand

SIZE = 320, 240
CLASSIC_ACTS = [act for act in ACTS if "pinch" not in act and act not in ("drag", "zoom")]


def noisy_frames(scene, fps, seed):
    """Times and hands, with the faults of a tracker. Errors are in hand sizes.

    Each joint is off by 0.015, a fingertip by 0.025 and the whole hand by 0.01 more. In one frame
    of 50 a fingertip is off by 0.2. About once in two seconds the hand is only predicted, where it
    last was, for up to 0.15 s. One frame in 30 is dropped.
    """
    rng = np.random.default_rng([seed, fps])
    scripted = scene.people[0].hands
    gaps = [(0.0, None)] * len(scripted)
    for time_s in np.arange(0, scene.duration_s, 1 / fps).tolist():
        if rng.random() < 1 / 30:
            continue
        hands = []
        for index, hand in enumerate(scripted):
            place = hand.at(time_s)
            error = rng.normal(0, 0.015, (21, 2))
            error[4::4] *= 0.025 / 0.015
            error += rng.normal(0, 0.01, 2)
            if rng.random() < 0.02:
                error[rng.choice([4, 8])] += rng.normal(0, 0.2, 2)
            if time_s >= gaps[index][0] and rng.random() < 0.5 / fps:
                gaps[index] = time_s + rng.uniform(0.03, 0.15), place
            observed = time_s >= gaps[index][0]
            if 0 < place.x < scene.width and 0 < place.y < scene.height:
                shown = place if observed else gaps[index][1]
                hands.append(as_hand(index + 1, hand.side, shown, error * place.size, observed))
        yield time_s, hands


def film(*scripts, until=2.2, hidden=(0, 0)):
    """Exact hands at 30 fps: right, left, right. They are only predicted between `hidden` times."""
    paths = list(enumerate(map(keyframes, scripts), 1))
    return [
        (
            t,
            [
                as_hand(n, "right" if n % 2 else "left", path(t), 0, not hidden[0] <= t < hidden[1])
                for n, path in paths
            ],
        )
        for t in np.arange(0, until, 1 / 30).tolist()
    ]


def bare(hand):
    """As `classic` reports it."""
    return Hand(hand.id, hand.box, hand.score, observed=hand.observed)


def play(frames, faces=None, **options):
    """The events and the state after each frame. `faces` gives those of each moment."""
    recogniser, last, events, states = Recogniser(**options), 0, [], []
    for time_s, hands in frames:
        new, state = recogniser.update(hands, SIZE, time_s, last, faces and faces(time_s))
        last = state.last_event
        events += new
        states.append(state)
    return events, states


def track(shots, profile="hybrid"):
    tracker = handloop.Tracker(profile)
    return [tracker.update(shot.image, shot.time_s) for shot in shots]


def names(events):
    kept = [event for event in events if not (event.kind.endswith("_move") or event.pose)]
    return tuple(f"swipe_{e.direction}" if e.direction else e.kind for e in kept)


def is_right(act, events):
    """Two hands seldom close in the same frame, so a zoom may follow a cancelled pinch."""
    fired = names(events)
    if act == "zoom" and fired[:2] == ("pinch_down", "pinch_cancel"):
        fired = fired[2:]
    return fired == ACTS[act]
