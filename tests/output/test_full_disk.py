"""Writes that the system refuses part way, as it does on a full disk."""

import json
import resource
from contextlib import closing, contextmanager

import numpy as np
import pytest

from handloop.output import mp4
from handloop.output.mp4 import Mp4Writer
from handloop.output.recorder import Recorder, TrackOutputs
from handloop_client import Video
from handloop_types import FrameResult

NOISE = np.random.default_rng(0).integers(0, 256, (60, 96, 128, 3), np.uint8)
ROOM = 200_000  # bytes


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def record(outputs, count):
    with Recorder(outputs) as recorder:
        for index in range(count):
            recorder.write(NOISE[index % len(NOISE)], FrameResult(index, index / 30, 128, 96))


def frame_count(path):
    with Video(path) as video:
        return sum(1 for _ in video)


def test_a_video_that_runs_out_of_room_plays_as_far_as_it_got(tmp_path):
    with pytest.raises(OSError, match=r"a\.mp4"), room_for(ROOM):
        record(TrackOutputs(render=tmp_path / "a.mp4"), 60)
    assert 5 < frame_count(tmp_path / "a.mp4") < 60


def test_no_room_at_all_is_an_error_and_leaves_no_video(tmp_path):
    with pytest.raises(OSError, match=r"a\.mp4"), room_for(0):
        record(TrackOutputs(render=tmp_path / "a.mp4"), 60)
    assert not (tmp_path / "a.mp4").exists()


@pytest.mark.parametrize("room", [0, ROOM])
def test_a_video_is_whole_without_room_to_put_its_index_first(tmp_path, caplog, monkeypatch, room):
    monkeypatch.setattr(mp4, "_put_index_first", room_for(room)(mp4._put_index_first))
    record(TrackOutputs(render=tmp_path / "a.mp4"), 60)
    assert frame_count(tmp_path / "a.mp4") == 60 and "fragmented" in caplog.text
    assert [path.name for path in tmp_path.glob("*.mp4")] == ["a.mp4"]


def test_a_video_plays_before_it_is_closed(tmp_path):
    with closing(Mp4Writer(tmp_path / "a.mp4")) as writer:
        for index in range(300):  # the encoder holds back more frames the more cores it has
            writer.write(NOISE[0, :16, :16], index / 30)
        assert frame_count(tmp_path / "a.mp4") > 100


def test_text_that_runs_out_of_room_ends_with_a_whole_line(tmp_path):
    with pytest.raises(OSError, match=r"a\.jsonl"), room_for(ROOM):
        record(TrackOutputs(jsonl=tmp_path / "a.jsonl"), 5000)
    text = (tmp_path / "a.jsonl").read_text()
    assert len(text) > ROOM - 1000 and text.endswith("\n")
    assert json.loads(text.splitlines()[-1])["frame"] == text.count("\n") - 1
