"""A live view of the annotated frames, in a browser on this machine."""

import asyncio
import secrets
import sys
import threading
import time
import webbrowser
from contextlib import ExitStack, suppress
from typing import Self

from aiohttp import web

from handloop.imaging.arrays import Image
from handloop.imaging.frame import as_bgr
from handloop.output.drawing import Annotator
from handloop.output.screen import has_screen
from handloop_client.kiosk.hosting import hosted
from handloop_client.stills import encode_jpeg
from handloop_types import FrameResult

QUALITY, POLL_S = 85, 0.01
BROWSER_WAIT_S, LONGEST_PAUSE_S = 30.0, 1.0
_PAGE = """<!doctype html><title>handloop</title><link rel="icon" href="data:,">
<body style="margin: 0; background: #14181c">
<img src="frames" alt="The run has ended."
  style="display: block; width: 100vw; height: 100vh; object-fit: contain; color: white">
"""
_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}


class Preview:
    """Use it in a `with` block. It prints its address, and opens the browser if there is a screen.

    Only the newest frame is kept, so a slow browser skips some and never holds up the run. None is
    drawn until a browser has asked.

    Args:
        live: False makes a recording wait for the browser, and play no faster than it was filmed.
    """

    def __init__(self, *, live: bool = True) -> None:
        self.url, self._live, self._watched = "", live, threading.Event()
        self._annotator, self._jpeg, self._ended = Annotator(), b"", False
        self._server, self._shown_s, self._filmed_s = ExitStack(), 0.0, 0.0

    def show(self, frame_bgr: Image, result: FrameResult) -> None:
        """Take a frame, and the result that it gave."""
        if not self._watched.is_set():
            return
        jpeg = encode_jpeg(self._annotator.draw(as_bgr(frame_bgr), result), QUALITY)
        if not self._live:
            step_s = min(result.time_s - self._filmed_s, LONGEST_PAUSE_S)
            time.sleep(max(0.0, self._shown_s + step_s - time.monotonic()))
        self._jpeg, self._shown_s, self._filmed_s = jpeg, time.monotonic(), result.time_s

    def __enter__(self) -> Self:
        # Any page in a browser, and any user of the machine, can reach loopback. None knows this.
        path = f"/{secrets.token_urlsafe(16)}/"
        app = web.Application()
        app.add_routes([web.get(path, self._page), web.get(f"{path}frames", self._frames)])
        with ExitStack() as server:
            self.url, self._ended = server.enter_context(hosted(app, 0)) + path, False
            print(f"The preview is at {self.url}", file=sys.stderr, flush=True)
            if has_screen():  # or a text browser would take over the terminal
                threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()
            if not self._live:
                self._watched.wait(BROWSER_WAIT_S)
            self._server = server.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended = True
        self._server.close()

    async def _page(self, _: web.Request) -> web.Response:
        return web.Response(text=_PAGE, content_type="text/html", headers=_PRIVATE)

    async def _frames(self, request: web.Request) -> web.StreamResponse:
        kind = {"Content-Type": "multipart/x-mixed-replace; boundary=frame"}
        response, sent = web.StreamResponse(headers=_PRIVATE | kind), b""
        await response.prepare(request)
        self._watched.set()
        # A browser shows a part only when the next one begins, so each ends with that beginning.
        beginning = b"--frame\r\nContent-Type: image/jpeg\r\n\r\n"
        with suppress(ConnectionError):
            await response.write(beginning)
            while not self._ended or self._jpeg is not sent:
                if self._jpeg is not sent:
                    await response.write((sent := self._jpeg) + b"\r\n" + beginning)
                await asyncio.sleep(POLL_S)
        return response
