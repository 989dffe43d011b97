"""Colours are encoded here from the standards' formulas, and must come back as they went in."""

import av
import numpy as np
import pytest
from test_video import read

from handloop_client import BadInputError, Video

BGR = np.array([[115, 135, 178], [45, 60, 90], [128, 128, 128], [150, 170, 200], [160, 110, 60]])
LIGHT = (BGR[:, ::-1] / 255) ** 2.4
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
BT709_LUMA, BT2020_LUMA = np.array([0.2126, 0.7152, 0.0722]), np.array([0.2627, 0.678, 0.0593])
HDR10 = "master-display=G(8500,39850)B(6550,2300)R(35400,14600)WP(15635,16450)L(10000000,50)"


def pq(light):
    power = (light @ TO_BT2020.T * 203 / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def hlg(light):
    shown = light @ TO_BT2020.T * 203 / 1000
    scene = shown * (shown @ BT2020_LUMA)[:, None] ** (-0.2 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


def ycbcr(rgb, luma):
    y = rgb @ luma
    return y, (rgb[:, 2] - y) / (2 - 2 * luma[2]), (rgb[:, 0] - y) / (2 - 2 * luma[0])


def patches(path, channels, matrix, transfer=1, primaries=1, full=False, x265=""):
    """A 10-bit HEVC file with a stripe of each colour."""
    y, u, v = channels
    levels = [1023 * y, *(512 + 1023 * c for c in (u, v))]
    levels = levels if full else [64 + 876 * y, *(512 + 896 * c for c in (u, v))]
    frame = av.VideoFrame(16 * len(y), 32, "yuv420p10le")
    for plane, level in zip(frame.planes, levels, strict=True):
        rows = np.frombuffer(plane, np.uint16).reshape(plane.height, -1)
        rows[:, : plane.width] = level.round().repeat(plane.width // len(y))
    with av.open(str(path), "w") as container:
        options = {"x265-params": f"log-level=none:lossless=1:bframes=0:pools=none:{x265}"}
        codec = (stream := container.add_stream("libx265", 10, options)).codec_context
        codec.width, codec.height, codec.pix_fmt = frame.width, frame.height, frame.format.name
        codec.colorspace, codec.color_range = matrix, 2 if full else 1
        codec.color_trc, codec.color_primaries = transfer, primaries
        container.mux(stream.encode(frame) + stream.encode(None))
    return path


def colours(path):
    [frame] = read(path)
    assert frame.image.flags.writeable and frame.image.flags.c_contiguous
    return frame.image[16, 8::16].astype(int)


@pytest.mark.parametrize(
    ("rgb", "luma", "tags"),
    [
        (hlg(LIGHT), BT2020_LUMA, (9, 18, 9)),
        (hlg(LIGHT), BT2020_LUMA, (2, 18, 2)),
        (pq(LIGHT), BT2020_LUMA, (9, 16, 9)),
        (pq(LIGHT), BT2020_LUMA, (9, 16, 9, False, HDR10)),
        ((LIGHT @ TO_BT2020.T) ** (1 / 2.4), BT2020_LUMA, (9, 14, 9)),
        ((LIGHT @ TO_P3.T) ** (1 / 2.4), BT709_LUMA, (1, 1, 12)),
        (BGR[:, ::-1] / 255, BT709_LUMA, (12, 1, 1)),
    ],
    ids=["HLG", "half-tagged HLG", "PQ", "HDR10", "BT.2020", "Display P3", "chroma-derived"],
)
def test_hdr_and_wide_gamut_video_gives_the_colours_of_ordinary_video(tmp_path, rgb, luma, tags):
    assert colours(patches(tmp_path / "a.mp4", ycbcr(rgb, luma), *tags)) == pytest.approx(
        BGR, abs=4
    )


@pytest.mark.parametrize(("curve", "transfer"), [(hlg, 18), (pq, 16)])
def test_highlights_keep_their_order_and_their_hue(tmp_path, curve, transfer):
    light = np.array([[0.7] * 3, [1] * 3, [2] * 3, [4] * 3, 6 * LIGHT[0]])
    path = patches(tmp_path / "a.mp4", ycbcr(curve(light), BT2020_LUMA), 9, transfer, 9)
    *greys, skin = colours(path)
    assert np.diff(np.mean(greys, axis=1)).min() >= 2
    assert skin / skin[2] == pytest.approx(BGR[0] / BGR[0, 2], abs=0.03)


@pytest.mark.parametrize("full", [False, True])
def test_ycgco_is_read(tmp_path, full):
    b, g, r = BGR.T / 255
    channels = (r + 2 * g + b) / 4, (2 * g - r - b) / 4, (r - b) / 2
    path = patches(tmp_path / "a.mp4", channels, 8, full=full)
    assert colours(path) == pytest.approx(BGR, abs=3)


def test_a_colour_space_that_cannot_be_read_is_named_on_opening(tmp_path):
    with pytest.raises(BadInputError, match=r"a\.mp4 stores its colours as ICtCp"):
        Video(patches(tmp_path / "a.mp4", ycbcr(pq(LIGHT), BT2020_LUMA), 14, 16, 9))
