import ssl
import traceback
from itertools import islice
from types import SimpleNamespace

import cv2
import numpy as np
import PIL.Image
import pytest
import trustme
from streams import PASSWORD, Camera
from test_video import encode, noise, read

from handloop_client import BadInputError, DamagedVideoError, Video
from handloop_client.sources.live import webcam_input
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


def test_each_platform_has_its_own_way_to_a_webcam(monkeypatch):
    devices = [("mic", "audio"), ("front", "video"), ("back", "video")]
    found = [SimpleNamespace(name=name, media_types=[kind]) for name, kind in devices]
    monkeypatch.setattr("av.device.enumerate_input_devices", lambda _: found)
    assert kind_of("1") == kind_of("/dev/video1") == "webcam"
    assert webcam_input("1", "linux")[:2] == ("/dev/video1", "v4l2")
    assert webcam_input("1", "darwin")[:2] == ("1:none", "avfoundation")
    assert webcam_input("1", "win32")[:2] == ("video=back", "dshow")
    with pytest.raises(BadInputError, match="no webcam 2"):
        webcam_input("2", "win32")


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("rtsp://me:secret@cam:554/a", "rtsp://cam:554/a"),
        ("rtsp://me:s@e/c#ret@cam/a", "rtsp://cam/a"),
        ("rtsp://cam/user=me&password=secret", "rtsp://cam/user=***"),
        ("http://cam/a?token=secret", "http://cam/a?***"),
        ("http://cam/a?pwd=very@secret", "http://***"),
        ("rtsp:/me:secret@cam/a", "cam/a"),
        ("me:secret@cam/a", "cam/a"),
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
        assert video.name == f"http://{camera.place}?***"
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


def test_https_needs_a_trusted_certificate(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Camera(tls=tls).start() as camera:
        with pytest.raises(BadInputError, match="cannot be opened"):
            Video(camera.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        with Video(camera.url) as video:
            assert next(iter(video)).image.shape == (120, 160, 3)
