"""The kiosk's HTTP routes and WebSockets."""

from __future__ import annotations

import asyncio
import base64
import mimetypes
import secrets
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import msgspec
from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from handloop_client.errors import ServerError
from handloop_client.kiosk.audience import Audience
from handloop_client.kiosk.display import Calibration, Display
from handloop_client.kiosk.exhibits import Exhibit
from handloop_client.kiosk.feeds import CameraFeed, WebcamFeed
from handloop_client.kiosk.guard import EVENTS_PATH, PAGE_SOCKET_PATH, guard
from handloop_client.kiosk.tuio import Tuio
from handloop_client.records import frame_record
from handloop_types import BadInputError, FrameResult

PAGE = Path(__file__).with_name("page")
_STATUS_STEP_S = 0.25
_CLOSE_WAIT_S = 0.5


class Site:
    def __init__(
        self,
        feed: CameraFeed,
        display: Display,
        exhibits: Sequence[Exhibit],
        title: str,
        tuio: Tuio | None,
    ) -> None:
        self._feed, self._display, self._exhibits = feed, display, exhibits
        self._title, self._tuio, self._run = title, tuio, secrets.token_hex(8)
        self._pages, self._apps = Audience(), Audience()

    def application(self, app_origins: Collection[str]) -> web.Application:
        mimetypes.add_type("text/javascript", ".js")  # some systems say otherwise
        app = web.Application(middlewares=[guard(app_origins), _errors_as_text])
        app.add_routes(
            [
                web.get("/", self._index),
                web.static("/page", PAGE),
                web.get(PAGE_SOCKET_PATH, self._page_socket),
                web.get(EVENTS_PATH, self._app_socket),
                web.post("/setup", self._setup),
                web.post("/exhibits/{index:[0-9]{1,9}}", self._exhibit),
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
            self._pages.tell({**status, "run": self._run})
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
                # The frames of two pages would interleave, so only the newest page's count.
                newest = socket is self._pages.sockets[-1]
                if newest and isinstance(feed, WebcamFeed) and message.type is WSMsgType.TEXT:
                    with suppress(BadInputError, ValueError):  # the next frame replaces a bad one
                        await asyncio.to_thread(feed.take_jpeg, base64.b64decode(message.data))
        return socket

    async def _setup(self, _: web.Request) -> web.Response:
        return web.json_response(
            {
                "run": self._run,
                "title": self._title,
                "webcam": isinstance(self._feed, WebcamFeed),
                "exhibits": [{"name": each.name, "kind": each.kind} for each in self._exhibits],
                "calibration": await asyncio.to_thread(self._display.calibration),
            }
        )

    async def _exhibit(self, request: web.Request) -> web.Response:
        if (index := int(request.match_info["index"])) >= len(self._exhibits):
            raise web.HTTPNotFound
        return web.Response(body=self._exhibits[index].data)

    async def _warp(self, request: web.Request) -> web.Response:
        table = await asyncio.to_thread(self._display.table, await _calibration(request))
        return web.Response(body=table)

    async def _save(self, request: web.Request) -> web.Response:
        path = await asyncio.to_thread(self._display.save, await _calibration(request))
        return web.Response(body=bytes(path), content_type="text/plain")

    async def _camera(self, _: web.Request) -> web.Response:
        if self._feed.view is None:
            return web.json_response({})
        (result, image), jpeg = self._feed.view, None
        if image is not None:
            jpeg = base64.b64encode(cv2.imencode(".jpg", image)[1]).decode()
        return web.json_response({"result": frame_record(result), "jpeg": jpeg})


async def _accept(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(compress=False)
    await socket.prepare(request)
    return socket


async def _calibration(request: web.Request) -> Calibration:
    return msgspec.json.decode(await request.read(), type=dict[str, int | float])


@web.middleware
async def _errors_as_text(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except (BadInputError, msgspec.DecodeError) as error:
        raise web.HTTPBadRequest(text=str(error)) from error
    except (ServerError, OSError) as error:
        raise web.HTTPServiceUnavailable(text=str(error)) from error
