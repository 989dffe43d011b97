"""The kiosk's HTTP routes and WebSockets."""

import asyncio
import base64
import hashlib
import logging
import mimetypes
import secrets
import time
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from weakref import WeakKeyDictionary

import msgspec
from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from handloop_client.errors import ServerError
from handloop_client.kiosk.audience import Audience
from handloop_client.kiosk.content.exhibition import Exhibit, Exhibition
from handloop_client.kiosk.display import LEAST_BRIGHTNESS, Display
from handloop_client.kiosk.feeds import STALE_S, CameraFeed, WebcamFeed
from handloop_client.kiosk.guard import EVENTS_PATH, PAGE_SOCKET_PATH, guard
from handloop_client.kiosk.tuio import Tuio
from handloop_client.records import frame_record
from handloop_client.wire_images import image_to_message
from handloop_types import BadInputError, FrameResult

PAGE = Path(__file__).with_name("page")
_STATUS_STEP_S = 0.25
_CLOSE_WAIT_S = 0.5
_DEBUG_JPEG_QUALITY = 90

_log = logging.getLogger("handloop")


class _WarpRequest(msgspec.Struct):
    calibration: dict[str, int | float] = {}
    window: float | None = None


class Site:
    def __init__(
        self,
        feed: CameraFeed,
        display: Display,
        exhibition: Exhibition,
        title: str | None,
        dwell_s: float,
        tuio: Tuio | None,
    ) -> None:
        self._feed, self._display, self._exhibition = feed, display, exhibition
        self._title = exhibition.guide.title if title is None else title
        self._dwell_s, self._tuio = dwell_s, tuio
        self._run, self._version = secrets.token_hex(8), _page_version()
        self._pages, self._apps = Audience(), Audience()
        self._filmed_s: WeakKeyDictionary[web.WebSocketResponse, float] = WeakKeyDictionary()
        self._last_fault = ""

    def application(self, app_origins: Collection[str]) -> web.Application:
        mimetypes.add_type("text/javascript", ".js")  # some systems say otherwise
        app = web.Application(middlewares=[guard(app_origins), self._errors_as_text])
        app.add_routes(
            [
                web.get("/", self._index),
                web.static("/page", PAGE),
                web.get(PAGE_SOCKET_PATH, self._page_socket),
                web.get(EVENTS_PATH, self._app_socket),
                web.post("/setup", self._setup),
                web.post("/exhibits/{index:[0-9]{1,9}}/{part:[0-9]{1,9}}", self._part),
                web.post("/exhibits/{index:[0-9]{1,9}}/fault", self._exhibit_fault),
                web.post("/saved", self._saved),
                web.post("/warp", self._warp),
                web.post("/calibration", self._save),
                web.post("/camera", self._camera),
            ]
        )
        app.cleanup_ctx.append(self._running)
        app.on_shutdown.append(self._hang_up)
        return app

    async def _running(self, _: web.Application) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        self._feed.start(lambda result: loop.call_soon_threadsafe(self._publish, result))
        reporting = asyncio.create_task(self._report_status())
        yield
        reporting.cancel()
        await asyncio.to_thread(self._feed.stop)

    async def _hang_up(self, _: web.Application) -> None:
        closing = [socket.close(drain=False) for socket in self._pages.sockets + self._apps.sockets]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*closing), _CLOSE_WAIT_S)

    def _publish(self, result: FrameResult) -> None:
        record = {"type": "frame", **frame_record(result)}
        self._pages.tell(record)
        self._apps.tell({key: record[key] for key in ("type", "time_s", "events", "gestures")})
        if self._tuio:
            self._tuio.send(result)

    async def _report_status(self) -> None:
        while True:
            status = {"type": "status", "state": self._feed.state}
            self._pages.tell({**status, "run": self._run, "missing": self._feed.session_missing})
            self._apps.tell(status)
            if self._tuio and status["state"] != "live":
                self._tuio.lift()
            await asyncio.sleep(_STATUS_STEP_S)

    async def _index(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(PAGE / "index.html")

    async def _app_socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = await _accept(request)
        with self._apps.joined(socket):
            async for _ in socket:
                pass
        return socket

    async def _page_socket(self, request: web.Request) -> web.WebSocketResponse:
        socket, feed = await _accept(request), self._feed
        with self._pages.joined(socket):
            async for message in socket:
                if not (isinstance(feed, WebcamFeed) and message.type is WSMsgType.TEXT):
                    continue
                self._filmed_s[socket] = time.monotonic()
                if socket is self._filming_page():
                    with suppress(BadInputError, ValueError):  # the next frame replaces a bad one
                        await asyncio.to_thread(feed.take_jpeg, base64.b64decode(message.data))
        return socket

    def _filming_page(self) -> web.WebSocketResponse | None:
        """The frames of two pages would interleave, so it is the newest of those that send any."""
        since_s = time.monotonic() - STALE_S
        filming = (page for page in self._pages.sockets[::-1] if page in self._filmed_s)
        return next((page for page in filming if self._filmed_s[page] > since_s), None)

    async def _setup(self, _: web.Request) -> web.Response:
        """All that the page needs to know, and can while the server is down."""
        guide = self._exhibition.guide
        exhibits = [
            vars(exhibit) | {"parts": len(exhibit.parts)} for exhibit in self._exhibition.exhibits
        ]
        return web.json_response(
            {
                "run": self._run,
                "version": self._version,
                "title": self._title,
                "language": guide.language,
                "phrases": asdict(guide.phrases),
                "exhibits": exhibits,
                "webcam": isinstance(self._feed, WebcamFeed),
                "dwell_s": self._dwell_s,
                "least_brightness": LEAST_BRIGHTNESS,
            }
        )

    async def _part(self, request: web.Request) -> web.Response:
        parts = self._exhibit(request).parts
        if (index := int(request.match_info["part"])) >= len(parts):
            raise web.HTTPNotFound
        return web.Response(body=parts[index])

    async def _exhibit_fault(self, request: web.Request) -> web.Response:
        """Some damage shows only when the page parses a model."""
        fault = msgspec.json.decode(await request.read(), type=str)
        _log.warning("%s cannot be shown: %r; it is left out", self._exhibit(request).source, fault)
        return web.Response()

    def _exhibit(self, request: web.Request) -> Exhibit:
        if (index := int(request.match_info["index"])) >= len(self._exhibition.exhibits):
            raise web.HTTPNotFound
        return self._exhibition.exhibits[index]

    async def _saved(self, _: web.Request) -> web.Response:
        return web.json_response(await asyncio.to_thread(self._display.calibration))

    async def _warp(self, request: web.Request) -> web.Response:
        asked = msgspec.json.decode(await request.read(), type=_WarpRequest)
        table = await asyncio.to_thread(self._display.table, asked.calibration, asked.window)
        return web.Response(body=table)

    async def _save(self, request: web.Request) -> web.Response:
        calibration = msgspec.json.decode(await request.read(), type=dict[str, int | float])
        path = await asyncio.to_thread(self._display.save, calibration)
        return web.Response(body=bytes(path), content_type="text/plain")

    async def _camera(self, _: web.Request) -> web.Response:
        if self._feed.view is None:
            return web.json_response({})
        (result, image), jpeg = self._feed.view, None
        if image is not None:
            jpeg = base64.b64encode(image_to_message(image, _DEBUG_JPEG_QUALITY).jpeg).decode()
        view = {"result": frame_record(result), "jpeg": jpeg, "zone": self._feed.zone}
        return web.json_response(view)

    @web.middleware
    async def _errors_as_text(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Visitors see no reasons, so the log gets them: once, since the page keeps asking."""
        try:
            return await handler(request)
        except (BadInputError, msgspec.DecodeError, ServerError, OSError) as error:
            if str(error) != self._last_fault:
                _log.warning("%s", error)
            self._last_fault = str(error)
            if isinstance(error, ServerError | OSError):
                raise web.HTTPServiceUnavailable(text=str(error)) from error
            raise web.HTTPBadRequest(text=str(error)) from error


async def _accept(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(compress=False)
    await socket.prepare(request)
    return socket


def _page_version() -> str:
    """Changes with an upgrade, which is the one restart that an open page must reload for."""
    files = sorted(path for path in PAGE.rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
