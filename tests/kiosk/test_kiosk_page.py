import base64
import dataclasses
import re
import tomllib

import cv2
import numpy as np
import pytest
from browser import browser, page  # noqa: F401
from kiosks import MONITOR, kiosk, until

from handloop.cli.demo_scene import film, visitor
from handloop_client import Client
from handloop_client.records import frame_record
from handloop_types import Cursor, Event, FrameResult, Gestures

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


@pytest.fixture
def tab(page):  # noqa: F811
    """Fails the test if the page throws."""
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.set_viewport_size({"width": 160, "height": 90})
    # Software WebGL at the full rate would take the cores from the tracker.
    page.add_init_script(
        "requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 300)"
    )
    yield page
    assert not errors


def ask(tab, expression, argument=None):
    load = 'const { kiosk } = await import("/page/main.js")'
    return tab.evaluate(f"async (argument) => {{ {load}; return {expression} }}", argument)


def play(tab, *steps):
    """Each step is a position, whether the hand pinches, the latest event's number, and events."""
    messages = []
    for position, pinching, number, *kinds in steps:
        events = tuple(Event(number, kind, 1, position, "left") for kind in kinds)
        gestures = Gestures((Cursor(1, position, pinching),), last_event=number)
        messages.append(frame_record(FrameResult(0, 0, 640, 480, (), events, gestures)))
    ask(tab, "argument.forEach((message) => kiosk.receive(message))", messages)


def test_a_clip_goes_in_and_a_pinch_turns_the_model(tab, server, tmp_path):
    clip = film(dataclasses.replace(visitor(), duration_s=4.8), tmp_path / "pinch.mp4")
    with kiosk(server, tmp_path, clip, "--session=clip") as url:
        tab.goto(url)
        # The visitor pulls to their left.
        until(lambda: ask(tab, "kiosk.screens.gallery.shown.yaw") < -0.8)
        assert ask(tab, "[kiosk.name, kiosk.hands.canPinch]") == ["gallery", True]
        drawn = ask(tab, "kiosk.stage.pen.models.at(-1).angles[0]")
        assert drawn < -0.5


def test_the_shader_draws_what_the_service_renders(tab, server, tmp_path):
    with Client(str(server.address)) as client:
        profile = client.display_profiles()["tablet-cone"]
        profile = re.sub(r"(_px = )(\d+)", lambda m: f"{m[1]}{int(m[2]) // 4}", profile)
        rng = np.random.default_rng(0)
        blocks = cv2.resize(rng.integers(0, 200, (8, 8, 3), np.uint8), (256, 256))
        content = blocks + rng.integers(0, 56, blocks.shape, np.uint8)  # aliases unless filtered
        expected = client.renderer(profile).render(content)
    with kiosk(server, tmp_path, "--watch=nobody", profile=profile) as url:
        tab.goto(f"{url}/page/style.css")  # the page's origin, without its drawing
        rgba = ",".join(map(str, cv2.cvtColor(content, cv2.COLOR_BGR2RGBA).ravel()))
        png = base64.b64decode(tab.evaluate(WARP, [rgba, 256, 256]).split(",")[1])
    difference = cv2.absdiff(cv2.imdecode(np.frombuffer(png, np.uint8), 1), expected)
    lit = expected.any(axis=2)
    assert lit.mean() > 0.05 and difference[~lit].max() <= 1
    assert difference[lit].mean() < 1.5 and difference.max() <= 10


def test_the_browsers_webcam_reaches_the_tracker_and_the_debug_view(tab, server, tmp_path):
    with kiosk(server, tmp_path, "--session=webcam") as url:
        tab.goto(url)
        until(lambda: ask(tab, "kiosk.hands.state") == "live")
        tab.keyboard.press("d")
        until(lambda: ask(tab, "kiosk.screen.view?.result.frame > 2"))
        assert ask(tab, "kiosk.screen.view.image.width") == 640
    until(lambda: ask(tab, "kiosk.hands.state") == "reconnecting")


def test_a_page_of_another_origin_gets_events_only_if_allowed(tab, server, tmp_path):
    connect = """(url) => new Promise((resolve) => Object.assign(new WebSocket(url),
        { onmessage: () => resolve(true), onerror: () => resolve(false) }))"""
    with kiosk(server, tmp_path, "--watch=nobody") as strict:
        foreign = strict.replace("127.0.0.1", "localhost")
        with kiosk(server, tmp_path, "--watch=nobody", "--allow-origin", foreign) as lenient:
            tab.goto(f"{foreign}/missing")  # an error page has no content security policy
            opened = [
                tab.evaluate(connect, url.replace("http", "ws") + path)
                for url in (strict, lenient)
                for path in ("/events", "/socket")
            ]
    assert opened == [False, False, True, False]


def test_only_a_whole_pinch_clicks_and_dwell_and_swipe_are_enough(tab, server, tmp_path):
    forward, race = (0.91, 0.46), (0.91, 0.18)
    with kiosk(server, tmp_path, "--watch=nobody") as url:
        tab.goto(url)
        for number, last, index in [(2, "pinch_cancel", 0), (3, "pinch_up", 0), (2, "pinch_up", 1)]:
            down = (forward, False, 0), (forward, True, 1, "pinch_down")
            play(tab, *down, (forward, False, number, last))
            assert ask(tab, "kiosk.screen.index") == index
        ask(tab, "kiosk.hands.canPinch = false")
        play(tab, (forward, False, 3, "dwell"), ((0.4, 0.5), False, 4, "swipe"))
        assert ask(tab, "kiosk.screen.index") == 3
        yaw = ask(tab, "kiosk.screen.pose.yaw")
        play(tab, ((0.5, 0.5), False, 4), ((0.6, 0.5), False, 4))
        assert ask(tab, "kiosk.screen.pose.yaw") > yaw + 0.5
        play(tab, (race, False, 5, "dwell"))
        assert ask(tab, "kiosk.name") == "game"
        steer = """(() => {
          const { race } = kiosk.screen;
          race.things = [{ x: -0.62, at: 2 }, { x: 0.62, at: 4 }, { x: 0.62, at: 6 }];
          while (race.distance < 8) race.advance(0.02, 0.73);
          return race.score;
        })()"""
        assert ask(tab, steer) == 10 + 20


def test_calibration_changes_the_table_and_saves_with_comments_kept(tab, server, tmp_path):
    with kiosk(server, tmp_path, "--watch=nobody") as url:
        tab.goto(url)
        ask(tab, "kiosk.name")
        for key in ("c", "Shift+ArrowRight", "e"):
            tab.keyboard.press(key)
        until(lambda: ask(tab, "kiosk.screen.applied.rotation_deg"))
        left_edge = """(kiosk.draw(0), ((gl, pixel) => (gl.readPixels(0, 30, 1, 1, gl.RGBA,
            gl.UNSIGNED_BYTE, pixel), pixel[1]))(kiosk.warp.gl, new Uint8Array(4)))"""
        assert ask(tab, left_edge) == 0
        tab.keyboard.press("Enter")
        until(lambda: str(tmp_path) in ask(tab, "kiosk.screen.note"))
        ask(tab, "kiosk.warp.load({ offset_x_px: 0, rotation_deg: 0 })")
        assert ask(tab, left_edge) > 50
    saved = (tmp_path / "display.toml").read_text()
    assert saved.startswith(MONITOR)
    assert tomllib.loads(saved)["calibration"] == {"offset_x_px": 10, "rotation_deg": 0.25}


def test_a_pictures_name_stays_text(tab, server, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    cv2.imwrite(str(tmp_path / f"{name}.png"), np.full((9, 12, 3), 200, np.uint8))
    with kiosk(server, tmp_path, "--watch=nobody", "--show", tmp_path) as url:
        tab.goto(url)
        ask(tab, "(kiosk.show('gallery'), kiosk.draw(0))")
        exhibits = ask(tab, "kiosk.screen.exhibits.map(({ name, image }) => [name, image.width])")
        assert exhibits == [[name, 12]] and tab.locator("img").count() == 0
