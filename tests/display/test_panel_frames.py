import cv2
import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from handloop.display.cache import WarpCache
from handloop.display.profile import parse_profile, shipped_profiles
from handloop.display.renderer import Renderer
from handloop_types import WarpTable

RANDOM = np.random.default_rng(0)


def small(name="monitor", extra=""):
    text = shipped_profiles()[name].replace("= 1920", "= 160").replace("= 1080", "= 90")
    return parse_profile(text + extra)


def texture_lod(table, content):
    levels = [content]
    while max(levels[-1].shape[:2]) > 1:
        levels.append(cv2.resize(levels[-1], [max(n // 2, 1) for n in levels[-1].shape[1::-1]]))
    lod = np.log2(table.footprints * content.shape[1] + 1e-9).clip(0, len(levels) - 1)
    panel = np.zeros(table.gains.shape)
    for number, level in enumerate(levels):
        at = (table.places * level.shape[1::-1] - 0.5).transpose(2, 0, 1)[::-1]
        for channel in range(3):
            tap = map_coordinates(level[..., channel], at, float, order=1, mode="nearest")
            panel[..., channel] += tap * np.maximum(1 - abs(lod - number), 0)
    return np.minimum(panel * table.gains[..., ::-1], 255)


@pytest.mark.parametrize("size", [(64, 32), (37, 91), (1, 1), (300, 1), (1, 300)])
def test_a_frame_is_the_documented_trilinear_lookup(size):
    shape = 9, 700
    lit = RANDOM.random(shape) < [[0.7]] * 5 + [[1]] * 4
    places = RANDOM.uniform(-0.05, 1.05, (*shape, 2)).clip(0, 1)
    gains, footprints = RANDOM.uniform(0, 1.2, (*shape, 3)), 2 ** RANDOM.uniform(-9, 1, shape)
    footprints[6] = 1e-4
    arrays = places * lit[..., None], gains * lit[..., None], footprints * lit
    table = WarpTable(*(array.astype(np.float32) for array in arrays), 1.0)
    content = RANDOM.integers(0, 256, (*size[::-1], 3), np.uint8)
    assert np.abs(Renderer(table, *size).render(content) - texture_lod(table, content)).max() < 1.7


def test_a_monitor_shows_content_of_its_own_size_unchanged():
    content = RANDOM.integers(0, 256, (90, 160, 4), np.uint8)
    assert np.array_equal(WarpCache().render(small(), content), content[..., :3])


@pytest.mark.parametrize(
    ("name", "extra", "corner"),
    [
        ("ghost", "", (-1, 0)),
        ("fresnel", "", (0, -1)),
        ("ghost", "[picture]\nupside_down = true", (0, -1)),
        ("monitor", "[calibration]\nrotation_deg = 180", (-1, -1)),
    ],
)
def test_the_top_left_corner_goes_where_the_optics_turn_it_back(name, extra, corner):
    content = np.zeros((90, 160), np.uint8)
    content[:9, :9] = 255
    assert WarpCache().render(small(name, extra), content)[corner].min() > 100


def test_fine_stripes_shrink_to_grey_and_not_to_moire():
    stripes = np.tile(np.array([0, 255], np.uint8), (500, 450))
    assert np.abs(WarpCache().render(small(), stripes) - 127.5).max() < 2


def test_a_picture_moved_off_the_panel_leaves_it_black():
    profile = small(extra="[calibration]\noffset_x_px = 500")
    assert not WarpCache().render(profile, np.full((9, 9), 255, np.uint8)).any()


def test_the_cache_keeps_recent_tables_within_its_memory():
    cache = WarpCache(max_bytes=2 * 2**20)
    first, second = cache.table(small()), cache.table(small("ghost"))
    assert cache.table(small(extra="# a comment")) is first
    cache.table(small("fresnel"))
    assert cache.table(small()) is first
    assert cache.table(small("ghost")) is not second
