"""The frames of one session that are on their way, and the stream that carries them."""

import logging
import threading
from collections import deque
from concurrent.futures import Future

from handloop_client.connection import Call, Connection
from handloop_client.errors import ServerError, UnavailableError
from handloop_client.servers import Servers
from handloop_protos.results import result_from_message
from handloop_protos.v1.tracking_pb2 import OpenSession, TrackRequest, TrackResponse
from handloop_protos.v1.tracking_pb2_grpc import TrackingServiceStub
from handloop_types import BadInputError, FrameResult, HandloopError

MOST_IN_FLIGHT = 8
_CLOSE_WAIT_S = 2.0
_MOST_TRIES = 5  # streams that end before one frame is answered: it may be what ends them

Pending = Future[FrameResult | None]

_log = logging.getLogger("handloop")


class Pipeline:
    """When its stream breaks, it opens the session elsewhere and sends the unanswered frames again.

    Attributes:
        opened: What the server said when the session was last opened.
        call: The latest stream.
    """

    def __init__(self, servers: Servers, opening: OpenSession) -> None:
        self._servers, self._opening = servers, opening
        self._pending: deque[tuple[TrackRequest, Pending]] = deque()
        self._changed = threading.Condition()
        self._stop = threading.Event()
        self._error: HandloopError | None = None
        self._tries = 0
        self.call = servers.reach(self._open)
        self._reader = threading.Thread(target=self._run, name="handloop-session", daemon=True)
        self._reader.start()

    def send(self, request: TrackRequest, timeout_s: float) -> Pending | None:
        """None if there was no room in time."""
        future: Pending = Future()
        future.set_running_or_notify_cancel()  # it cannot be taken back
        with self._changed:
            if not self._changed.wait_for(lambda: len(self._pending) < MOST_IN_FLIGHT, timeout_s):
                return None
            if self._error is not None:
                raise type(self._error)(*self._error.args)
            self._pending.append((request, future))
            self.call.send(request)
            self._changed.notify_all()
        return future

    def close(self, timeout_s: float) -> None:
        """Wait for what was sent, and for the server to store the session and let it go."""
        with self._changed:
            self._changed.wait_for(lambda: not self._pending, timeout_s)
        self._fail(ServerError("the session is closed"))
        self.call.finish()
        self._reader.join(_CLOSE_WAIT_S)
        self.call.cancel()

    def abandon(self, error: HandloopError) -> None:
        self._fail(error)
        self.call.cancel()

    def _open(self, connection: Connection, within_s: float) -> Call:
        call = Call(connection, TrackingServiceStub(connection.channel).Track)
        call.send(TrackRequest(open=self._opening))
        if (response := call.receive(within_s)) is None:
            raise call.error()
        self.opened = response.opened
        self._opening.seen.MergeFrom(self.opened.progress)
        return call

    def _run(self) -> None:
        try:
            while True:
                for response in iter(self.call.receive, None):
                    self._deliver(response)
                error, self._tries = self.call.error(), self._tries + 1
                if not isinstance(error, UnavailableError) or self._tries > _MOST_TRIES:
                    raise error
                self._resume()
        except HandloopError as error:
            self._fail(error)

    def _resume(self) -> None:
        # Not before there is a frame to send, or an idle client would take its session back.
        with self._changed:
            self._changed.wait_for(lambda: self._pending or self._error)
        call = self._servers.reach(self._open, self._stop, wait_for_room=True)
        with self._changed:
            self.call = call
            for request, _ in self._pending:
                call.send(request)
        if self._stop.is_set():
            call.cancel()
        elif not self.opened.resumed:
            _log.warning("The session goes on at %s, without what it had learned", call.address)

    def _deliver(self, response: TrackResponse) -> None:
        result, seen, self._tries = response.result, self._opening.seen, 0
        seen.hand_id = max([seen.hand_id, *(hand.id for hand in result.hands)])
        seen.event = max(seen.event, result.gestures.last_event)
        seen.frames = result.frame + 1 if response.HasField("result") else seen.frames
        with self._changed:
            if self._error is not None:
                return
            count = 1 + result.dropped + response.error.dropped
            *dropped, answered = (self._pending.popleft()[1] for _ in range(count))
            self._changed.notify_all()
        for future in dropped:
            future.set_result(None)
        if response.HasField("error"):
            answered.set_exception(BadInputError(response.error.message))
        else:
            answered.set_result(result_from_message(result))

    def _fail(self, error: HandloopError) -> None:
        self._stop.set()
        with self._changed:
            self._error = self._error or error
            waiting, self._pending = self._pending, deque()
            self._changed.notify_all()
        for _, future in waiting:
            future.set_exception(self._error)
