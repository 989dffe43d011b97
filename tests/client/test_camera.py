import os
import re
import signal
import subprocess
import sys
import threading
import tomllib
import urllib.request
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from types import SimpleNamespace

import numpy as np
import PIL.Image
import psutil
import pytest
from processes import eventually, free_port
from streams import PASSWORD, Camera
from test_video import encode, noise

import handloop_client
from handloop import Detector
from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings
from handloop_client import Client
from handloop_client.__main__ import main
from handloop_client.camera.agent import running_agent
from handloop_client.camera.feed import Feed
from handloop_client.camera.pacing import Pacer
from handloop_client.camera.settings import AgentSettings, CameraSettings

ROOT = Path(__file__).parents[2]
ONE_CAMERA = '[[camera]]\nname = "a"\nsource = 0\n'


def grows(link, count="frames", by=3):
    before = getattr(link, count)
    eventually(lambda: getattr(link, count) >= before + by)


def test_a_camera_that_refuses_stalls_and_dies_comes_back_and_stalls_no_other(server, caplog):
    with Camera() as bad, Camera().start() as good:
        cameras = [CameraSettings("bad", bad.url, idle_fps=30, timeout_s=1)]
        cameras += [CameraSettings("good", good.url, idle_fps=30)]
        with running_agent(AgentSettings(tuple(cameras), str(server.address))) as (flaky, steady):
            eventually(lambda: flaky.source.failures)
            bad.start()
            for mood in ("stalled", "dying"):
                grows(flaky.server)
                bad.mood = mood
                eventually(lambda: not flaky.source.up)
                grows(steady.server)
                bad.mood = "well"
                eventually(lambda: flaky.source.up)
            grows(flaky.server)
    assert steady.source.failures == steady.server.failures == 0
    assert "refused" in caplog.text and "no frame came" in caplog.text
    assert PASSWORD not in caplog.text


def test_it_outlasts_a_server_that_is_late_and_then_restarts(server, monkeypatch):
    address = f"127.0.0.1:{free_port()}"
    impatient = Client(address, connect_timeout_s=0.3)
    monkeypatch.setattr("handloop_client.camera.agent.connect", lambda _: impatient)
    with Camera().start() as camera:
        settings = AgentSettings((CameraSettings("a", camera.url, idle_fps=30),))
        with running_agent(settings) as [status]:
            for _ in range(2):
                grows(status.server, "failures", 1)
                with Server(ServerSettings(listen=address)) as running:
                    running.warm_up()
                    grows(status.server)
    assert status.source.failures == 0


def test_the_camera_that_loses_its_name_stops_and_says_why_and_the_others_go_on(server, caplog):
    with Camera().start() as camera:
        twin, other = (CameraSettings(name, camera.url, idle_fps=30) for name in ("twin", "other"))
        with running_agent(AgentSettings((twin, other), str(server.address))) as (loser, bystander):
            grows(loser.server)
            with running_agent(AgentSettings((twin,), str(server.address))) as [winner]:
                eventually(lambda: loser.taken_over)
                grows(winner.server, by=20)
                grows(bystander.server)
    assert winner.server.failures == bystander.server.failures == 0
    assert [loser.values()[key] for key in ("taken_over", "source_up", "server_up")] == [1, 0, 0]
    assert caplog.text.count("twin: another stream has taken the session") == 1


def test_the_session_is_closed_while_its_camera_is_dead(server, monkeypatch):
    opened, open_session = [], Client.session

    @contextmanager
    def counted(*arguments, **options):
        with open_session(*arguments, **options) as session:
            opened.append(session)
            yield session
        opened.remove(session)

    monkeypatch.setattr(Client, "session", counted)
    with Camera().start() as camera:
        settings = AgentSettings((CameraSettings("dead", camera.url),), str(server.address))
        with running_agent(settings) as [status]:
            grows(status.server)
            camera.mood = "dying"
            eventually(lambda: not opened)
            camera.mood = "well"
            grows(status.server)
    assert status.server.failures == 0


def test_a_deleted_session_is_opened_again(server):
    with Camera().start() as camera, Client(str(server.address)) as client:
        settings = AgentSettings((CameraSettings("gone", camera.url),), str(server.address))
        with running_agent(settings) as [status]:
            grows(status.server)
            client.delete_session("gone")
            eventually(lambda: status.server.failures)
            grows(status.server)
    assert not status.taken_over


@pytest.mark.parametrize("command", ["camera", "kiosk"])
def test_a_command_that_loses_its_session_ends_and_systemd_leaves_it(server, tmp_path, command):
    name, address, held = f"lost-{command}", str(server.address), []
    before = signal.getsignal(signal.SIGTERM)

    def take_over():
        eventually(lambda: name in client.list_sessions())
        held.append(client.session(name))

    with Camera().start() as camera, Client(address) as client:
        (config := tmp_path / "a.toml").write_text(
            f'server = "{address}"\n[[camera]]\nname = "{name}"\nsource = "{camera.url}"\n'
        )
        words = [camera.url, f"--server={address}", f"--session={name}", "--port=0"]
        (rival := threading.Thread(target=take_over, daemon=True)).start()
        status = main([command, *([str(config)] if command == "camera" else words)])
        signal.signal(signal.SIGTERM, before)
        rival.join()
    unit = (ROOT / "deploy/systemd/handloop-camera.service").read_text()
    assert status == 3 and f"RestartPreventExitStatus={status}\n" in unit


def test_a_slow_link_gets_one_frame_at_a_time_and_then_the_newest():
    sent, stop = SimpleQueue(), threading.Event()

    def submit(image, _):
        sent.put((image, answer := Future()))
        return answer

    session = SimpleNamespace(submit=submit, give_up=RuntimeError)
    client = SimpleNamespace(session=lambda *_, **__: nullcontext(session), timeout_s=60)
    with Camera().start() as camera:
        feed = Feed(CameraSettings("a", camera.url), client, stop)
        for thread in feed.threads:
            thread.start()
        try:
            _, answer = sent.get(timeout=20)
            grows(feed.status.source)
            camera.image = np.full_like(camera.image, 200)
            grows(feed.status.source, by=40)
            assert sent.empty()
            answer.set_result(SimpleNamespace(hands=()))
            assert sent.get(timeout=20)[0].mean() == pytest.approx(200, abs=3)
        finally:
            stop.set()
            for thread in feed.threads:
                thread.join()


def test_a_file_plays_again_and_again_and_a_still_one_idles(server, tmp_path):
    clip = encode(tmp_path / "still.mp4", [np.zeros_like(noise(1)[0])] * 2)
    settings = AgentSettings(
        (CameraSettings("f", str(clip), idle_after_s=0.1),), str(server.address)
    )
    with running_agent(settings) as [status]:
        eventually(lambda: status.idle and status.source.frames > status.server.frames + 2)
    assert status.source.failures == 0


def test_a_cameras_boxes_are_in_its_own_pixels_whatever_their_number(server, wave_shots):
    image = wave_shots[20].image
    left, right = sorted(hand.box for hand in Detector().detect(image))
    wider = np.pad(image, [(0, 0), (0, 160), (0, 0)], "edge")
    with Camera() as camera, Client(str(server.address)) as client:
        camera.image = image
        picky = CameraSettings("picky", camera.start().url, max_side=400, ignore=(right,))
        with running_agent(AgentSettings((picky,), str(server.address))):
            for camera.image in image, wider:
                scale = 400 / camera.image.shape[1]
                with client.watch("picky") as watch:
                    seen = (r for r in watch if r.hands and r.height == round(scale * len(image)))
                    [hand] = next(islice(seen, 10, None)).hands
                assert np.divide(hand.box, scale) == pytest.approx(left, abs=25)


@pytest.mark.parametrize(("hands", "step", "passed"), [(0, 0, 4), (1, 0, 64), (0, 4, 64)])
def test_the_rate_falls_only_in_a_still_scene_with_no_hand(hands, step, passed):
    pacer, random, verdicts = Pacer(idle_fps=2, idle_after_s=1), np.random.default_rng(0), []
    for index in range(128):
        image = random.integers(80, 110, (240, 640, 3), np.uint8)
        image[100:140, step * index : step * index + 40] = 220
        verdicts.append(pacer.admit(image, index / 32, hands))
    assert sum(verdicts[64:]) == passed
    assert pacer.admit(255 - image, 4, 0)


def test_a_still_scene_stays_awake_for_as_long_after_its_last_hand():
    pacer, image = Pacer(idle_fps=0.1, idle_after_s=1), np.full((1080, 1920, 3), 90, np.uint8)
    passed = [pacer.admit(image, index / 4, hands=int(index < 8)) for index in range(20)]
    assert passed == [True] * 13 + [False] * 7
    image[500:590, 900:990] = 200
    assert pacer.admit(image, 5, 0) and not pacer.idle


def test_a_1080p_camera_keeps_its_pixels_unless_told_otherwise(server, tmp_path):
    path = tmp_path / "hall.png"
    PIL.Image.new("RGB", (1920, 1080)).save(path)
    settings = AgentSettings((CameraSettings("hall", str(tmp_path)),), str(server.address))
    with Client(str(server.address)) as client, running_agent(settings):
        result = next(iter(client.watch("hall")))
    assert (result.width, result.height) == (1920, 1080)


def test_the_command_sends_scaled_frames_serves_metrics_and_stops_cleanly(server, tmp_path):
    with Camera().start() as camera, Client(str(server.address)) as client:
        (config := tmp_path / "cameras.toml").write_text(
            f'server = "{server.address}"\nmetrics = 0\n'
            f'[[camera]]\nname = "door"\nsource = "{camera.url}"\nmax_side = 80\n'
        )
        argv = [sys.executable, "-m", "handloop_client", "camera", config]
        with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as agent:
            try:
                url = re.search(r"http://127\.0\.0\.1:\S+", agent.stderr.readline())[0]
                result = next(iter(client.watch("door")))
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                page = direct.open(url).read().decode()
                # The system may hand a signal to any thread. Linux prefers the one that is named.
                threads = [thread.id for thread in psutil.Process(agent.pid).threads()]
                os.kill(threads[1] if sys.platform == "linux" else agent.pid, signal.SIGTERM)
                log = agent.communicate(timeout=60)[1]
            finally:
                agent.kill()
    assert (agent.returncode, result.width, result.height) == (0, 80, 60)
    assert 'handloop_camera_source_up{camera="door"} 1' in page
    assert 'handloop_camera_last_frame_age_seconds{camera="door"}' in page
    assert PASSWORD not in page + log and "Traceback" not in log


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (f'server = "rtsp://cam/{PASSWORD}"\n' + ONE_CAMERA, "a URL goes in a camera's"),
        (ONE_CAMERA * 2, "two cameras are named a"),
        ('metrics = "0.0.0.0:9101"\n' + ONE_CAMERA, "public_metrics = true"),
        (ONE_CAMERA + "fps = nan", "camera[0].fps"),
        (ONE_CAMERA + "max_hands = 0", "max_hands must be"),
        (ONE_CAMERA + "region = [0.1, 0.1, 0.9, 0.9]", "seems to be in fractions"),
        (ONE_CAMERA + "ignore = [0, 0, 50, 50]", "camera[0].ignore[0]"),
        (ONE_CAMERA + "fov_deg = 0", "fov_deg must be"),
        (ONE_CAMERA + "miror = true", "did you mean `mirror`"),
        (ONE_CAMERA.replace('"a"', f'"rtsp://a:{PASSWORD}@b"'), "a URL goes in `source`"),
        ('server = "nowhere"\n' + ONE_CAMERA, "HOST:PORT"),
        ("camera = []", "length >= 1"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, capsys, text, fault):
    (tmp_path / "a.toml").write_text(text)
    assert main(["camera", str(tmp_path / "a.toml"), "--check"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("handloop-client: error: ") and fault in line and PASSWORD not in line


def test_a_url_in_the_wrong_place_is_not_repeated(capsys):
    with pytest.raises(SystemExit):
        main(["camera", "a.toml", f"rtsp://cam/{PASSWORD}"])
    assert "unrecognized arguments: rtsp://cam/*** " in capsys.readouterr().err


def test_check_names_every_source_that_is_missing_or_no_video(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "good.mp4", noise(2))
    Path("words.mp4").write_text("Some words.")
    sources = {
        "good": "'good.mp4'",
        "file": "'gone.mp4'",
        "text": "'words.mp4'",
        "glob": "'*.png'",
        "webcam": 987,
        "trust": "'https://127.0.0.1/a'\nca_file = 'gone.pem'",
    }
    tables = [f"[[camera]]\nname = '{name}'\nsource = {text}\n" for name, text in sources.items()]
    Path("a.toml").write_text("".join(tables))
    assert main(["camera", "a.toml", "--check"]) == 1
    out, errors = capsys.readouterr()
    assert out == "good: good.mp4 -> localhost:50051\n"
    assert [line.partition(": error: ")[0] for line in errors.splitlines()] == list(sources)[1:]


def test_the_example_file_is_valid(capsys, monkeypatch):
    monkeypatch.setattr("handloop_client.camera.command.find_webcam", lambda _: None)
    assert main(["camera", str(ROOT / "deploy/systemd/camera.toml"), "--check"]) == 0
    assert "lobby: rtsp://camera.example/*** (not contacted)" in capsys.readouterr().out


def test_the_client_package_agrees_with_the_whole_and_has_every_name():
    whole, client = (
        tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
        for folder in (".", "clients")
    )
    assert client["version"] == whole["version"]
    assert f"{client['name']} @ {{root:uri}}/clients" in whole["dependencies"]
    assert not any("opencv" in requirement for requirement in client["dependencies"])
    assert all(getattr(handloop_client, name) for name in handloop_client.__all__)
