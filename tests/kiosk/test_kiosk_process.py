import asyncio
import json
import re
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import aiohttp
import numpy as np
import PIL.Image
import pytest
from kiosks import MONITOR, kiosk, until
from pythonosc.osc_bundle import OscBundle

import handloop
from handloop.cli import demo, demo_scene
from handloop.cli.main import main
from handloop.evaluation.synthetic import Scene
from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings
from handloop_client import Client
from handloop_client.address import Address
from handloop_client.kiosk import command
from handloop_client.kiosk.audience import BACKLOG, Audience
from handloop_client.kiosk.display import Display
from handloop_client.kiosk.feeds import WatchFeed
from handloop_client.kiosk.tuio import Tuio
from handloop_types import BadInputError, Cursor, FrameResult, Gestures


def status_of(method, url, **headers):
    async def request():
        async with aiohttp.request(method, url, headers=headers, data="{}") as response:
            return response.status

    return asyncio.run(request())


def first_frame(url, meanwhile=lambda: None):
    async def listen():
        async with aiohttp.ClientSession() as http, http.ws_connect(f"{url}/events") as events:
            while (message := await events.receive_json())["type"] != "frame":
                meanwhile()
            return message

    return asyncio.run(asyncio.wait_for(listen(), 60))


def test_only_the_kiosks_own_page_reaches_the_camera_and_the_profile(server, tmp_path):
    app = "http://localhost:3000"
    PIL.Image.new("RGB", (4, 4)).save(picture := tmp_path / "a.png")
    with kiosk(server, tmp_path, "--watch=x", "--allow-origin", app, "--show", picture) as url:
        for path in ("/camera", "/calibration", "/warp", "/setup", "/saved", "/exhibits/0/0"):
            assert status_of("POST", url + path, Origin=url) == 200
            assert status_of("POST", url + path, Origin=app) == 403
            assert status_of("POST", url + path) == 403
            rebound = {"Host": "kiosk.example", "Origin": "http://kiosk.example"}
            assert status_of("POST", url + path, **rebound) == 403


def test_an_app_gets_the_gestures_of_a_watched_session_and_no_more(server, tmp_path):
    frame = np.zeros((48, 64, 3), np.uint8)
    with (
        kiosk(server, tmp_path, "--watch=watched") as url,
        Client(str(server.address)) as client,
        client.session("watched") as session,
    ):
        message = first_frame(url, lambda: session.update(frame, 7.0))
    assert set(message) == {"type", "time_s", "events", "gestures"}


def test_a_watched_kiosk_tells_a_lost_camera_from_a_lost_server():
    with Server(ServerSettings(listen="127.0.0.1:0")) as own, Client(str(own.address)) as client:
        own.warm_up()
        feed, results = WatchFeed("lobby", client), []
        feed.start(lambda result: results.append((result.degraded, feed.state)))
        until(lambda: feed.state == "no_camera")
        client.session("lobby").update(np.zeros((48, 64, 3), np.uint8), 0)
        until(lambda: len(results) == 2)
        assert results == [((), "live"), (("camera",), "no_camera")]
        own.stop()
        until(lambda: feed.state == "reconnecting")
        feed.stop()


def test_a_stuck_listener_loses_old_messages_and_holds_up_nobody():
    class Listener(list):
        __hash__, __eq__ = object.__hash__, object.__eq__

        async def send_str(self, text):
            await self.reading.wait()
            self.append(json.loads(text)["n"])

    async def run():
        audience, stuck, quick = Audience(), Listener(), Listener()
        stuck.reading, quick.reading = asyncio.Event(), asyncio.Event()
        quick.reading.set()
        with audience.joined(stuck), audience.joined(quick):
            for n in range(200):
                audience.tell({"n": n})
                await asyncio.sleep(0)
            assert list(quick) == list(range(200))
            stuck.reading.set()
            await asyncio.sleep(0)
            assert list(stuck) == [0, *range(200 - BACKLOG, 200)]

    asyncio.run(run())


def test_tuio_has_a_touch_for_each_pinch():
    def received():
        messages = list(OscBundle(udp.recv(4096)))
        assert {message.address for message in messages} == {"/tuio/2Dcur"}
        return [message.params for message in messages]

    def send(time_s, x, pinching):
        cursors = (Cursor(9, (x, 0.5), pinching),)
        tuio.send(FrameResult(0, time_s, 640, 480, gestures=Gestures(cursors)))
        return received()

    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.settimeout(10)
        with closing(Tuio(Address(*udp.getsockname()))) as tuio:
            assert send(0, 0.25, False) == [["source", "handloop"], ["alive"], ["fseq", 1]]
            send(1, 0.25, True)
            assert send(1.5, 0.5, True)[1:3] == [["alive", 1], ["set", 1, 0.5, 0.5, 0.5, 0, 1]]
            send(2, 0.5, False)
            assert send(3, 0.5, True)[1] == ["alive", 2]
        assert received()[1] == ["alive"]


def test_a_shipped_profile_is_saved_as_a_new_file_and_a_bad_value_not_at_all(
    server, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (older := tmp_path / "monitor-calibrated-1.toml").write_text(MONITOR)
    with Client(str(server.address)) as client:
        display = Display(client, "monitor")
        saved = display.save({"scale": 0.9})
        with pytest.raises(BadInputError, match="scale"):
            display.save({"scale": -1})
        assert Display(client, str(saved)).calibration()["scale"] == 0.9
    assert older.read_text() == MONITOR and sorted(tmp_path.iterdir()) == [older, saved]


def test_a_brightness_that_hides_the_calibration_screen_is_not_saved(server, tmp_path):
    (path := tmp_path / "display.toml").write_text(MONITOR)
    with Client(str(server.address)) as client, pytest.raises(BadInputError, match="at least"):
        Display(client, str(path)).save({"brightness": 0})
    assert path.read_text() == MONITOR


@pytest.mark.parametrize(
    ("more", "size"), [("", (90, 160)), ("[picture]\naspect = 1\n", (160, 90))]
)
def test_a_monitor_takes_the_windows_shape_unless_told_otherwise(server, tmp_path, more, size):
    (path := tmp_path / "display.toml").write_text(MONITOR + more)
    with Client(str(server.address)) as client:
        table = Display(client, str(path)).table({}, 9 / 16)
    assert tuple(np.frombuffer(table, "<f4", 2)) == size


def test_a_mistyped_session_is_not_blamed_on_the_camera(server, caplog):
    with Client(str(server.address)) as client, client.session("foyer"), ExitStack() as stack:
        typo, quiet = WatchFeed("foyr", client), WatchFeed("foyer", client)
        for feed in (quiet, typo):
            feed.start(print)
            stack.callback(feed.stop)
        until(lambda: typo.session_missing and quiet.state == "no_camera")
        assert not quiet.session_missing
    assert re.search("there is no session 'foyr' yet; the server has .*foyer", caplog.text)


def test_the_units_command_is_one_that_the_kiosk_takes():
    unit = (Path(__file__).parents[2] / "deploy/systemd/handloop-kiosk.service").read_text()
    options = command.parse(re.search(r"ExecStart=\S+ kiosk (.*)", unit)[1].split())
    assert options.port == 8765 and f"RestartPreventExitStatus={command.TAKEN_OVER}\n" in unit


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--show bad.glb", "not a usable model"),
        ("--show bad.obj", "triangles"),
        ("--show missing.stl", "does not exist"),
        ("missing.mp4", "does not exist"),
        ("--display nonesuch", "tablet-cone"),
        ("--display bad.toml", "not valid TOML"),
        ("--allow-origin null", "an origin must look like"),
        ("--tuio 3333", "HOST:PORT"),
        ("--zone 0 0 2 1", "zone must be"),
        ("--watch lobby --mirror", "--watch takes no"),
        ("--watch lobby --dwell-s 0.1", "dwell_s must be"),
        ("--show bad.toml", "not valid TOML"),
        ("--port {taken}", "choose another --port"),
    ],
)
def test_bad_input_is_one_line(server, tmp_path, monkeypatch, capfd, words, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    for name in ("bad.glb", "bad.obj", "bad.toml"):
        (tmp_path / name).write_text("not what it seems")
    words = words.format(taken=server.address.port).split()
    assert main(["kiosk", f"--server={server.address}", *words]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert cause in line


def test_the_demos_visitor_really_makes_the_gestures():
    tracker = handloop.Tracker()
    shots = demo_scene.visitor().shots(fps=15)
    kinds = [
        event.kind for shot in shots for event in tracker.update(shot.image, shot.time_s).events
    ]
    assert {"pinch_down", "pinch_up", "zoom_start", "zoom_end", "swipe"} <= set(kinds)


def test_with_a_screen_the_demo_serves_a_page_and_opens_it(tmp_path, monkeypatch):
    def browse(url):
        seen.append(pool.submit(first_frame, url))
        opened.set()

    def wait_then_interrupt(*_, **__):
        assert opened.wait(60) and seen[0].result()["gestures"]["cursors"] == []
        raise KeyboardInterrupt

    seen, opened = [], threading.Event()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(demo, "has_screen", lambda: True)
    monkeypatch.setattr(demo, "_CAMERA", "no-such-camera")
    monkeypatch.setattr(demo_scene, "visitor", lambda: Scene(duration_s=0.2))
    monkeypatch.setattr(command.webbrowser, "open", browse)
    monkeypatch.setattr(command.StopSignals, "wait", wait_then_interrupt)
    with ThreadPoolExecutor(1) as pool:
        assert main(["demo"]) == 0
    assert seen and not list(tmp_path.iterdir())
