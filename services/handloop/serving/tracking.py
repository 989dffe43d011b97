"""The `Track` stream."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator

import grpc

from handloop.serving.registry import (
    Lease,
    OptionsDifferError,
    ServerFullError,
    SessionOptions,
    SessionRegistry,
    TakenOverError,
)
from handloop_client.wire_images import image_from_message
from handloop_protos.limits import check_session_id
from handloop_protos.results import result_to_message
from handloop_protos.v1.tracking_pb2 import FrameError, SessionOpened, TrackRequest, TrackResponse
from handloop_protos.v1.tracking_pb2_grpc import TrackingServiceServicer
from handloop_types import BadInputError

OPEN_WITHIN_S = 10.0  # until it has a session, a stream holds a thread that no limit counts

_log = logging.getLogger(__name__)


class TrackingService(TrackingServiceServicer):
    def __init__(self, registry: SessionRegistry, profile: str, warm: threading.Event) -> None:
        self._registry = registry
        self._profile = profile
        self._warm = warm

    def Track(
        self, request_iterator: Iterator[TrackRequest], context: grpc.ServicerContext
    ) -> Iterator[TrackResponse]:
        lease = self._open(request_iterator, context)
        # A cancelled stream's generator is dropped, not resumed, so it cannot be left to clean up.
        if not context.add_callback(lambda: self._registry.release(lease)):
            self._registry.release(lease)
        yield TrackResponse(opened=SessionOpened(resumed=lease.resumed, profile=self._profile))
        self._warm.wait()
        for request in request_iterator:
            yield self._answer(request, lease, context)
        self._registry.release(lease)  # before the client hears that the stream has ended

    def _open(self, requests: Iterator[TrackRequest], context: grpc.ServicerContext) -> Lease:
        deadline = threading.Timer(OPEN_WITHIN_S, context.cancel)
        deadline.start()
        try:
            first = next(requests, TrackRequest())
        finally:
            deadline.cancel()
        try:
            if not first.HasField("open"):
                raise BadInputError("a stream must start with `open`")
            if first.open.session_id:
                check_session_id(first.open.session_id)
            options = SessionOptions(first.open.mirror, first.open.seed)
            return self._registry.acquire(first.open.session_id, options, context.cancel)
        except BadInputError as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
        except OptionsDifferError as error:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))
        except ServerFullError as error:
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, str(error))

    def _answer(
        self, request: TrackRequest, lease: Lease, context: grpc.ServicerContext
    ) -> TrackResponse:
        try:
            if not request.HasField("frame"):
                raise BadInputError("the session is open; send a frame")
            if not request.frame.HasField("time_s"):
                raise BadInputError("the frame has no time_s")
            result = lease.update(image_from_message(request.frame.image), request.frame.time_s)
        except BadInputError as error:
            return TrackResponse(error=FrameError(message=str(error)))
        except TakenOverError as error:
            context.abort(grpc.StatusCode.CANCELLED, str(error))
        except Exception:
            # The tracker stopped half way through a frame. Resuming it could fail for ever.
            _log.exception("A frame failed, and its session was dropped")
            self._registry.release(lease, keep=False)
            context.abort(grpc.StatusCode.INTERNAL, "the tracker failed; see the server's log")
        return TrackResponse(result=result_to_message(result))
