"""The SDK for asyncio. It drives the same connection as `Client`, and never blocks the loop."""

import asyncio
import functools
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Callable, Coroutine, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, Protocol, Self

from handloop_client.client import CONNECT_TIMEOUT_S, TIMEOUT_S, Client
from handloop_client.connection import Tls
from handloop_client.display import Renderer
from handloop_client.session import SENT_AHEAD, Session, Timed, answered
from handloop_client.stills import Image
from handloop_client.watch import Watch
from handloop_types import FrameResult


class _Closing(Protocol):
    async def close(self) -> None: ...


class Opening[Opened: _Closing]:
    """Await it, or use it in `async with` to have it closed too."""

    def __init__(self, opening: Callable[[], Opened]) -> None:
        self._opening = opening

    def __await__(self) -> Generator[Any, None, Opened]:
        return asyncio.to_thread(self._opening).__await__()

    async def __aenter__(self) -> Opened:
        self._opened = await self
        return self._opened

    async def __aexit__(self, *_: object) -> None:
        await self._opened.close()


class AsyncSession:
    """As `Session`. Frames are sent in the order of the calls."""

    def __init__(self, session: Session, timeout_s: float) -> None:
        self._session, self._timeout_s = session, timeout_s
        # Its own thread, which keeps the order, and may wait for room without starving others.
        self._sender = ThreadPoolExecutor(1, "handloop-send")

    @property
    def resumed(self) -> bool:
        return self._session.resumed

    @property
    def profile(self) -> str:
        return self._session.profile

    @property
    def models(self) -> str:
        return self._session.models

    @property
    def address(self) -> str:
        return self._session.address

    async def update(self, frame: Image, time_s: float) -> FrameResult:
        return answered(await self._wait(await self.submit(frame, time_s)))

    async def submit(self, frame: Image, time_s: float) -> asyncio.Future[FrameResult | None]:
        sent = self._sender.submit(self._session.submit, frame, time_s)
        return asyncio.wrap_future(await asyncio.wrap_future(sent))

    async def track(self, frames: AsyncIterable[Timed]) -> AsyncIterator[FrameResult]:
        sent: deque[asyncio.Future[FrameResult | None]] = deque()
        async for frame in frames:
            sent.append(await self.submit(frame.image, frame.time_s))
            while sent and (sent[0].done() or len(sent) >= SENT_AHEAD):
                if result := await self._wait(sent.popleft()):
                    yield result
        for future in sent:
            if result := await self._wait(future):
                yield result

    async def close(self) -> None:
        await asyncio.wrap_future(self._sender.submit(self._session.close))

    async def _wait(self, future: asyncio.Future[FrameResult | None]) -> FrameResult | None:
        try:
            return await asyncio.wait_for(future, self._timeout_s)
        except TimeoutError:
            raise self._session.give_up() from None


class AsyncWatch:
    """As `Watch`, for `async for`."""

    def __init__(self, watch: Watch) -> None:
        self._watch, self._reader = watch, ThreadPoolExecutor(1, "handloop-watch")
        self._reading: asyncio.Future[FrameResult | None] | None = None

    @property
    def connected(self) -> bool:
        return self._watch.connected

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> FrameResult:
        # A read cannot be called off, so one whose caller gave up serves the next caller.
        if self._reading is None:
            self._reading = asyncio.wrap_future(
                self._reader.submit(lambda: next(self._watch, None))
            )
        await asyncio.wait([self._reading])
        read, self._reading = self._reading, None
        if (result := read.result()) is None:
            raise StopAsyncIteration
        return result

    async def close(self) -> None:
        self._watch.close()


class AsyncRenderer:
    """As `Renderer`."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer

    async def render(self, content: Image) -> Image:
        return await asyncio.to_thread(self._renderer.render, content)

    async def close(self) -> None:
        self._renderer.close()


def _awaitable[**Arguments, Result](
    method: Callable[Concatenate[Client, Arguments], Result],
) -> Callable[Concatenate[AsyncClient, Arguments], Coroutine[Any, Any, Result]]:
    @functools.wraps(method)
    async def call(
        self: AsyncClient, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await asyncio.to_thread(method, self._client, *args, **kwargs)

    return call


def _session_opener[**Arguments](
    method: Callable[Concatenate[Client, Arguments], Session],
) -> Callable[Concatenate[AsyncClient, Arguments], Opening[AsyncSession]]:
    @functools.wraps(method)
    def opening(
        self: AsyncClient, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Opening[AsyncSession]:
        client = self._client
        return Opening(lambda: AsyncSession(method(client, *args, **kwargs), client.timeout_s))

    return opening


class AsyncClient:
    """`Client`, with the same arguments, and every method awaited."""

    def __init__(
        self,
        address: str | Sequence[str],
        *,
        token: str | None = None,
        tls: Tls | None = None,
        connect_timeout_s: float = CONNECT_TIMEOUT_S,
        timeout_s: float = TIMEOUT_S,
    ) -> None:
        self._client = Client(
            address, token=token, tls=tls, connect_timeout_s=connect_timeout_s, timeout_s=timeout_s
        )

    session = _session_opener(Client.session)
    detect = _awaitable(Client.detect)
    flow = _awaitable(Client.flow)
    display_profiles = _awaitable(Client.display_profiles)
    warp = _awaitable(Client.warp)
    list_sessions = _awaitable(Client.list_sessions)
    inspect_session = _awaitable(Client.inspect_session)
    reset_session = _awaitable(Client.reset_session)
    delete_session = _awaitable(Client.delete_session)
    close = _awaitable(Client.close)

    def watch(self, name: str) -> Opening[AsyncWatch]:
        return Opening(lambda: AsyncWatch(self._client.watch(name)))

    def renderer(self, profile: str) -> Opening[AsyncRenderer]:
        return Opening(lambda: AsyncRenderer(self._client.renderer(profile)))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
