"""Making each session's tracker, with detection and flow here or on other servers."""

from __future__ import annotations

from collections.abc import Callable

from handloop.detection.forest.trees import Forest
from handloop.models.store import models_fingerprint
from handloop.serving.metrics import Metrics
from handloop.serving.remote import RemoteFlow, RemoteForest, RemoteNetworks
from handloop.serving.settings import ServerSettings
from handloop.serving.upstream import Upstream
from handloop.tracking.tracker import Tracker
from handloop_client.connection import Connection, Tls
from handloop_client.credentials import read_token
from handloop_protos.gestures import gesture_settings_from_message
from handloop_protos.limits import LONGEST_WAIT_S
from handloop_protos.selection import selection_from_message
from handloop_protos.v1.detection_pb2_grpc import DetectionServiceStub
from handloop_protos.v1.flow_pb2 import FlowRequest
from handloop_protos.v1.flow_pb2_grpc import FlowServiceStub
from handloop_protos.v1.tracking_pb2 import OpenSession
from handloop_types import BadInputError
from handloop_types.selection import USUAL_FOV_DEG

FLOW_SHARE = 1 / 3  # of a frame's deadline; detection has the rest


class Trackers:
    def __init__(self, settings: ServerSettings, metrics: Metrics) -> None:
        self.profile, self.forest = settings.profile, Forest.load(settings.models)
        self._settings, self._errors = settings, metrics.upstream_errors
        token = read_token(settings.upstream_token_file) if settings.upstream_token_file else None
        tls = None
        if settings.upstream_ca:
            tls = Tls(settings.upstream_ca, settings.tls_cert, settings.tls_key)
        self._detection, self._flow = (
            Connection(address, token, tls) if address else None
            for address in (settings.detection, settings.flow)
        )

    def make(self, opening: OpenSession, on_end: Callable[[Callable[[], None]], None]) -> Tracker:
        """`on_end` is given what has to be closed with the session's stream."""
        if not 0 <= opening.wait_s <= LONGEST_WAIT_S:
            raise BadInputError(f"wait_s must be from 0 to {LONGEST_WAIT_S:g} seconds")
        if opening.wait_s and opening.session_id:  # while a frame waits, nothing can be stored
            raise BadInputError("wait_s is for a private session; leave out the name")
        gestures = gesture_settings_from_message(opening.gestures)
        selection = selection_from_message(opening.selection)
        deadline_s, forest, networks, flow = self._settings.deadline_ms / 1000, None, None, None
        if self._detection:
            survey = DetectionServiceStub(self._detection.channel).Survey
            greeting = RemoteForest.greeting(self.profile, self.forest)
            wait_s = (1 - FLOW_SHARE) * deadline_s
            upstream = Upstream(
                "detection", self._detection, survey, greeting, wait_s, self._errors, opening.wait_s
            )
            on_end(upstream.close)
            if self.profile == "classic":
                forest = RemoteForest(upstream, self.forest)
            else:
                networks = RemoteNetworks(upstream)
        if self._flow:
            method, wait_s = FlowServiceStub(self._flow.channel).Flow, FLOW_SHARE * deadline_s
            source = Upstream(
                "flow", self._flow, method, FlowRequest(), wait_s, self._errors, opening.wait_s
            )
            on_end(source.close)
            flow = RemoteFlow(source)
        return Tracker(
            self.profile,
            models=self._settings.models,
            seed=opening.seed,
            mirror=opening.mirror,
            context_masks=opening.outputs.context,
            gestures=gestures,
            fov_deg=opening.fov_deg if opening.HasField("fov_deg") else USUAL_FOV_DEG,
            **vars(selection),
            forest=forest,
            networks=networks,
            flow=flow,
        )

    def fingerprint(self) -> str:
        """Of the models that a tracker made now would use."""
        return models_fingerprint(self._settings.models)

    def close(self) -> None:
        for connection in filter(None, (self._detection, self._flow)):
            connection.close()
