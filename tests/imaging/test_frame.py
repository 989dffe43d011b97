import numpy as np
import pytest

from handloop.imaging.crops import crop
from handloop.imaging.frame import Frame, as_bgr
from handloop_types import BadInputError


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "numpy array"),
        (np.zeros((0, 4, 3), np.uint8), "empty"),
        (np.zeros((4, 4, 3), np.float32), "uint8"),
        (np.zeros((4, 4, 2), np.uint8), r"\(4, 4, 2\)"),
        (np.zeros(4, np.uint8), r"\(4,\)"),
        (np.broadcast_to(np.uint8(0), (9000, 9000, 3)), "limit"),
    ],
)
def test_a_bad_image_is_refused_by_its_cause(image, cause):
    with pytest.raises(BadInputError, match=cause):
        as_bgr(image)


def test_grey_and_bgra_become_bgr():
    assert as_bgr(np.full((2, 3), 7, np.uint8)).tolist() == [[[7, 7, 7]] * 3] * 2
    assert as_bgr(np.array([[[1, 2, 3, 4]]], np.uint8)).tolist() == [[[1, 2, 3]]]


@pytest.mark.parametrize(
    ("size", "working"),
    [((640, 480), (320, 240)), ((3840, 2160), (370, 208)), ((99, 51), (99, 51))],
)
def test_large_frames_shrink_to_one_area_and_small_ones_stay(size, working):
    frame = Frame(np.zeros((*size[::-1], 3), np.uint8))
    assert (frame.width, frame.height) == working
    assert frame.to_source * working == pytest.approx(size)


def test_a_frame_does_not_change_when_the_caller_reuses_its_buffer():
    buffer = np.full((20, 20, 3), 200, np.uint8)
    frame = Frame(buffer)
    buffer[:] = 0
    assert frame.image.min() == 200


def test_only_a_dark_or_tinted_frame_is_relit():
    tinted = np.full((48, 64, 3), (100, 200, 240), np.uint8)
    assert Frame(tinted, relight=True).image[0, 0].tolist() == [204, 204, 240]
    assert Frame(np.full((48, 64, 3), 34, np.uint8), relight=True).image.max() == 170
    assert Frame(np.full((48, 64, 3), 200, np.uint8), relight=True).image.max() == 200


@pytest.mark.parametrize(("side", "up"), [(40, -np.pi / 2), (40, 0.7), (150, 2.5)])
def test_a_spot_in_a_crop_maps_back_to_where_it_is(side, up):
    image = np.zeros((260, 260), np.uint8)
    image[124:132, 136:144] = 255
    cut = crop(image, np.array([134.0, 130.0], np.float32), side, 64, up)
    rows, columns = np.indices(cut.image.shape) + 0.5
    spot = [np.average(axis, weights=cut.image) for axis in (columns, rows)]
    assert cut.to_picture(np.array(spot)) == pytest.approx([140, 128], abs=0.15)
