from collections import Counter
from itertools import islice

import numpy as np
import pytest
from recordings import frames_of, labels_of, score

import handloop
from handloop.gestures.shape import read_shape
from handloop.gestures.view import View


def test_people_swipe_and_their_other_gestures_do_not(data):
    labels = labels_of(data)
    clips = [f"upgrad-{number:03}" for number in range(1, 40, 2)]
    clips += [f"ipn-{act}-01" for act in ("swipe_left", "swipe_right", "point_2f", "no_gesture")]
    counts = sum((score(data, labels[clip]) for clip in clips), Counter())
    assert counts["swipes"] == 9 and counts["fired"] >= 7
    assert counts["false_swipes"] == counts["false_clicks"] == 0


def test_a_pointing_hand_with_its_thumb_hidden_is_no_pinch(data):
    tracker, shapes = handloop.Tracker(), []
    for frame, time_s in islice(frames_of(data / "video/handpose3d-00.mp4"), 160, 186):
        result = tracker.update(frame, time_s)
        view = View(result.width, result.height, False)
        shapes += [read_shape(hand, view) for hand in result.hands]
    assert len(shapes) >= 20 and not any(shape.pinched for shape in shapes)


@pytest.mark.parametrize("zone", [None, (0.1, 0.3, 0.9, 1.0)])
def test_arms_that_hang_in_view_get_no_cursor(data, zone):
    frame, _ = next(frames_of(data / "video/intel-asl-10.mp4"))
    tracker = handloop.Tracker(gestures=handloop.GestureSettings(zone=zone))
    results = [tracker.update(frame, index / 15) for index in range(30)]
    assert any(result.hands for result in results)
    assert not any(result.gestures.cursors for result in results)


def test_the_zone_is_placed_by_the_face_in_a_recording(data):
    tracker = handloop.Tracker()
    for frame, time_s in islice(frames_of(data / "gestures/ipn-point_2f-02.mp4"), 30):
        result = tracker.update(np.hstack([frame, np.full_like(frame, 120)]), time_s)
    assert result.gestures.zone[0] > 0.45  # as in a mirror, the person is in the right half
    assert all(0 < share < 1 for share in result.gestures.cursors[0].position)
