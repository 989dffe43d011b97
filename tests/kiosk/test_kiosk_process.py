import asyncio
import json
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import aiohttp
import numpy as np
import PIL.Image
import pytest
import trimesh
from kiosks import MONITOR, kiosk, until
from pythonosc.osc_bundle import OscBundle

import handloop
from handloop.cli import demo, demo_scene
from handloop.cli.main import main
from handloop.evaluation.scenes import Scene
from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings
from handloop_client import Client
from handloop_client.address import Address
from handloop_client.kiosk import command
from handloop_client.kiosk.audience import BACKLOG, Audience
from handloop_client.kiosk.display import Display
from handloop_client.kiosk.exhibits import load_exhibits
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
    with kiosk(server, tmp_path, "--watch=nobody", "--allow-origin", app) as url:
        for path in ("/camera", "/calibration", "/warp", "/setup", "/exhibits/0"):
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


@pytest.mark.parametrize("suffix", ["glb", "obj", "stl"])
def test_a_model_is_centred_and_keeps_its_edges_and_colour(tmp_path, suffix):
    box = trimesh.creation.box((2, 4, 4), vertex_colors=[255, 0, 0]).apply_translation((50, 0, 0))
    box.export(path := tmp_path / f"box.{suffix}")
    (exhibit,) = load_exhibits([path])
    points, normals, colours = np.frombuffer(exhibit.data, "<f4").reshape(36, 3, 3).swapaxes(0, 1)
    np.testing.assert_allclose(abs(points), np.tile([1 / 3, 2 / 3, 2 / 3], (36, 1)), atol=1e-5)
    np.testing.assert_allclose(abs(normals).max(axis=1), 1, atol=1e-5)
    assert suffix == "stl" or (colours == [1, 0, 0]).all()


def test_a_textured_model_takes_its_colours_from_the_texture(tmp_path):
    box = trimesh.creation.box()
    texture = PIL.Image.new("RGB", (4, 4), (0, 255, 0))
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=texture)
    box.visual = trimesh.visual.TextureVisuals(np.full((8, 2), 0.5), material)
    box.export(tmp_path / "box.glb")
    (exhibit,) = load_exhibits([tmp_path])
    assert (np.frombuffer(exhibit.data, "<f4").reshape(-1, 9)[:, 6:] == [0, 1, 0]).all()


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
        ("--watch lobby --dwell-s 2", "--watch takes no"),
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
