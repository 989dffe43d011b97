"""A process that holds some sessions' trackers for a server with `--workers`.

The server gives orders on one pipe, and hears news on it. Each session has a pipe of its own, which
is handed over on a second one. It carries calls of its tracker and their outcomes, and a thread
answers them.
"""

import logging
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import Any, cast

from handloop.imaging.threads import use_one_thread
from handloop.serving.settings import ServerSettings
from handloop.serving.settling import settle_memory
from handloop.serving.trackers import Trackers
from handloop_protos.v1.tracking_pb2 import OpenSession
from handloop_types import HandloopError

_log = logging.getLogger("handloop")


def work(settings: ServerSettings, control: Connection, handles: Connection) -> None:
    """Until the pipe closes. Signals are the server's, which must first store the sessions."""
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.SIG_IGN)
    use_one_thread()
    with suppress(EOFError, OSError):
        _Worker(control).run(settings, handles)
    os._exit(0)  # a compiler cannot be interrupted, and nothing here is worth waiting for


class _Worker:
    def __init__(self, control: Connection) -> None:
        self._control, self._sending = control, threading.Lock()
        self._at_end: dict[int, list[Callable[[], None]]] = {}
        _log.addHandler(QueueHandler(cast(Any, self)))
        _log.setLevel(logging.INFO)

    def put_nowait(self, record: logging.LogRecord) -> None:
        """As the log's queue."""
        self._tell("log", record)

    def run(self, settings: ServerSettings, handles: Connection) -> None:
        # Threads that run Python side by side spend their time handing over its lock. They take
        # turns instead, unless a frame may wait for another server.
        turn = None if settings.detection or settings.flow else threading.Lock()
        try:
            self._trackers = Trackers(settings, partial(self._tell, "upstream error"), turn)
        except HandloopError as error:
            self._tell("failed", error)
            return
        self._tell("started")
        while True:
            match self._control.recv():
                case ("warm up",):
                    threading.Thread(target=self._warm_up).start()
                case "open", number, opening:
                    pipe = type(handles)(recv_handle(handles))
                    self._at_end[number] = []
                    threading.Thread(target=self._hold, args=(number, opening, pipe)).start()
                case "end", number:
                    for close in self._at_end.pop(number):
                        close()

    def _warm_up(self) -> None:
        try:
            self._trackers.warm_up()
        except Exception:
            _log.exception("A worker could not warm up")
            os._exit(1)
        settle_memory()
        self._tell("warm")

    def _hold(self, number: int, opening: OpenSession, pipe: Connection) -> None:
        """The tracker outlives its stream, until the server has stored it and closed the pipe."""
        tracker = None

        def make() -> str:
            nonlocal tracker
            tracker = self._trackers.make(opening, self._at_end[number].append)
            return tracker.models

        with pipe, suppress(EOFError, OSError):
            pipe.send(_outcome(make))
            while True:
                method, arguments = pipe.recv()
                pipe.send(_outcome(getattr(tracker, method), *arguments))

    def _tell(self, *news: object) -> None:
        with self._sending, suppress(OSError):
            self._control.send(news)


def _outcome(call: Callable[..., Any], *arguments: object) -> Any:
    try:
        return call(*arguments)
    except HandloopError as error:
        return error
    except Exception:  # not every error can be pickled
        _log.exception("A tracker failed")
        return RuntimeError("a tracker failed in its worker")
