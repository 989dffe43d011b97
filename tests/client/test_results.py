from dataclasses import replace

import numpy as np
import pytest

from handloop_client import BONES, BadInputError, Detection, FrameResult, Landmark, draw
from handloop_types.style import hand_colour


def test_normalised_coordinates_are_fractions_and_metres_stay_metres(full_hand):
    (hand,) = FrameResult(0, 0.0, 200, 100, (full_hand,)).normalised().hands
    assert hand.box == pytest.approx((0.1005, 0.252, 0.5015, 0.954))
    assert hand.velocity == pytest.approx((-0.0055, 0.022))
    assert hand.context.box == pytest.approx((-0.0275, 0, 0.65, 1.205))
    assert np.allclose(hand.landmarks * (200, 100), full_hand.landmarks)
    assert np.allclose(hand.contour * (200, 100), full_hand.contour)
    assert np.allclose(hand.depths * 200, full_hand.depths)
    assert np.array_equal(hand.world_landmarks, full_hand.world_landmarks)
    found = Detection((20, 10, 40, 50), 1.0).normalised(200, 100)
    assert (found.box, found.landmarks) == ((0.1, 0.1, 0.2, 0.5), None)


def test_left_and_right_are_the_oldest_hand_of_each_side(full_hand):
    result = FrameResult(0, 0.0, 200, 100, (replace(full_hand, id=9, score=1.0), full_hand))
    assert (result.left, result.right) == (full_hand, None)


def test_the_bones_join_every_landmark():
    assert len(BONES) == 21 and {end for bone in BONES for end in bone} == set(Landmark)
    assert (Landmark.INDEX_FINGER_DIP, Landmark.INDEX_FINGER_TIP) in BONES


@pytest.mark.parametrize("shape", [(120, 160), (120, 160, 3), (240, 320, 3), (120, 160, 4)])
def test_draw_marks_each_landmark_on_a_copy_of_any_size(full_hand, shape):
    frame = np.full(shape, 9, np.uint8)
    drawn = draw(frame, FrameResult(0, 0.0, 160, 120, (full_hand,)))
    x, y = (full_hand.landmarks * shape[0] / 120).astype(int).T
    assert (drawn[y, x] == hand_colour(full_hand.id)).all()
    assert drawn.shape == (*shape[:2], 3) and (drawn[-10:] == 9).all() and (frame == 9).all()


def test_draw_takes_detections_keeps_the_channels_and_refuses_fractions(full_hand):
    frame = np.full((120, 160, 3), (1, 2, 3), np.uint8)
    drawn = draw(frame, [Detection((40, 40, 80, 80), 0.9)])
    assert tuple(drawn[60, 40]) == hand_colour(1) and tuple(drawn[60, 60]) == (1, 2, 3)
    with pytest.raises(BadInputError, match="pixels"):
        draw(frame, FrameResult(0, 0.0, 160, 120, (full_hand,)).normalised())
