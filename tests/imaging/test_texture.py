import numpy as np
import pytest

from handloop.imaging.texture import cs_lbp_codes


def slow_codes(grey, threshold):
    padded = np.pad(grey.astype(int), 1, mode="edge")
    codes = np.zeros(grey.shape, int)
    for y, x in np.ndindex(grey.shape):
        for bit, (dx, dy) in enumerate([(1, 0), (1, 1), (0, 1), (-1, 1)]):
            if padded[y + 1 + dy, x + 1 + dx] - padded[y + 1 - dy, x + 1 - dx] > threshold:
                codes[y, x] += 2**bit
    return codes


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (5, 1), (13, 70)])
@pytest.mark.parametrize(("levels", "threshold"), [(256, 0), (8, 2)])
def test_codes_follow_the_definition(shape, levels, threshold):
    grey = np.random.default_rng(0).integers(0, levels, shape, np.uint8)
    assert np.array_equal(cs_lbp_codes(grey, threshold), slow_codes(grey, threshold))


def test_faint_noise_reads_as_flat():
    grey = np.random.default_rng(0).integers(100, 103, (20, 20), np.uint8)
    assert not cs_lbp_codes(grey).any()
    assert cs_lbp_codes(grey, 0).any()
