"""Making each session's tracker, with detection and flow here or on other servers."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, NamedTuple, Protocol

import grpc

from handloop.detection.forest.trees import Forest
from handloop.detection.neural.networks import NoNetworks, Reader, Searcher, proposal_net_path
from handloop.models.landmarks import landmark_net_path
from handloop.models.store import models_fingerprint
from handloop.serving.refusal import Refusal
from handloop.serving.remote import RemoteFlow, RemoteForest, RemoteNetworks
from handloop.serving.settings import ServerSettings
from handloop.serving.upstream import Upstream
from handloop.sessions.session import Remembering
from handloop.tracking.tracker import Tracker
from handloop_client.connection import Connection, Tls
from handloop_client.credentials import read_token
from handloop_client.wire_images import image_from_message
from handloop_protos.gestures import gesture_settings_from_message
from handloop_protos.limits import LONGEST_WAIT_S
from handloop_protos.results import result_to_message
from handloop_protos.selection import selection_from_message
from handloop_protos.v1.detection_pb2_grpc import DetectionServiceStub
from handloop_protos.v1.flow_pb2 import FlowRequest
from handloop_protos.v1.flow_pb2_grpc import FlowServiceStub
from handloop_protos.v1.tracking_pb2 import Frame, OpenSession
from handloop_protos.v1.types_pb2 import FrameResult
from handloop_types import BadInputError
from handloop_types.selection import USUAL_FOV_DEG

FLOW_SHARE = 1 / 3  # of a frame's deadline; detection has the rest

OnEnd = Callable[[Callable[[], None]], None]
"""Is given what has to be called when the session's stream ends."""


class Tracked(NamedTuple):
    result: FrameResult
    seconds: dict[str, float]
    """By stage."""


class SessionTracker(Remembering, Protocol):
    """A session's tracker, in this process or in a worker."""

    models: str
    """A fingerprint of its models, and of its detection service's."""

    def track(self, frame: Frame, arrived_s: float) -> Tracked:
        """`arrived_s` is on `time.perf_counter`, which all of a machine's processes share."""


class Trackers:
    """Those of this process.

    Args:
        on_error: Is given the name of a service that has failed a call.
        turn: Each frame holds it while it is tracked.
    """

    def __init__(
        self,
        settings: ServerSettings,
        on_error: Callable[[str], object],
        turn: AbstractContextManager[Any] | None = None,
    ) -> None:
        self._settings, self._on_error, self._turn = settings, on_error, turn or nullcontext()
        self._forest = Forest.load(settings.models)
        # Made now, so that a bad profile or model folder is refused at the start.
        self._first: Tracker | None = Tracker(
            settings.profile, models=settings.models, networks=NoNetworks()
        )
        _load_networks(settings)
        token = read_token(settings.upstream_token_file) if settings.upstream_token_file else None
        tls = None
        if settings.upstream_ca:
            tls = Tls(settings.upstream_ca, settings.tls_cert, settings.tls_key)
        self._detection, self._flow = (
            Connection(address, token, tls) if address else None
            for address in (settings.detection, settings.flow)
        )

    def warm_up(self) -> None:
        first, self._first = self._first, None
        if first:
            first.warm_up()

    def make(self, opening: OpenSession, on_end: OnEnd) -> SessionTracker:
        if not 0 <= opening.wait_s <= LONGEST_WAIT_S:
            raise BadInputError(f"wait_s must be from 0 to {LONGEST_WAIT_S:g} seconds")
        if opening.wait_s and opening.session_id:  # while a frame waits, nothing can be stored
            raise BadInputError("wait_s is for a private session; leave out the name")
        options = {
            "seed": opening.seed,
            "mirror": opening.mirror,
            "context_masks": opening.outputs.context,
            "gestures": gesture_settings_from_message(opening.gestures),
            "fov_deg": opening.fov_deg if opening.HasField("fov_deg") else USUAL_FOV_DEG,
            **vars(selection_from_message(opening.selection)),
        }

        def upstream(name: str, to: Connection, call: Any, hello: object, share: float) -> Upstream:
            deadline_s, on_error = share * self._settings.deadline_ms / 1000, self._on_error
            made = Upstream(
                name, to, call, hello, deadline_s, partial(on_error, name), opening.wait_s
            )
            on_end(made.close)
            return made

        profile, detection = self._settings.profile, None
        if self._detection:
            survey = DetectionServiceStub(self._detection.channel).Survey
            greeting = RemoteForest.greeting(profile, self._forest)
            detection = upstream("detection", self._detection, survey, greeting, 1 - FLOW_SHARE)
            if profile == "classic":
                options["forest"] = RemoteForest(detection, self._forest)
            else:
                options["networks"] = RemoteNetworks(detection, Reader(self._settings.models))
        if self._flow:
            flow = FlowServiceStub(self._flow.channel).Flow
            source = upstream("flow", self._flow, flow, FlowRequest(), FLOW_SHARE)
            options["flow"] = RemoteFlow(source)
        return _Served(self._settings, options, detection, bool(opening.wait_s), self._turn)

    def close(self) -> None:
        for connection in filter(None, (self._detection, self._flow)):
            connection.close()


def _load_networks(settings: ServerSettings) -> None:
    """Only those that this process runs on video, since each takes 15 MB."""
    if settings.profile == "classic":
        return
    proposal_net_path(settings.models)
    landmark_net_path(settings.models)
    if settings.runs("detection") or not settings.detection:
        Searcher(settings.models)
    if settings.runs("tracking"):
        Reader(settings.models)


class _Served(Tracker):
    """With `steady`, every result comes from the models that it began with."""

    def __init__(
        self,
        settings: ServerSettings,
        options: dict[str, Any],
        detection: Upstream | None,
        steady: bool,
        turn: AbstractContextManager[Any],
    ) -> None:
        super().__init__(settings.profile, models=settings.models, **options)
        self._detection, self._steady, self._turn = detection, steady, turn
        self._own_models = models_fingerprint(settings.models)
        if detection:
            detection.wait_until_tried()
        self.models = self._models_now()

    def track(self, frame: Frame, arrived_s: float) -> Tracked:
        started_s = time.perf_counter()
        image = image_from_message(frame.image)
        decode_s = time.perf_counter() - started_s
        with self._turn:
            queue_s = time.perf_counter() - arrived_s - decode_s
            result = result_to_message(self.update(image, frame.time_s))
        if self._steady and self._models_now() != self.models:
            raise Refusal(
                grpc.StatusCode.FAILED_PRECONDITION,
                "its detection service has other models than when the session was opened",
            )
        return Tracked(result, {"queue": queue_s, "decode": decode_s, **self.stopwatch.seconds})

    def _models_now(self) -> str:
        greeted = self._detection and self._detection.greeted
        own, theirs = self._own_models, greeted.models if greeted else ""
        return own if theirs in ("", own) else f"{own}+{theirs}"
