"""Trackers in several processes, since the threads of one share Python's lock.

Only tracking moves out. The port, the sessions, their watchers and the metrics stay in the server.
"""

import itertools
import logging
import multiprocessing
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.reduction import send_handle
from typing import Any

from handloop.serving.refusal import WorkerLostError
from handloop.serving.settings import ServerSettings
from handloop.serving.trackers import OnEnd, SessionTracker, Tracked
from handloop.serving.worker import work
from handloop.tracking.memory import Memory, Progress
from handloop_protos.v1.tracking_pb2 import Frame, OpenSession
from handloop_types import HandloopError

RESTART_AFTER_S = 1.0

_SPAWN = multiprocessing.get_context("spawn")  # gRPC and OpenVINO do not survive a fork
_log = logging.getLogger(__name__)


class Workers:
    """Stands in for `Trackers`. A worker that dies is replaced."""

    def __init__(
        self, settings: ServerSettings, count: int, on_error: Callable[[str], object]
    ) -> None:
        self._settings, self._on_error = settings, on_error
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._numbers = itertools.count()
        self._workers: list[_Worker] = []
        self._keepers: list[threading.Thread] = []
        with ExitStack() as failing:
            failing.callback(self.close)
            for batch in 1, count - 1:  # the first alone, since it may have a model to fetch
                self._workers.extend(_Worker(settings, on_error) for _ in range(batch))
                for worker in self._workers:
                    worker.wait_for("started")
            failing.pop_all()

    def pids(self) -> list[int]:
        return [worker.pid for worker in self._workers if worker.alive]

    def warm_up(self) -> None:
        """The first compiles the kernels, and the others find them in the cache."""
        for batch in self._workers[:1], self._workers[1:]:
            for worker in batch:
                worker.order("warm up")
            for worker in batch:
                worker.wait_for("warm")
        for index in range(len(self._keepers), len(self._workers)):
            self._keepers.append(threading.Thread(target=self._keep, args=(index,)))
            self._keepers[-1].start()

    def make(self, opening: OpenSession, on_end: OnEnd) -> SessionTracker:
        """On the worker with the fewest streams."""
        with self._lock:
            number, usable = next(self._numbers), [w for w in self._workers if w.usable]
            if not usable:
                raise WorkerLostError
            worker = min(usable, key=lambda one: len(one.streams))
            worker.streams.add(number)

        def end() -> None:
            worker.streams.discard(number)
            worker.order("end", number)

        try:
            return _Held(worker.open(number, opening))
        finally:
            on_end(end)  # only now, so that the worker never hears of the end while it is opening

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        for worker in self._workers:
            worker.kill()
        for keeper in self._keepers:
            keeper.join()

    def _keep(self, index: int) -> None:
        while True:
            status = self._workers[index].wait_for_exit()
            if self._closed.is_set():
                return
            _log.error("A worker ended with status %s, and its sessions go on elsewhere", status)
            self._closed.wait(RESTART_AFTER_S)
            with self._lock:
                if self._closed.is_set():
                    return
                try:
                    worker = self._workers[index] = _Worker(self._settings, self._on_error)
                except OSError as error:
                    _log.error("A worker could not be started: %s", error.strerror)
                    continue
            try:
                worker.wait_for("started")
                worker.order("warm up")
            except HandloopError as error:
                _log.error("%s", error)


class _Worker:
    """The server's end of one, with a thread that listens to it."""

    def __init__(self, settings: ServerSettings, on_error: Callable[[str], object]) -> None:
        self.streams, self.alive, self._on_error = set[int](), True, on_error
        self._heard: dict[str, Any] = {}
        self._changed, self._sending = threading.Condition(), threading.Lock()
        self._control, theirs = _SPAWN.Pipe()
        # A handle is acknowledged on its pipe, where the listener must not be reading.
        (self._handles, their_handles), self._opening = _SPAWN.Pipe(), threading.Lock()
        self._process = _SPAWN.Process(target=work, args=(settings, theirs, their_handles))
        with theirs, their_handles:
            self._process.start()
        self.pid = self._process.pid or 0
        self._listener = threading.Thread(target=self._listen)
        self._listener.start()

    @property
    def usable(self) -> bool:
        return self.alive and "started" in self._heard

    def order(self, *order: object) -> None:
        with self._sending, suppress(OSError):  # the listener notices a death
            self._control.send(order)

    def open(self, number: int, opening: OpenSession) -> Any:
        ours, theirs = _SPAWN.Pipe()
        with theirs, self._opening, suppress(OSError, RuntimeError):  # `ours` tells of a death
            self.order("open", number, opening)
            send_handle(self._handles, theirs.fileno(), self.pid)
        return ours

    def wait_for(self, news: str) -> None:
        with self._changed:
            self._changed.wait_for(lambda: news in self._heard or not self.alive)
        if news not in self._heard:
            status = self.wait_for_exit()
            raise self._heard.get("failed") or HandloopError(f"a worker ended with status {status}")

    def wait_for_exit(self) -> int | None:
        self._listener.join()
        return self._process.exitcode

    def kill(self) -> None:
        self._process.kill()
        self._listener.join()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                match self._control.recv():
                    case "log", record:
                        logging.getLogger(record.name).handle(record)
                    case "upstream error", service:
                        self._on_error(service)
                    case news, *details:
                        with self._changed:
                            self._heard[news] = next(iter(details), None)
                            self._changed.notify_all()
        with self._changed:
            self.alive = False
            self._changed.notify_all()
        self._process.join()


class _Held:
    """A tracker in a worker, which frees it when this is dropped and so closes its pipe."""

    def __init__(self, pipe: Any) -> None:
        self._pipe = pipe
        self.models: str = self._ask()

    def track(self, frame: Frame, arrived_s: float) -> Tracked:
        return self._ask("track", frame, arrived_s)

    def memory(self) -> Memory:
        return self._ask("memory")

    def recall(self, memory: Memory) -> None:
        self._ask("recall", memory)

    def advance(self, progress: Progress) -> None:
        self._ask("advance", progress)

    def forget(self) -> None:
        self._ask("forget")

    def _ask(self, method: str | None = None, *arguments: object) -> Any:
        """The session's lock keeps the calls apart. The first outcome comes unasked."""
        try:
            if method:
                self._pipe.send((method, arguments))
            outcome = self._pipe.recv()
        except EOFError, OSError:
            raise WorkerLostError from None
        if isinstance(outcome, Exception):
            try:
                raise outcome
            finally:
                del outcome  # or its traceback would hold this frame, and the pipe, in a cycle
        return outcome
