"""The page with a live kiosk process: cameras, the warp, calibration and restarts."""

import base64
import dataclasses
import logging
import re
import signal
import socket
import subprocess
import sys
import tomllib

import cv2
import numpy as np
import pytest
from browser import browser, page  # noqa: F401
from kiosks import MONITOR, free_port, kiosk, until
from tabs import MIDDLE, Tab
from tabs import tab as tab

from handloop.cli.demo_scene import film, visitor
from handloop_client import Client
from handloop_client.kiosk.content.phrases import Phrases

WARP = """async ([pixels, width, height]) => {
  const { Warp } = await import("/page/warp.js"), { Target } = await import("/page/gl.js");
  const gl = document.createElement("canvas").getContext("webgl2", { antialias: false });
  const warp = new Warp(gl), content = new Target(gl, width, height);
  const bytes = new Uint8Array(pixels.split(","));
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  await warp.load({});
  warp.draw(content.finish());
  return gl.canvas.toDataURL();
}"""


REFUSE = """navigator.mediaDevices.getUserMedia = async () => {
  throw new DOMException("The browser's own words", window.refusal ?? "NotAllowedError");
}"""


@pytest.fixture
def pictures(tmp_path):
    """The options for two exhibits that load quickly."""
    for name in ("b", "c"):
        cv2.imwrite(str(tmp_path / f"{name}.png"), np.full((9, 12, 3), 200, np.uint8))
    return "--show", tmp_path


def test_a_clip_goes_in_and_a_pinch_turns_the_model(tab, server, tmp_path):
    clip = film(dataclasses.replace(visitor(), duration_s=4.8), tmp_path / "pinch.mp4")
    with kiosk(server, tmp_path, clip, "--session=clip") as url:
        tab.open(url)
        # The visitor pulls to their left.
        stop_there = "kiosk.screens.gallery.pose.yaw < -0.8 && Boolean(kiosk.receive = () => {})"
        until(lambda: tab.ask(stop_there))
        assert tab.ask("[kiosk.name, kiosk.hands.canPinch]") == ["gallery", True]
        assert tab.ask("kiosk.venue.exhibits.length") == 4
        tab.ask("kiosk.advance(1), kiosk.advance(1), kiosk.draw()")
        assert tab.ask("kiosk.screen.exhibit.model.turntable.rotation.y") < -0.5


def test_the_shader_draws_what_the_service_renders(tab, server, tmp_path):
    with Client(str(server.address)) as client:
        profile = client.display_profiles()["tablet-cone"]
        profile = re.sub(r"(_px = )(\d+)", lambda m: f"{m[1]}{int(m[2]) // 4}", profile)
        rng = np.random.default_rng(0)
        blocks = cv2.resize(rng.integers(0, 200, (8, 8, 3), np.uint8), (256, 256))
        content = blocks + rng.integers(0, 56, blocks.shape, np.uint8)  # aliases unless filtered
        expected = client.renderer(profile).render(content)
    with kiosk(server, tmp_path, "--watch=nobody", profile=profile) as url:
        tab.page.goto(f"{url}/page/style.css")  # the page's origin, without its drawing
        rgba = ",".join(map(str, cv2.cvtColor(content, cv2.COLOR_BGR2RGBA).ravel()))
        png = base64.b64decode(tab.page.evaluate(WARP, [rgba, 256, 256]).split(",")[1])
    difference = cv2.absdiff(cv2.imdecode(np.frombuffer(png, np.uint8), 1), expected)
    lit = expected.any(axis=2)
    assert lit.mean() > 0.05 and difference[~lit].max() <= 1
    assert difference[lit].mean() < 1.5 and difference.max() <= 10


def test_the_webcam_reaches_the_debug_view_and_a_page_without_one_gets_advice(
    tab, server, tmp_path, pictures
):
    zone = ["--zone", 0.1, 0.3, 0.6, 0.8]
    with kiosk(server, tmp_path, "--session=webcam", *zone, *pictures) as url:
        second = Tab(tab.page.context.new_page())
        second.page.add_init_script(REFUSE)
        tab.open(url)
        second.open(url)
        tab.page.keyboard.press("d")
        frame = "kiosk.screen.draw(), kiosk.screen.view?.result.frame ?? 0"
        first = until(lambda: tab.ask(frame))
        until(lambda: tab.ask(frame) > first + 2)
        assert tab.ask("kiosk.screen.view.image.width") == 640
        assert tab.ask("kiosk.screen.view.zone") == pytest.approx([0.4, 0.3, 0.9, 0.8])
        assert "ZONE" in tab.words()

        tab.page.close()
        until(lambda: Phrases.webcam_refused in second.words())
        second.ask("window.refusal = 'NotFoundError'")
        until(lambda: Phrases.webcam_missing in second.words())
    until(lambda: second.words() == f"{Phrases.reconnecting} {Phrases.reconnecting_advice}")


def test_a_page_of_another_origin_gets_events_only_if_allowed(tab, server, tmp_path):
    connect = """(url) => new Promise((resolve) => Object.assign(new WebSocket(url),
        { onmessage: () => resolve(true), onerror: () => resolve(false) }))"""
    with kiosk(server, tmp_path, "--watch=nobody") as strict:
        foreign = strict.replace("127.0.0.1", "localhost")
        with kiosk(server, tmp_path, "--watch=nobody", "--allow-origin", foreign) as lenient:
            tab.page.goto(f"{foreign}/missing")  # an error page has no content security policy
            opened = [
                tab.page.evaluate(connect, url.replace("http", "ws") + path)
                for url in (strict, lenient)
                for path in ("/events", "/socket")
            ]
    assert opened == [False, False, True, False]


def test_calibration_is_saved_with_comments_kept_or_else_undone(
    tab, server, tmp_path, pictures, caplog
):
    def press(*keys):
        for key in keys:
            tab.page.keyboard.press(key)
        until(lambda: not tab.ask("kiosk.screens.calibration.loading"))

    caplog.set_level(logging.INFO, "handloop")
    path, dark = tmp_path / "display.toml", MONITOR + "[calibration]\nbrightness = 0\n"
    with kiosk(server, tmp_path, "--watch=nobody", *pictures, profile=dark) as url:
        tab.open(url)
        press("c")
        assert tab.picture()[30, 0, 1] > 50  # the frame, although the profile is black
        press("Shift+ArrowRight", "e", *["Shift+B"] * 6)
        assert tab.picture()[30, 0, 1] == 0
        press("Enter")
        until(lambda: str(path) in tab.words().replace(" ", ""))
        saved = {"offset_x_px": 10, "rotation_deg": 0.25, "brightness": 0.2}
        press("Shift+ArrowDown", "x", "Escape")
        assert tab.ask("kiosk.warp.calibration") == saved | {"offset_y_px": 0, "scale": 1}
    assert path.read_text().startswith(MONITOR) and f"--display {path}" in caplog.text
    assert tomllib.loads(path.read_text())["calibration"] == saved


def test_a_restart_keeps_full_screen_and_the_exhibit(tab, server, tmp_path, pictures):
    words = "--watch=nobody", f"--port={free_port()}", *pictures
    with kiosk(server, tmp_path, *words) as url:
        tab.open(url)
        tab.page.mouse.click(5, 5)
        until(lambda: tab.ask("Boolean(document.fullscreenElement)"))
        tab.hand(MIDDLE, 0.2, "swipe")
        until(lambda: Phrases.no_session in tab.words())
    until(lambda: Phrases.reconnecting in tab.words())
    cv2.imwrite(str(tmp_path / "a.png"), np.zeros((9, 12, 3), np.uint8))
    with kiosk(server, tmp_path, *words, "--title=Again"):
        until(lambda: tab.ask("kiosk.venue.title") == "Again")
        state = "[kiosk.screen.index, kiosk.screen.exhibit.caption, !!document.fullscreenElement]"
        assert tab.ask(state) == [2, "c", True]


def test_a_kiosk_that_hangs_does_not_look_live(tab, server, tmp_path, pictures):
    (profile := tmp_path / "display.toml").write_text(MONITOR)
    words = ["kiosk", "--watch=nobody", f"--server={server.address}", "--port=0", *pictures]
    command = [sys.executable, "-m", "handloop_client", *words, "--display", profile]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            urls = (re.search(r"http://[0-9.:]+[0-9]", line) for line in process.stderr)
            tab.open(next(filter(None, urls))[0])
            for sent, state in [(signal.SIGCONT, "no_session"), (signal.SIGSTOP, "reconnecting")]:
                process.send_signal(sent)
                until(lambda state=state: tab.ask("kiosk.hands.state") == state)
        finally:
            process.kill()


def test_a_page_that_opens_before_its_server_shows_no_error(tab, server, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "handloop_client.kiosk.command.connect",
        lambda args: Client(args.server, connect_timeout_s=0.2),
    )
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        words = "--watch=nobody", f"--server=127.0.0.1:{dead.getsockname()[1]}"
        with kiosk(server, tmp_path, *words) as url:
            tab.page.goto(url)
            assert until(lambda: tab.page.inner_text("body").strip()) == Phrases.reconnecting
