"""The `Track` and `Watch` streams."""

import copy
import logging
import time
import uuid
from collections.abc import Iterator
from functools import cache

import grpc

from handloop.detection.forest.trees import Forest
from handloop.serving import streams
from handloop.serving.admin import SessionAdmin
from handloop.serving.auth import Tokens
from handloop.serving.metrics import Metrics
from handloop.serving.refusal import stopping
from handloop.serving.registry import Lease, SessionRegistry
from handloop.serving.settings import ServerSettings
from handloop.serving.streams import Arrival, Stream, Streams, when_done
from handloop.serving.trackers import SessionTracker, Trackers
from handloop.serving.watching import Watchers, watched
from handloop.serving.workers import Workers
from handloop.sessions.encoding import progress_of
from handloop.sessions.session import Session
from handloop.sessions.store import SessionKey
from handloop_protos.limits import MAX_COUNT, WATCH_BACKLOG, check_session_id
from handloop_protos.v1 import tracking_pb2 as pb
from handloop_protos.v1.tracking_pb2_grpc import TrackingServiceServicer
from handloop_protos.v1.types_pb2 import FrameResult
from handloop_types import BadInputError

_USUAL_OUTPUTS = pb.Outputs(landmarks=True, contour=True)

_log = logging.getLogger(__name__)


class TrackingService(SessionAdmin, TrackingServiceServicer):
    def __init__(
        self,
        settings: ServerSettings,
        trackers: Trackers | Workers,
        registry: SessionRegistry,
        watchers: Watchers,
        open_streams: Streams,
        tokens: Tokens,
        metrics: Metrics,
    ) -> None:
        super().__init__(registry, tokens, Forest.load(settings.models))
        self._profile, self._trackers, self._watchers = settings.profile, trackers, watchers
        self._streams, self._metrics = open_streams, metrics
        # Looking a label up takes longer than counting.
        self._frames, self._stages = cache(metrics.frames.labels), cache(metrics.stages.labels)
        self._latency = metrics.latency.labels("tracking")

    def Track(
        self, request_iterator: Iterator[pb.TrackRequest], context: grpc.ServicerContext
    ) -> Iterator[pb.TrackResponse]:
        stream: Stream[pb.TrackRequest] = self._streams.open("Track", context)
        stream.read(request_iterator, live=lambda first: first.open.live)
        first = stream.next(streams.OPEN_WITHIN_S)
        if first is None or not first.item.HasField("open"):
            raise BadInputError("a stream must start with `open`")
        opening = first.item.open
        outputs = opening.outputs if opening.HasField("outputs") else _USUAL_OUTPUTS
        lease, tracker = self._open(opening, stream, context)
        opened = pb.SessionOpened(
            resumed=lease.session.resumed,
            profile=self._profile,
            models=tracker.models,
            progress=pb.Progress(**vars(lease.session.progress())),
        )
        yield pb.TrackResponse(opened=opened)
        while arrival := stream.next(self._streams.idle_s):
            self._streams.tracked = True
            response = self._answer(arrival, lease, tracker, outputs)
            if lease.closed:  # its state has been handed on, perhaps without this frame
                raise copy.copy(stream.mailbox.error) or stopping()
            yield response
        self._registry.release(lease, wait=True)  # before the client hears that it has ended

    def Watch(
        self, request: pb.WatchRequest, context: grpc.ServicerContext
    ) -> Iterator[pb.WatchResponse]:
        key = self._key(request.session_id, context)
        stream = self._streams.open("Watch", context, WATCH_BACKLOG, drops=True)
        self._watchers.add(key, stream)
        when_done(context, lambda: self._watchers.remove(key, stream))
        context.send_initial_metadata((("watching", key.name),))
        if request.confirm:
            yield pb.WatchResponse()
        for result in watched(stream):
            yield pb.WatchResponse(result=result)

    def _open(
        self,
        opening: pb.OpenSession,
        stream: Stream[pb.TrackRequest],
        context: grpc.ServicerContext,
    ) -> tuple[Lease, SessionTracker]:
        if opening.session_id:
            check_session_id(opening.session_id)
        seen = progress_of(opening.seen)
        if max(vars(seen).values()) >= MAX_COUNT:
            raise BadInputError("the counts in `seen` must be below 2**53")
        # No client can name a private session: its key is not of the allowed form.
        key = SessionKey(self._tokens.caller(context), opening.session_id or f"~{uuid.uuid4()}")
        self._registry.check_room(key)
        tracker = self._trackers.make(opening, lambda close: when_done(context, close))
        on_corrupt = self._metrics.store_errors.labels("corrupt").inc
        session = Session(key, tracker, self._forest, seen, on_corrupt)
        lease = Lease(session, not opening.session_id, stream.end)
        self._registry.acquire(lease)
        when_done(context, lambda: self._registry.release(lease))
        _log.info("Session opened", extra=session.log_fields | {"resumed": session.resumed})
        return lease, tracker

    def _answer(
        self,
        arrival: Arrival[pb.TrackRequest],
        lease: Lease,
        tracker: SessionTracker,
        outputs: pb.Outputs,
    ) -> pb.TrackResponse:
        if arrival.dropped:
            self._frames("dropped").inc(arrival.dropped)
        try:
            result = self._track(arrival, lease, tracker)
        except BadInputError as error:
            self._frames("refused").inc()
            return pb.TrackResponse(
                error=pb.FrameError(message=str(error), dropped=arrival.dropped)
            )
        except Exception:
            self._registry.discard(lease)  # it stopped half way through a frame
            raise
        result.dropped, lease.hands = arrival.dropped, len(result.hands)
        for hand in result.hands:
            if not outputs.landmarks:
                hand.ClearField("landmarks")
                hand.details.ClearField("depths")
                hand.details.ClearField("world_landmarks")
            if not outputs.contour:
                hand.ClearField("contour")
        if not (lease.private or lease.closed):
            self._watchers.tell(lease.session.key, result)
        self._frames("degraded" if result.degraded else "tracked").inc()
        self._latency.observe(time.perf_counter() - arrival.arrived_s)
        return pb.TrackResponse(result=result)

    def _track(
        self, arrival: Arrival[pb.TrackRequest], lease: Lease, tracker: SessionTracker
    ) -> FrameResult:
        if not arrival.item.HasField("frame"):
            raise BadInputError("the session is open; send a frame")
        frame = arrival.item.frame
        if not frame.HasField("time_s"):
            raise BadInputError("the frame has no time_s")
        with lease.session.busy:
            result, stages = tracker.track(frame, arrival.arrived_s)
        for stage, seconds in stages.items():
            self._stages(stage).observe(seconds)
        return result
