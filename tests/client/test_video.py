import wave
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from handloop_client import BadInputError, DamagedVideoError, Video

CODECS = {".mp4": "libx264", ".mkv": "libx264", ".avi": "mpeg4", ".webm": "libvpx"}


def encode(path, images, times_ms=None, rotation=0, flip=False, aspect=None, sound_s=0):
    options = {"movflags": "+faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(CODECS.get(path.suffix, "mpeg2video"), rate=10)
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        sound = container.add_stream("aac", rate=8000, layout="mono") if sound_s else None
        if times_ms:
            stream.codec_context.time_base = Fraction(1, 1000)
        if rotation or flip:
            stream.set_display_rotation(rotation, hflip=flip)
        if aspect:
            stream.codec_context.sample_aspect_ratio = aspect
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts = times_ms[index] if times_ms else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
        if sound:
            silence = np.zeros((1, 8000 * sound_s), np.float32)
            samples = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
            samples.sample_rate, samples.pts = 8000, 0
            container.mux(sound.encode(samples) + sound.encode(None))
    return path


def noise(count):
    return list(np.random.default_rng(0).integers(0, 256, (count, 48, 64, 3), np.uint8))


def read(path):
    with Video(path) as video:
        return list(video)


def test_frames_keep_their_own_times_counted_from_the_first(tmp_path):
    path = encode(tmp_path / "uneven.mkv", noise(4), times_ms=[500, 540, 700, 1900])
    assert [frame.time_s for frame in read(path)] == pytest.approx([0, 0.04, 0.2, 1.4])


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize("flip", [False, True])
def test_the_display_matrix_is_applied(tmp_path, degrees, flip):
    upright = np.zeros((48, 64, 3), np.uint8)
    upright[:16, :32] = (255, 0, 0)
    stored = np.ascontiguousarray(np.rot90(upright[:, ::-1] if flip else upright, -degrees // 90))
    [frame] = read(encode(tmp_path / "turned.mp4", [stored], rotation=degrees, flip=flip))
    assert np.abs(frame.image.astype(int) - upright).mean() < 4


def test_wide_pixels_become_square_before_the_turn(tmp_path):
    [frame] = read(encode(tmp_path / "wide.mp4", noise(1), rotation=90, aspect=Fraction(2)))
    assert frame.image.shape == (128, 48, 3)


@pytest.mark.parametrize("aspect", [Fraction(400), Fraction(1, 20)])
def test_an_absurd_pixel_aspect_is_refused_on_opening(tmp_path, aspect):
    with pytest.raises(BadInputError, match=f"aspect of {aspect.numerator}:{aspect.denominator};"):
        Video(encode(tmp_path / "thin.mp4", [np.zeros((480, 64, 3), np.uint8)], aspect=aspect))


def test_the_size_limit_counts_square_pixels_and_holds_on_opening(tmp_path, monkeypatch):
    monkeypatch.setattr("handloop_client.sources.pictures.MAX_PHOTO_PIXELS", 10_000)
    with pytest.raises(BadInputError, match="frames of 256x48; the limit is 10,000"):
        Video(encode(tmp_path / "wide.mp4", noise(1), aspect=Fraction(4)))


@pytest.mark.parametrize("suffix", CODECS)
@pytest.mark.parametrize("share", [0.5, 0.8])
def test_a_truncated_video_gives_its_good_frames_and_then_an_error(tmp_path, suffix, share):
    path = encode(tmp_path / f"cut{suffix}", noise(60))
    whole = read(path)
    assert len(whole) == 60
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    frames = []
    with Video(path) as video, pytest.raises(DamagedVideoError, match="truncated"):
        for frame in video:
            frames.append(frame)
    assert 5 < len(frames) < 60
    originals = {frame.time_s: frame.image for frame in whole}
    assert all(np.array_equal(frame.image, originals[frame.time_s]) for frame in frames)


def test_an_mp4_cut_between_two_frames_is_noticed(tmp_path):
    path = encode(tmp_path / "cut.mp4", noise(20))
    with av.open(str(path)) as container:
        last = container.streams.video[0].index_entries[-1].pos
    path.write_bytes(path.read_bytes()[:last])
    with pytest.raises(DamagedVideoError, match="19 frames"):
        read(path)


@pytest.mark.parametrize("broken", [0, 7])
def test_frames_lost_to_damage_are_counted_where_they_were(tmp_path, broken):
    path = tmp_path / "holed.mp4"
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 10, {"g": "5"}, width=64, height=48)
        for level in range(20):
            image = np.full((48, 64, 3), 10 * level, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode(None))
    with av.open(str(path)) as container, path.open("r+b") as file:
        file.seek(container.streams.video[0].index_entries[broken].pos)
        file.write(b"\xff" * 8)
    frames = []
    with Video(path) as video, pytest.raises(DamagedVideoError):
        for frame in video:
            frames.append(frame)
    numbers = np.cumsum([1 + frame.lost for frame in frames]) - 1
    assert len(frames) < 20 and numbers[-1] == round(frames[-1].image.mean() / 10) == 19


def test_a_frame_that_the_decoder_patches_is_kept_with_a_warning(tmp_path, caplog):
    path = encode(tmp_path / "ragged.m2v", noise(5))
    path.write_bytes(path.read_bytes()[:-200])
    assert len(read(path)) == 5
    assert "patched damage in 1 of 5 frames" in caplog.text


def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path):
    assert len(read(encode(tmp_path / "talk.mkv", noise(5), sound_s=3))) == 5


def test_a_name_may_hold_spaces_accents_and_colons(tmp_path, monkeypatch):
    encode(tmp_path / "a.mp4", noise(2)).rename(tmp_path / "día:1 100%d.MP4")
    monkeypatch.chdir(tmp_path)
    assert len(read("día:1 100%d.MP4")) == 2


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.mp4", "does not exist"),
        ("empty.mp4", "is empty"),
        ("folder", "is a folder"),
        ("words.mp4", "not a video"),
        ("notes.txt", "not a video"),
        ("sound.wav", "no moving picture"),
        ("photo.png", "still image"),
    ],
)
def test_what_is_not_a_video_is_refused_with_its_cause(tmp_path, name, cause):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "folder").mkdir()
    for text in ("words.mp4", "notes.txt"):
        (tmp_path / text).write_text("Some words.\n" * 500)
    cv2.imwrite(str(tmp_path / "photo.png"), noise(1)[0])
    with wave.open(str(tmp_path / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    with pytest.raises(BadInputError, match=f"{name} .*{cause}"):
        Video(tmp_path / name)


@pytest.mark.parametrize(
    ("prefix", "width", "height", "count"),
    [
        ("001", 320, 180, 72),
        ("002", 720, 1280, 14),
        ("003", 480, 640, 25),
        ("004", 501, 288, 36),
        ("005", 640, 480, 338),
        ("006", 640, 480, 185),
        ("007", 640, 480, 250),
        ("008", 640, 480, 240),
        ("009", 568, 320, 3),
        ("010", 568, 320, 3),
        ("011", 320, 568, 3),
        ("012", 320, 568, 3),
        ("013", 1080, 1920, 45),
        ("014", 1280, 360, 150),
        ("015", 1920, 1080, 300),
        ("latin", 288, 192, 43),
    ],
)
def test_ordinary_files_read_as_a_player_shows_them(data, prefix, width, height, count):
    [path] = (data / "formats").glob(f"{prefix}*")
    with Video(path) as video:
        assert [frame.image.shape for frame in video] == [(height, width, 3)] * count
