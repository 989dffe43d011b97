import numpy as np
import pytest

from handloop.imaging.boxes import as_boxes, clipped, covered, ious, landmark_box, suppress
from handloop.imaging.colour import colour_cells, hue_saturation_bins


def test_overlaps():
    first, second = as_boxes([0, 0, 10, 10]), as_boxes([[5, 0, 25, 10], [20, 20, 30, 30]])
    assert ious(first, second)[0] == pytest.approx([0.2, 0])
    assert covered(first, second)[0] == pytest.approx([0.5, 0])


def test_suppression_drops_repeats_and_parts():
    boxes = as_boxes([[0, 0, 10, 10], [1, 0, 11, 10], [2, 2, 5, 5], [30, 0, 40, 10]])
    assert suppress(boxes, np.array([0.5, 0.9, 0.4, 0.1])).tolist() == [1, 3]


def test_a_landmark_box_is_padded_by_the_longer_side():
    assert landmark_box(np.array([[0.0, 0], [50, 100]])) == pytest.approx([-9, -9, 59, 109])


def test_clipping():
    assert clipped(as_boxes([-5, 2, 50, 8])[0], 20, 20) == (0, 2, 20, 8)
    assert clipped(as_boxes([25, 2, 50, 8])[0], 20, 20) is None


def test_skin_on_either_side_of_red_lies_in_neighbouring_hue_bins():
    pink, red, orange = [130, 110, 200], [110, 110, 200], [110, 150, 200]
    cells = colour_cells(np.array([pink, red, orange], np.uint8))
    assert hue_saturation_bins()[0][cells].tolist() == [0, 1, 2]
