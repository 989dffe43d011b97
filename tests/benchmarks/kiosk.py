"""How far the kiosk's cursor is behind the hand, in Chromium with a real server and kiosk process.

Usage: kiosk.py [SECONDS]

Chromium's stand-in webcam plays a rendered hand that moves from side to side, with each frame's
number in a corner. The delay is the shift in time that best fits the cursor to the hand's known
path. It counts from the browser's capture of a frame to the animation frame that is to show it. The
drawing itself is left out, since with no GPU it would take every core. A real camera, GPU and panel
add their own delays. A run counts only if it keeps up with 30 results and 60 drawings a second.
"""

import math
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
sys.path.insert(0, str(Path(__file__).parents[1] / "kiosk"))

import av
import numpy as np
from browser import chromium
from kiosks import MONITOR

from handloop.evaluation.bench.processes import Worker, eventually, free_port
from handloop.evaluation.synthetic import Person, Placement, Scene, ScriptedHand

FPS, FRAMES = 30, 90  # of one loop, in which the hand moves at 1.2 of its sizes a second on average
DARKEST, LEVELS_A_FRAME = 24, 2

# Before the page's own code, to hear of every frame that its camera captures.
_FILM = """
const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
window.filmed = [];
navigator.mediaDevices.getUserMedia = async (wishes) => {
  const stream = await ask(wishes), track = stream.getVideoTracks()[0].clone();
  new MediaStreamTrackProcessor({ track }).readable.pipeTo(new WritableStream({
    async write(frame) {
      const nowMs = performance.now(), corner = new Uint8Array(16);
      await frame.copyTo(corner, { rect: { x: 0, y: 0, width: 2, height: 2 } });
      filmed.push([nowMs, frame.timestamp / 1000, corner[0]]);
      frame.close();
    },
  }));
  return stream;
};
"""
_WATCH = """async (seconds) => {
  const { kiosk } = await import("/page/main.js"), { hands, receive } = kiosk;
  kiosk.draw = () => {};
  const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  while (!hands.primary) await wait(100);
  await wait(2000);
  const received = [], drawn = [];
  const note = (list, cursor) => cursor && list.push([performance.now(), cursor.position[0]]);
  kiosk.receive = (message) => {
    note(received, message.gestures?.cursors[0]);
    receive.call(kiosk, message);
  };
  kiosk.draw = () => note(drawn, [...hands.shown.values()][0]);
  await wait(1000 * seconds);
  return { filmed, received, drawn };
}"""


def film(path):
    def place(time_s):
        return Placement(320 + 90 * math.sin(math.tau * time_s * FPS / FRAMES), 290, 100)

    scene = Scene(people=(Person((ScriptedHand("right", place),), y=120),), duration_s=FRAMES / FPS)
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W640 H480 F{FPS}:1 Ip A1:1 C420jpeg\n".encode())
        for index, shot in zip(range(FRAMES), scene.shots(FPS), strict=False):
            planes = av.VideoFrame.from_ndarray(shot.image, "bgr24").to_ndarray(format="yuv420p")
            planes[:2, :2] = DARKEST + LEVELS_A_FRAME * index
            file.write(b"FRAME\n" + planes.tobytes())


def delay_ms(filmed, cursor):
    """And how far the cursor strays from a smooth path, as a percentage of the screen's width."""
    (heard_ms, stamps_ms, levels), (times_ms, places) = np.transpose(filmed), np.transpose(cursor)
    captured_ms = stamps_ms + min(heard_ms - stamps_ms)  # on the page's clock
    phases = np.unwrap(math.tau * (levels - DARKEST) / LEVELS_A_FRAME / FRAMES)
    now = np.interp(times_ms, captured_ms, phases)
    terms = np.c_[np.sin(now), np.cos(now), np.ones_like(now)]
    fit = np.linalg.lstsq(terms, places)[0]
    behind = math.atan(-fit[1] / fit[0]) * np.polyfit(phases, captured_ms, 1)[0]
    return behind, 100 * np.std(places - terms @ fit)


def measure(folder, seconds):
    film(video := folder / "hand.y4m")
    (display := folder / "display.toml").write_text(MONITOR)
    with (
        Worker(folder) as server,
        chromium(f"--use-file-for-fake-video-capture={video}") as browser,
    ):
        port, log = free_port(), folder / "kiosk.log"
        command = [sys.executable, "-m", "handloop", "kiosk", f"--server={server.ready().address}"]
        command += [f"--port={port}", f"--display={display}", "--zone", "0.2", "0.3", "0.8", "0.8"]
        with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as kiosk:
            try:
                eventually(lambda: "The kiosk is at" in log.read_text(), 60)
                page = browser.new_page(viewport={"width": 160, "height": 90})
                page.add_init_script(_FILM)
                page.goto(f"http://127.0.0.1:{port}")
                return page.evaluate(_WATCH, seconds)
            finally:
                kiosk.terminate()


if __name__ == "__main__":
    seconds = float(sys.argv[1]) if sys.argv[1:] else 12.0
    with tempfile.TemporaryDirectory() as folder:
        seen = measure(Path(folder), seconds)
    for stage in ("received", "drawn"):
        behind, stray = delay_ms(seen["filmed"], seen[stage])
        rate = len(seen[stage]) / seconds
        print(f"{stage}: {behind:.0f} ms behind, {stray:.2f}% astray, {rate:.0f} times a second")
