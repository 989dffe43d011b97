"""One session's stream to detection or flow. A frame never waits for it beyond a deadline."""

import logging
import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any

import grpc

from handloop.serving.refusal import Refusal
from handloop_client.connection import Call, Connection

RETRY_S = 0.25
GREETING_S = 2.0

_log = logging.getLogger(__name__)


class Upstream:
    """A thread keeps the stream open. One counts as open when it has answered a greeting.

    With `wait_s`, a frame waits that long in place of the deadline, and is never left unanswered.

    Attributes:
        greeted: The answer to the latest stream's greeting, or None.
    """

    def __init__(
        self,
        service: str,
        connection: Connection,
        method: Any,
        greeting: object,
        deadline_s: float,
        on_error: Callable[[], object],
        wait_s: float = 0.0,
    ) -> None:
        self._service, self._deadline_s, self._on_error = service, deadline_s, on_error
        self._connection, self._method, self._greeting = connection, method, greeting
        self._line: tuple[Call, SimpleQueue[Any]] | None = None
        self._used: Call | None = None
        self.greeted: Any = None
        self._wait_s, self._status = wait_s, grpc.StatusCode.DEADLINE_EXCEEDED
        self._tried, self._closed = threading.Event(), threading.Event()
        threading.Thread(target=self._run, name=f"handloop-{service}", daemon=False).start()

    def wait_until_tried(self) -> None:
        """For the first stream to open or fail, though not for long."""
        self._tried.wait(GREETING_S if self._wait_s else min(self._deadline_s, GREETING_S))

    def ask(self, request: Callable[[bool], object]) -> Any:
        """The response, or None. `request` is told whether this is a stream's first."""
        if not self._wait_s:
            return self._ask_once(request, self._deadline_s)
        until_s = time.monotonic() + self._wait_s
        while (left_s := until_s - time.monotonic()) > 0:
            if (response := self._ask_once(request, left_s)) is not None:
                return response
            if self._closed.wait(RETRY_S):
                return None
        raise Refusal(
            grpc.StatusCode.FAILED_PRECONDITION,
            f"its {self._service} service gave no answer in {self._wait_s:g} s "
            f"({self._status.name}); the server's log has the cause",
        )

    def _ask_once(self, request: Callable[[bool], object], within_s: float) -> Any:
        until_s = time.monotonic() + within_s
        self._tried.wait(within_s)
        self._tried.set()
        if (line := self._line) is None:
            return None
        (call, responses), fresh = line, line[0] is not self._used
        self._used = call
        call.send(request(fresh))
        try:
            return responses.get(timeout=max(until_s - time.monotonic(), 0))
        except Empty:
            self._line = None
            call.cancel()  # a late answer would be taken for the next frame's
            return None

    def close(self) -> None:
        self._closed.set()
        if line := self._line:
            line[0].cancel()

    def _run(self) -> None:
        reported = False
        while not self._closed.is_set():
            call = Call(self._connection, self._method)
            call.send(self._greeting)
            if (greeted := call.receive(GREETING_S)) is not None:
                self.greeted, reported = greeted, False
                self._serve(call)
            self._status = call.code()
            self._tried.set()
            # The other end closes a stream that idles, as flow's does while there is no hand.
            if call.code() is not grpc.StatusCode.DEADLINE_EXCEEDED and not self._closed.is_set():
                self._on_error()
                if not reported:
                    reported = True
                    _log.warning("No answer from %s: %s", self._service, call.error())
                self._closed.wait(RETRY_S)

    def _serve(self, call: Call) -> None:
        responses: SimpleQueue[Any] = SimpleQueue()
        self._line = call, responses
        self._tried.set()
        if self._closed.is_set():
            call.cancel()
        for response in iter(call.receive, None):
            responses.put(response)
        self._line = None
        responses.put(None)
