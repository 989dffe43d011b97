"""TLS to a camera that is known by its own certificate.

Such a certificate seldom names the camera's address, and has often expired. FFmpeg can only refuse
it or check nothing at all, so it speaks in the clear to a loopback port, and the TLS is done here.
"""

import asyncio
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from handloop_client.sources.trust import unverified_context

_CHUNK_BYTES = 65_536


@contextmanager
def pinned_tunnel(address: tuple[str, int], certificate: bytes) -> Iterator[int]:
    """Gives a loopback port. Nothing is passed on to a server with any other certificate."""
    context, stop, loop = unverified_context(), asyncio.Event(), asyncio.new_event_loop()

    async def connect(from_us: asyncio.StreamReader, to_us: asyncio.StreamWriter) -> None:
        with closing(to_us), suppress(OSError, asyncio.CancelledError):
            from_camera, to_camera = await asyncio.open_connection(*address, ssl=context)
            try:
                if to_camera.get_extra_info("ssl_object").getpeercert(True) == certificate:
                    await asyncio.gather(_pass_on(from_us, to_camera), _pass_on(from_camera, to_us))
            finally:
                to_camera.transport.abort()

    async def serve(listener: socket.socket) -> None:
        with closing(await asyncio.start_server(connect, sock=listener)):
            await stop.wait()

    def run(listener: socket.socket) -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(serve(listener))

    listener = socket.create_server(("127.0.0.1", 0))
    thread = threading.Thread(target=run, args=[listener], name="handloop-tunnel", daemon=True)
    thread.start()
    try:
        yield listener.getsockname()[1]
    finally:
        loop.call_soon_threadsafe(stop.set)


async def _pass_on(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with closing(sink), suppress(OSError):
        while data := await source.read(_CHUNK_BYTES):
            sink.write(data)
            await sink.drain()
