"""Sends every message to many WebSockets, so that a slow one holds up nobody."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from aiohttp import web

from handloop_client.records import Record

BACKLOG = 64  # two seconds of frames; a listener that is further behind loses the oldest


class Audience:
    def __init__(self) -> None:
        self._queues: dict[web.WebSocketResponse, asyncio.Queue[str]] = {}

    @property
    def sockets(self) -> list[web.WebSocketResponse]:
        """From the oldest to the newest."""
        return list(self._queues)

    def tell(self, message: Record) -> None:
        text = json.dumps(message)
        for queue in self._queues.values():
            if queue.full():
                queue.get_nowait()
            queue.put_nowait(text)

    @contextmanager
    def joined(self, socket: web.WebSocketResponse) -> Iterator[None]:
        queue = self._queues[socket] = asyncio.Queue(BACKLOG)

        async def forward() -> None:
            with suppress(ConnectionError):
                while True:
                    await socket.send_str(await queue.get())

        sending = asyncio.create_task(forward())
        try:
            yield
        finally:
            sending.cancel()
            del self._queues[socket]
