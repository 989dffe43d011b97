"""What the default profile adds."""

import cv2
import numpy as np
import pytest
from scoring import assert_held, on, run, shots

import handloop
from handloop.detection.neural.landmark_net import LandmarkNet
from handloop.detection.neural.networks import Networks


def test_hybrid_is_the_default():
    assert handloop.Tracker().update(shots("wave")[0].image, 0).hands[0].landmarks.shape == (21, 2)


@pytest.mark.parametrize("mirror", [False, True])
def test_landmarks_are_close_and_the_side_is_right_and_steady(mirror):
    frames, errors = shots("wave")[:60], []
    for shot, result in zip(frames[3:], run(frames, "hybrid", mirror=mirror)[3:], strict=True):
        for truth in shot.hands:
            hand = on(truth, result)
            assert (hand.side == truth.side) != mirror
            errors.append(np.linalg.norm(hand.landmarks - truth.landmarks, axis=1).mean())
    assert np.mean(errors) < 6


@pytest.mark.parametrize("kind", ["over_face", "six_hands", "post", "second_person"])
def test_every_hand_keeps_its_id(kind):
    assert_held(shots(kind), run(shots(kind), "hybrid"), share=0.9)


def darkened(shot):
    noise = np.random.default_rng(round(1000 * shot.time_s)).normal(0, 3, shot.image.shape)
    return (0.25 * shot.image + noise).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    "change",
    [
        darkened,
        lambda shot: cv2.cvtColor(shot.image, cv2.COLOR_BGR2GRAY),
        lambda shot: cv2.transform(shot.image, np.diag([1.2, 0.8, 0.5])),
        lambda shot: cv2.blur(shot.image, (1, 15)),
    ],
)
def test_hands_are_held_in_poor_pictures(change):
    frames = shots("wave")[:45]
    assert_held(frames, run(frames, "hybrid", change))


def test_a_hand_held_still_for_a_minute_stays_and_rests_the_net(monkeypatch):
    calls, read = [], LandmarkNet.run
    monkeypatch.setattr(LandmarkNet, "run", lambda *args: calls.append(1) or read(*args))
    frames, tracker = shots("still", fps=10, duration_s=2.0), handloop.Tracker()
    results = [tracker.update(frames[i % 20].image, i / 10) for i in range(600)]
    assert {tuple(hand.id for hand in result.hands) for result in results[1:]} == {(1,)}
    assert np.std([result.hands[0].landmarks for result in results[20:]], axis=0).mean() < 0.6
    assert len(calls) < 300


def test_a_hand_is_followed_while_the_search_gives_no_answer(monkeypatch):
    frames, tracker = shots("one_hand"), handloop.Tracker()
    for shot in frames[:20]:
        tracker.update(shot.image, shot.time_s)
    monkeypatch.setattr(Networks, "propose", lambda *_: None)
    for shot in frames[20:25]:
        result = tracker.update(shot.image, shot.time_s)
    assert np.abs(np.subtract(frames[24].hands[0].box, frames[19].hands[0].box)).max() > 10
    assert on(frames[24].hands[0], result, 0.8).observed is False
    assert result.degraded == ("detection",)
