import math

import numpy as np
import pytest

from handloop.detection.neural.proposal_net import STRIDE, decode


def cells_seeing(*sightings):
    """Each sighting is (row, column, score, box, angle)."""
    cells = np.zeros((7, 12, 16), np.float32)
    for row, column, score, box, angle in sightings:
        centre = STRIDE * (np.array([column, row, column, row]) + 0.5)
        cells[:, row, column] = [score, *(box - centre), math.cos(angle), math.sin(angle)]
    return cells


def test_an_empty_picture_gives_empty_arrays_and_a_map():
    found = decode(cells_seeing(), 0.3)
    assert (found.boxes.shape, found.scores.shape, found.angles.shape) == ((0, 4), (0,), (0,))
    assert found.centre_map.shape == (12, 16)


def test_cells_that_see_one_hand_are_averaged_towards_the_surer():
    cells = cells_seeing((4, 7, 0.8, (40, 20, 80, 60), 0), (4, 8, 0.4, (45, 20, 85, 60), 0))
    found = decode(cells, 0.5)
    assert found.boxes == pytest.approx(np.array([[41, 20, 81, 60]]))
    assert found.scores == pytest.approx([0.8])


def test_angles_are_averaged_round_the_circle():
    box = (40, 20, 80, 60)
    found = decode(cells_seeing((4, 7, 0.8, box, 3.0), (4, 8, 0.8, box, -3.0)), 0.5)
    assert abs(found.angles[0]) == pytest.approx(math.pi)


def test_overlapping_hands_stay_two_and_the_best_comes_first():
    left, right = (40, 20, 80, 60), (58, 20, 98, 60)
    found = decode(cells_seeing((4, 7, 0.6, left, 1), (4, 9, 0.9, right, -2)), 0.3)
    assert found.boxes == pytest.approx(np.array([right, left]))
    assert found.angles == pytest.approx([-2, 1])


def test_a_finger_inside_a_hand_is_neither_reported_nor_averaged_in():
    hand, finger = (20, 10, 100, 90), (30, 12, 50, 40)
    found = decode(cells_seeing((6, 7, 0.9, hand, 0), (3, 4, 0.6, finger, 0)), 0.3)
    assert found.boxes == pytest.approx(np.array([hand]))


@pytest.mark.parametrize(("min_score", "count"), [(0.3, 0), (0.15, 1), (0.02, 2)])
def test_hands_below_the_score_asked_for_are_left_out(min_score, count):
    cells = cells_seeing((1, 1, 0.2, (0, 0, 20, 20), 0), (8, 8, 0.05, (60, 60, 80, 80), 0))
    assert len(decode(cells, min_score).boxes) == count
