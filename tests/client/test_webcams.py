"""No test machine has a camera, so FFmpeg's devices are stood in for by a file."""

import errno
from types import SimpleNamespace

import av
import pytest
from test_video import encode, noise, read

from handloop_client import BadInputError, DamagedVideoError, Video
from handloop_client.sources import webcams
from handloop_client.sources.names import Webcam, kind_of, printable, webcam_of

USUAL = {"video_size": "640x480", "framerate": "30"}


class Device:
    """Like AVFoundation, it has nothing ready at every other call."""

    def __init__(self, container, hung):
        self._container, self._hung = container, hung

    def __getattr__(self, name):
        return getattr(self._container, name)

    def demux(self):
        if not self._hung:
            if not (packet := next(self._container.demux())).size:
                return
            yield packet
        raise av.error.BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")


@pytest.fixture
def machine(monkeypatch, tmp_path):
    clip = encode(tmp_path / "a.mp4", noise(12))
    machine = SimpleNamespace(devices=[], refuses=(), opened=None, hung=False)

    def open_device(device, _, options, driver):
        if set(machine.refuses) & set(options.values()):
            raise av.error.OSError(errno.EIO, "Input/output error")
        machine.opened = device, driver, options
        return Device(av.open(str(clip)), machine.hung)

    def become(platform, *devices):
        found = [SimpleNamespace(name=n, description=n, media_types=[kind]) for n, kind in devices]
        monkeypatch.setattr(webcams, "sys", SimpleNamespace(platform=platform))
        monkeypatch.setattr("av.device.enumerate_input_devices", lambda _: found)

    monkeypatch.setattr(webcams, "open_container", open_device)
    monkeypatch.setattr(webcams, "os", SimpleNamespace(path=SimpleNamespace(exists=bool)))
    machine.become = become
    become("linux")
    return machine


def test_a_frame_that_is_not_ready_yet_is_waited_for_but_not_for_ever(machine):
    machine.become("darwin", ("FaceTime HD Camera", "video"))
    assert len(read(0)) == 12
    machine.hung = True
    with pytest.raises(DamagedVideoError, match=r"webcam 0 .* no frame came for 0\.1 s"):
        list(Video(0, timeout_s=0.1))


@pytest.mark.parametrize("cameras", [0, 1])
def test_a_screen_is_never_a_webcam(machine, cameras):
    machine.become("darwin", *[("Camera", "video")] * cameras, ("Capture screen 0", "video"))
    with pytest.raises(BadInputError, match=f"no webcam {cameras}: {cameras} were found"):
        Video(cameras)
    assert machine.opened is None


@pytest.mark.parametrize(
    ("platform", "opened"),
    [
        ("linux", ("/dev/video1", "v4l2", USUAL | {"input_format": "mjpeg"})),
        ("darwin", ("1:none", "avfoundation", USUAL)),
        ("win32", ("video=back", "dshow", USUAL)),
    ],
)
def test_each_platform_is_asked_for_vga_at_30_frames_a_second(machine, platform, opened):
    machine.become(platform, ("front", "video"), ("mic", "audio"), ("back", "video"))
    Video(1).close()
    assert machine.opened == opened


@pytest.mark.parametrize(
    ("source", "refuses", "options"),
    [
        ("0", ["mjpeg"], USUAL),
        ("0", ["mjpeg", "640x480"], {"framerate": "30"}),
        ("0", ["mjpeg", "30"], {"video_size": "640x480"}),
        ("0:1280x720@60", ["mjpeg"], {"video_size": "1280x720", "framerate": "60"}),
        ("0:yuyv422", [], USUAL | {"input_format": "yuyv422"}),
    ],
)
def test_only_what_the_user_did_not_choose_is_given_up(machine, source, refuses, options):
    machine.refuses = refuses
    Video(source).close()
    assert machine.opened[2] == options


def test_a_chosen_mode_is_not_replaced_in_silence(machine, caplog):
    Video("0:1280x720").close()
    assert "webcam 0 gives 64x48 at 10 frames a second" in caplog.text
    machine.refuses = ["1280x720"]
    with pytest.raises(BadInputError, match=r"webcam 0 cannot be opened: .* mode with 1280x720"):
        Video("0:1280x720")


def test_a_source_may_name_a_device_and_a_mode():
    by_path = "/dev/v4l/by-path/pci-0000:00:14.0-usb-0:1:1.0-video-index0"
    for source, webcam in {
        "1": Webcam("1"),
        "/dev/video2@7.5": Webcam("/dev/video2", rate="7.5"),
        "0:1280x720@60:nv12": Webcam("0", "1280x720", "60", "nv12"),
        f"{by_path}:320x240": Webcam(by_path, "320x240"),
    }.items():
        assert (kind_of(source), webcam_of(source), printable(source)) == ("webcam", webcam, source)
    with pytest.raises(BadInputError, match="mode as in"):
        kind_of("0:720p")
