"""The kiosk's page in a browser, with its clock and its hands in the test's control."""

import base64
import io
import json

import numpy as np
import PIL.Image
import pytest
from kiosks import until

from handloop_client.kiosk import three
from handloop_client.records import frame_record
from handloop_types import Cursor, Event, FrameResult, Gestures, Hand

FPS = 10
MIDDLE, BACK, NEXT = (0.5, 0.5), (0.09, 0.46), (0.91, 0.46)
MINUS, PLUS, RACE = (0.09, 0.66), (0.91, 0.66), (0.91, 0.18)

# Only the pen draws, which is much quicker than WebGL in software.
_BOXES = """(() => {
  const { stage, stage: { pen, pen: { context } }, warp } = kiosk;
  const boxes = [], { fillText } = context;
  pen.model = stage.compose = warp.draw = () => {};
  context.fillText = (words, x, y) => {
    const size = context.measureText(words);
    boxes.push([words, x - size.actualBoundingBoxLeft, y - size.actualBoundingBoxAscent,
      x + size.actualBoundingBoxRight, y + size.actualBoundingBoxDescent]);
    fillText.call(context, words, x, y);
  };
  kiosk.draw();
  delete context.fillText, delete pen.model, delete stage.compose, delete warp.draw;
  return boxes.filter(([words]) => words);
})()"""


class Tab:
    """It draws only when asked, since software WebGL would take the cores from the tracker."""

    def __init__(self, page):
        self.page, self.errors = page, []
        self._time_s, self._number = 0.0, 0
        three.install()  # a checkout that was never installed lacks it
        page.on("pageerror", lambda error: self.errors.append(error))
        page.set_viewport_size({"width": 160, "height": 90})
        page.add_init_script("requestAnimationFrame = () => {}")

    def open(self, url, scripted=False):
        """A `scripted` page hears only of the test's hands."""
        self.page.goto(url)
        self.ask("window.tell = kiosk.receive.bind(kiosk), 0")
        if scripted:
            self.ask("kiosk.receive = () => {}, 0")
            self.nobody(0.1)

    def ask(self, expression, argument=None):
        load = 'const { kiosk } = await import("/page/main.js")'
        script = f"async (argument) => {{ {load}; return ({expression}) }}"
        return self.page.evaluate(script, argument)

    def play(self, results):
        step = f"(tell(message), kiosk.advance({1 / FPS}))"
        messages = json.dumps(list(map(frame_record, results)))  # far quicker to pass as text
        self.ask(f"JSON.parse(argument).forEach((message) => {step})", messages)

    def hand(self, position, seconds, *kinds, pinching=False, seen=True, others=(), edges=()):
        """One hand, still at `position`. Its events come in the first frame."""
        hands = (Hand(1, (0, 0, 9, 9), 1.0, np.zeros((21, 2), np.float32), observed=seen),)
        cursors = (Cursor(1, position, pinching, edges=edges), *others)
        events = [
            Event(self._number + at, kind, 1, position, "left") for at, kind in enumerate(kinds, 1)
        ]
        self._number += len(events)
        self._frames(seconds, hands, cursors, tuple(events))

    def nobody(self, seconds, bystanders=()):
        self._frames(seconds, bystanders, (), ())

    def miss_an_event(self):
        self._number += 1

    def _frames(self, seconds, hands, cursors, events):
        state, start_s = Gestures(cursors, last_event=self._number), self._time_s
        self._time_s += (count := round(seconds * FPS)) / FPS
        self.play(
            FrameResult(0, start_s + index / FPS, 640, 480, hands, () if index else events, state)
            for index in range(count)
        )

    def picture(self):
        """The panel, as RGB."""
        url = self.ask("kiosk.draw(), kiosk.warp.gl.canvas.toDataURL()")
        png = io.BytesIO(base64.b64decode(url.split(",")[1]))
        return np.asarray(PIL.Image.open(png).convert("RGB")).astype(int)

    def texts(self):
        """Each text on show, with its left, top, right and bottom."""
        return self.ask(_BOXES)

    def words(self):
        return " ".join(words for words, *_ in self.texts())

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})
        until(lambda: abs(self.ask("kiosk.warp.aspect") - width / height) < 0.02)
        self.ask("kiosk.stage.fit(kiosk.warp.aspect)")


@pytest.fixture
def tab(page):
    """Fails the test if the page throws."""
    yield (opened := Tab(page))
    assert not opened.errors
