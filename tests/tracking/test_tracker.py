"""What both profiles promise."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scoring import assert_held, ids, on, run, shots

import handloop
from handloop.evaluation.synthetic import make_scene
from handloop.profiles import PROFILES
from handloop_types import BadInputError

pytestmark = pytest.mark.parametrize("profile", PROFILES)


def summary(results):
    return [[(hand.id, hand.box, hand.score) for hand in result.hands] for result in results]


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_hands_are_confirmed_soon_and_keep_their_ids_at_any_frame_rate(profile, fps):
    frames = shots("wave", fps=fps, duration_s=2.5)
    results = run(frames, profile)
    assert_held(frames, results)
    deadline = round(fps * (0.1 if profile == "hybrid" else 0.5))
    assert all(on(hand, results[deadline]) for hand in frames[deadline].hands)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["crossing", "moving_background"])
def test_ids_hold_through_trouble(profile, kind, seed):
    frames = list(make_scene(kind, seed, size=(320, 240)).shots(fps=30))
    assert_held(frames, run(frames, profile), share=0.9 if profile == "hybrid" else 0.6)


def test_a_face_alone_is_not_a_hand(profile):
    assert not any(result.hands for result in run(shots("no_hands"), profile))


@pytest.mark.parametrize("sleeve", ["long", "short"])
def test_a_hand_that_leaves_ends_and_is_found_again(profile, sleeve):
    scene = make_scene("leaving", 1)
    frames = list(replace(scene, people=(replace(scene.people[0], sleeve=sleeve),)).shots(fps=30))
    results = run(frames, profile)
    gone = [i for i, shot in enumerate(frames) if shot.hands[0].visible == 0]
    exit_x = 0 if frames[gone[0]].hands[0].box[0] < 0 else 640
    lingering = [hand.box for index in gone[12:] for hand in results[index].hands]
    assert all(abs((x0 + x1) / 2 - exit_x) > 240 for x0, _, x1, _ in lingering)
    assert on(frames[-1].hands[0], results[-1])


def test_an_id_survives_half_a_second_of_black(profile):
    frames = shots("one_hand")
    results = run(frames, profile, lambda shot: shot.image * (not 1 <= shot.time_s < 1.5))
    seen = ids(frames, results)
    assert seen[29] == seen[70] == 1
    assert not any(hand.observed for hand in results[43].hands)


def test_velocity_and_contour_describe_the_hand(profile):
    frames = shots("one_hand")
    results = run(frames, profile)
    places = np.array([np.reshape(shot.hands[0].box, (2, 2)).mean(axis=0) for shot in frames])
    pairs, wrapped = [], []
    for shot, result, velocity in zip(
        frames, results, np.gradient(places, 1 / 30, axis=0), strict=True
    ):
        if hand := on(shot.hands[0], result):
            pairs.append([*velocity, *hand.velocity])
            palm = shot.hands[0].landmarks[[0, 5, 17]].mean(axis=0).tolist()
            wrapped.append(cv2.pointPolygonTest(hand.contour, palm, False) > 0)
    true, reported = np.array(pairs)[:, :2], np.array(pairs)[:, 2:]
    assert (true * reported).sum() / (true * true).sum() == pytest.approx(1, abs=0.3)
    assert np.mean(wrapped) > 0.9


def test_sessions_are_repeatable_and_apart(profile):
    frames = shots("one_hand")[:25]
    first, other = handloop.Tracker(profile), handloop.Tracker(profile)
    first.warm_up()
    mixed = []
    for shot in frames:
        other.update(shot.image[:, ::-1], shot.time_s)
        mixed.append(first.update(shot.image, shot.time_s))
    assert mixed[-1].hands
    assert summary(mixed) == summary(run(frames, profile))


def test_a_bad_frame_leaves_the_session_as_it_was(profile):
    frames, tracker, results = shots("one_hand")[:25], handloop.Tracker(profile), []
    for shot in frames:
        for image, time_s in ((shot.image[:0], 1.0), (shot.image, np.nan), (shot.image, None)):
            with pytest.raises(BadInputError):
                tracker.update(image, time_s)
        results.append(tracker.update(shot.image, shot.time_s))
    assert summary(results) == summary(run(frames, profile))


@pytest.mark.parametrize("scale", [0.45, 2])
def test_a_change_of_size_keeps_the_hand_and_its_id(profile, scale):
    frames = shots("one_hand")[:40]

    def resized(shot):
        return cv2.resize(shot.image, None, fx=scale, fy=scale) if shot.time_s > 1 else shot.image

    (hand,) = run(frames, profile, resized)[-1].hands
    assert hand.id == 1
    assert np.array(hand.box) / scale == pytest.approx(frames[-1].hands[0].box, abs=25)


@pytest.mark.parametrize(
    "stamp", [lambda t: 0.0, lambda t: -t, lambda t: t + 1e12 * (t > 0.5), lambda t: 1.7e9 + t]
)
def test_odd_timestamps_do_not_wedge_a_session(profile, stamp):
    frames, tracker = shots("one_hand")[:40], handloop.Tracker(profile)
    for shot in frames:
        result = tracker.update(shot.image, stamp(shot.time_s))
    assert on(frames[-1].hands[0], result)


def test_frames_of_any_shape_follow_one_another(profile):
    tracker, rng = handloop.Tracker(profile), np.random.default_rng(0)
    shapes = [(1, 1, 3), (1, 1, 3), (3, 900), (77, 5, 4), (241, 321, 3), (241, 321, 3), (2, 2)]
    images = [shot.image for shot in shots("one_hand")[:15]]
    images += [rng.integers(0, 256, shape, np.uint8) for shape in shapes] + images
    for index, image in enumerate(images):
        image.flags.writeable = index % 2 == 0 and image.flags.writeable
        result = tracker.update(image, index / 30)
        assert (result.frame, result.height, result.width) == (index, *image.shape[:2])
        assert all(np.isfinite(hand.box).all() for hand in result.hands)
    assert on(shots("one_hand")[14].hands[0], result)
