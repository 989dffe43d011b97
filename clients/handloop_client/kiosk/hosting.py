"""Runs a web application on loopback, in a thread of its own."""

import asyncio
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

from handloop_types import BadInputError

HOST = "127.0.0.1"


@contextmanager
def hosted(app: web.Application, port: int) -> Iterator[str]:
    """Gives the address of the page. Port 0 takes any free port."""
    if not 0 <= port <= 65535:
        raise BadInputError(f"--port must be from 0 to 65535, not {port}")
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="handloop-kiosk", daemon=True)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)

    async def start() -> None:
        await runner.setup()
        try:
            await web.TCPSite(runner, HOST, port).start()
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise BadInputError(
                f"cannot use port {port}: {reason}; choose another --port"
            ) from error

    thread.start()
    try:
        asyncio.run_coroutine_threadsafe(start(), loop).result()
        yield f"http://{HOST}:{runner.addresses[0][1]}"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
