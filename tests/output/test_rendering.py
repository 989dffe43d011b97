import dataclasses
from contextlib import closing

import av
import numpy as np
import pytest

from handloop.output.drawing import TRAIL_S, Annotator
from handloop.output.mp4 import Mp4Writer
from handloop_client import Video
from handloop_types import FrameResult, Hand

ORANGE = (30, 120, 220)
BLACK = np.zeros((120, 160, 3), np.uint8)


def render(path, sizes, times):
    with closing(Mp4Writer(path)) as writer:
        for (width, height), time_s in zip(sizes, times, strict=True):
            writer.write(np.full((height, width, 3), ORANGE, np.uint8), time_s)
    with Video(path) as video:
        return list(video)


@pytest.mark.parametrize(("size", "even"), [((47, 33), (48, 34)), ((1, 1), (2, 2))])
def test_an_odd_sized_video_is_what_browsers_play_in_true_colours(tmp_path, size, even):
    [frame] = render(path := tmp_path / "out.mp4", [size], [0.0])
    assert np.abs(frame.image.astype(int) - ORANGE).max() <= 4
    with av.open(str(path)) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", *even)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_a_frame_of_another_shape_is_fitted_between_bars(tmp_path):
    _, narrow = render(tmp_path / "out.mp4", [(64, 48), (100, 200)], [0.0, 0.1])
    assert narrow.image.shape == (48, 64, 3)
    assert narrow.image[:, :16].max() < 20 and narrow.image[:, 24:40, 2].min() > 200


def test_timing_is_kept_and_no_frame_is_lost_to_a_strange_time(tmp_path):
    times = [5.0, 5.1, 5.1, 5.5, 2.0, 1e9]
    frames = render(tmp_path / "out.mp4", [(32, 32)] * len(times), times)
    expected = [0, 0.1, 0.101, 0.5, 0.533, 0.567]
    assert [frame.time_s for frame in frames] == pytest.approx(expected, abs=0.001)


def drawn(annotator, hand, time_s=0.0):
    return annotator.draw(BLACK, FrameResult(0, time_s, 160, 120, (hand,)))


@pytest.mark.parametrize(
    "change",
    [{"id": 1}, {"side": None}, {"landmarks": None}, {"contour": None}, {"observed": True}],
)
def test_each_part_of_a_hand_shows_in_the_picture(full_hand, change):
    other = dataclasses.replace(full_hand, **change)
    assert not np.array_equal(drawn(Annotator(), full_hand), drawn(Annotator(), other))
    assert not BLACK.any()


def test_a_trail_follows_a_hand_and_fades():
    annotator = Annotator()
    drawn(annotator, Hand(1, (10, 50, 30, 70), 1.0))
    moved = Hand(1, (120, 50, 140, 70), 1.0)
    assert drawn(annotator, moved, 0.1)[60, 70].any()
    assert not drawn(annotator, moved, TRAIL_S + 0.05)[60, 70].any()


@pytest.mark.parametrize("shift", [-500, 500])
def test_a_hand_outside_the_frame_keeps_its_label_inside(full_hand, shift):
    box = tuple(value + shift for value in full_hand.box)
    outside = Hand(1, box, 1.0, full_hand.landmarks + shift, contour=full_hand.contour + shift)
    assert drawn(Annotator(), outside).any()
