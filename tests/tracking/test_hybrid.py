"""What the default profile adds."""

import dataclasses

import cv2
import numpy as np
import pytest
from scoring import assert_held, on, run, shots

import handloop
from handloop.detection.neural.landmark_net import LandmarkNet
from handloop.evaluation.scenes import make_scene
from handloop.tracking.settings import SETTINGS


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
    calls, read = [], LandmarkNet.read
    monkeypatch.setattr(LandmarkNet, "read", lambda *args: calls.append(1) or read(*args))
    frames, tracker = shots("still", fps=10, duration_s=2.0), handloop.Tracker()
    results = [tracker.update(frames[i % 20].image, i / 10) for i in range(600)]
    assert {tuple(hand.id for hand in result.hands) for result in results[1:]} == {(1,)}
    assert np.std([result.hands[0].landmarks for result in results[20:]], axis=0).mean() < 0.6
    assert len(calls) < 300


def test_flow_and_particles_carry_a_hand_while_both_nets_fail(monkeypatch):
    frames, tracker = shots("one_hand"), handloop.Tracker()
    for shot in frames[:20]:
        tracker.update(shot.image, shot.time_s)
    monkeypatch.setattr("handloop.detection.neural.verification.Verifier.follow", lambda *_: None)
    monkeypatch.setattr("handloop.detection.neural.verification.Verifier.verify", lambda *_: None)
    monkeypatch.setattr("handloop.tracking.readings.KEYFRAME_S", 0)
    for shot in frames[20:25]:
        result = tracker.update(shot.image, shot.time_s)
    assert np.abs(np.subtract(frames[24].hands[0].box, frames[19].hands[0].box)).max() > 10
    assert on(frames[24].hands[0], result, 0.75).observed is False


@pytest.mark.parametrize("learning", [True, False])
def test_a_recurring_false_alarm_fades_and_a_real_hand_there_is_found(monkeypatch, learning):
    """The proposal net is made to see a hand on the face, as it might on a lamp or a poster."""
    from handloop.detection.finder import Sighting
    from handloop.detection.neural import finder as hybrid

    scene = make_scene("over_face", 1)
    covering = max(scene.shots(fps=5), key=lambda shot: -abs(sum(shot.hands[0].box[::2]) - 640))
    box = np.array(covering.hands[0].box, np.float32) / 2
    alarm, propose = Sighting(box, 0.3, -1.5), hybrid.sightings_of
    monkeypatch.setattr(hybrid, "sightings_of", lambda found: [*propose(found), alarm])
    looks, verify = [], hybrid.Verifier.verify

    def counted(finder, frame, hypothesis, prior):
        looks[-1] += hypothesis is alarm
        return verify(finder, frame, hypothesis, prior)

    monkeypatch.setattr(hybrid.Verifier, "verify", counted)
    person = dataclasses.replace(scene.people[0], hands=(), drift=None)
    empty = dataclasses.replace(scene, people=(person,))
    settings = dataclasses.replace(SETTINGS["hybrid"], use_leaf_priors=learning)
    tracker = handloop.Tracker(settings=settings)
    for second in range(8):
        looks.append(0)
        for time_s in second + np.arange(10) / 10:
            assert not tracker.update(empty.render(time_s).image, time_s).hands
    assert looks[0] > 0
    assert (looks[-1] == 0) == learning

    for time_s in 8 + np.arange(4) / 10:
        result = tracker.update(covering.image, time_s)
    assert on(covering.hands[0], result)
