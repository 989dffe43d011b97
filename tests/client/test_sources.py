import time
import traceback
from itertools import islice

import av
import cv2
import numpy as np
import PIL.Image
import pytest
from streams import PASSWORD, Camera, RtspCamera
from test_video import encode, noise, read

from handloop_client import BadInputError, DamagedVideoError, HandloopError, Video
from handloop_client.sources.names import kind_of, printable


def photos(folder, *names):
    folder.mkdir(exist_ok=True)
    for level, name in enumerate(names):
        (folder / name).write_bytes(cv2.imencode(".png", np.full((8, 8), level, np.uint8))[1])
    return folder


def printed(caught):
    assert caught.value.__context__ is None
    return "".join(traceback.format_exception(caught.value))


def test_a_folder_sorts_as_people_number_and_leaves_out_what_is_no_photo(tmp_path):
    names = ["día 1.png", "Día 2.PNG", "día 10.png"]
    folder = photos(tmp_path / "take [1]", *names, "._día 1.png", "notes.txt")
    with Video(folder) as video:
        assert (video.frame_count, video.live) == (3, False)
        assert video.files == tuple(folder / name for name in names)
        assert [(f.image.max(), f.time_s) for f in video] == [(0, 0), (1, 1 / 30), (2, 2 / 30)]


def test_a_glob_takes_only_its_matches(tmp_path):
    photos(tmp_path, "a10.png", "b1.png", "a9.png")
    assert [frame.image.max() for frame in read(tmp_path / "a*.png")] == [2, 0]
    with pytest.raises(BadInputError, match="matches no images"):
        Video(tmp_path / "c*.png")


def test_photos_obey_their_orientation(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.new("RGB", (32, 16)).save(tmp_path / "1.JPG", exif=exif)
    assert read(tmp_path)[0].image.shape == (32, 16, 3)


def test_a_damaged_photo_is_named_after_the_good_ones(tmp_path):
    (photos(tmp_path, "1.png", "2.png", "3.png") / "2.png").write_bytes(b"no")
    levels = []
    with pytest.raises(DamagedVideoError, match=r"1 of 3 .*2\.png"):
        levels.extend(frame.image.max() for frame in Video(tmp_path))
    assert levels == [0, 2]


@pytest.mark.parametrize("name", ["clip [1]*.mp4", "rtsp:a@b.mp4", "0"])
def test_an_existing_file_is_a_file_whatever_its_name(tmp_path, monkeypatch, name):
    encode(tmp_path / "a.mp4", noise(2)).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    with Video(name) as video:
        assert (video.name, list(map(str, video.files)), len(list(video))) == (name, [name], 2)


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("rtsp://me:secret@cam:554/a", "rtsp://cam:554/***"),
        ("rtsp://me:se@cret@[::1]:554", "rtsp://[::1]:554"),
        ("rtsps://cam:7441/secret", "rtsps://cam:7441/***"),
        ("https://cam/live/key@secret/a.m3u8", "https://***"),
        ("rtsp://me:secret/a", "rtsp://***"),
        ("rtsp://me:s@e/c#ret@cam/a", "rtsp://***"),
        ("rtsp://cam/user=me&password=secret", "rtsp://cam/***"),
        ("http://cam/a?token=secret", "http://cam/***"),
        ("http://cam/a?pwd=very@secret", "http://***"),
        ("rtsp:/me:secret@cam/a", "***"),
        ("me:secret@cam/a", "cam/***"),
        ("cam:554/secret", "cam:554/***"),
        ("10.0.0.5/secret", "10.0.0.5/***"),
        ("rtsp//cam/secret", "rtsp/***"),
    ],
)
def test_a_printed_url_holds_no_secret(source, shown):
    assert printable(source) == shown


@pytest.mark.parametrize("start", ["ftp://", "rtsp:/", ""])
def test_a_wrong_url_is_refused_without_its_password(start):
    with pytest.raises(BadInputError, match="URL") as caught:
        kind_of(f"{start}admin:{PASSWORD}@127.0.0.1/a")
    assert PASSWORD not in printed(caught)


def test_a_stream_gives_its_frames_until_it_stalls():
    with Camera().start() as camera, Video(camera.url, timeout_s=1) as video:
        assert (video.live, video.frame_count, video.files) == (True, None, ())
        assert video.name == f"http://{camera.place}/***"
        assert [frame.image.shape for frame in islice(video, 3)] == [(120, 160, 3)] * 3
        camera.mood = "stalled"
        with pytest.raises(DamagedVideoError, match="no frame came for 1 s") as caught:
            list(video)
    assert PASSWORD not in printed(caught)


def test_a_stream_that_cannot_be_opened_says_why():
    def fails(url, cause, timeout_s=10):
        with pytest.raises(BadInputError, match=cause) as caught:
            Video(url, timeout_s=timeout_s)
        assert PASSWORD not in printed(caught)

    with Camera() as camera:
        fails(camera.url, "refused")
        camera.start()
        fails(camera.url.replace("admin", "guest"), "401")
        camera.mood = "stalled"
        fails(camera.url, "no answer in 0.3 s", 0.3)


def test_a_file_over_http_is_not_live(tmp_path):
    with Camera().start() as camera:
        camera.recording = encode(tmp_path / "a.mp4", noise(12)).read_bytes()
        with Video(camera.url) as video:
            assert (video.live, video.frame_count, len(list(video))) == (False, 12, 12)


def test_rtsp_is_live(tmp_path):
    recording = encode(tmp_path / "a.ts", noise(40)).read_bytes()
    with RtspCamera(recording).start() as camera, Video(camera.url) as video:
        assert video.live and len(list(islice(video, 5))) == 5


def test_raw_motion_jpeg_is_known_by_a_name_that_is_not_printed():
    with Camera().start() as camera:
        camera.recording = cv2.imencode(".jpg", camera.image)[1].tobytes() * 3
        assert len(read(f"{camera.root}/video.mjpg?a=b")) == 3


def playlist(folder, ended):
    """Three segments of six frames, at 10 a second."""
    options = {"hls_time": "0.6", "hls_flags": "" if ended else "omit_endlist"}
    path = folder / "live.m3u8"
    with av.open(str(path), "w", options={k: v for k, v in options.items() if v}) as container:
        stream = container.add_stream("libx264", 10, {"g": "6", "tune": "zerolatency"})
        stream.codec_context.width, stream.codec_context.height = 64, 48
        for image in noise(18):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode(None))
    return path


def test_live_hls_is_live_and_comes_at_its_own_speed_not_a_segment_at_once(tmp_path):
    with Camera().start() as camera:
        camera.folder = playlist(tmp_path, ended=False).parent
        with Video(f"{camera.root}/live.m3u8") as video:
            assert (video.live, video.frame_count) == (True, None)
            started_s = time.monotonic()
            times_s = [frame.time_s for frame in islice(video, 4)]
            assert time.monotonic() - started_s >= 0.29
    assert times_s == pytest.approx([0, 0.1, 0.2, 0.3])


def test_a_playlist_with_an_end_is_a_recording(tmp_path):
    with Camera().start() as camera:
        camera.folder = playlist(tmp_path, ended=True).parent
        with Video(f"{camera.root}/live.m3u8") as video:
            assert (video.live, len(list(video))) == (False, 18)


def test_a_playlist_on_disk_that_stops_growing_is_not_waited_on_for_ever(tmp_path):
    with pytest.raises(HandloopError, match=r"0\.5 s"):
        list(Video(playlist(tmp_path, ended=False), timeout_s=0.5))
