"""The connection to one server, or to several that share their sessions."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args
from weakref import WeakSet

from handloop_client.connection import Call, Connection, Tls
from handloop_client.display import Renderer
from handloop_client.pipeline import Pipeline
from handloop_client.servers import Servers
from handloop_client.session import Session
from handloop_client.stills import Image
from handloop_client.watch import Watch
from handloop_client.wire_images import image_to_message
from handloop_protos.display import warp_from_pages
from handloop_protos.geometry import box_to_message, points_from_message
from handloop_protos.gestures import gesture_settings_to_message
from handloop_protos.limits import check_session_id
from handloop_protos.results import detection_from_message
from handloop_protos.selection import selection_to_message
from handloop_protos.v1 import tracking_pb2
from handloop_protos.v1.detection_pb2 import DetectRequest
from handloop_protos.v1.detection_pb2_grpc import DetectionServiceStub
from handloop_protos.v1.display_pb2 import GetWarpRequest, ListProfilesRequest
from handloop_protos.v1.display_pb2_grpc import DisplayServiceStub
from handloop_protos.v1.flow_pb2 import FlowRequest
from handloop_protos.v1.flow_pb2_grpc import FlowServiceStub
from handloop_protos.v1.tracking_pb2_grpc import TrackingServiceStub
from handloop_types import BadInputError, Box, Detection, FlowField, GestureSettings, WarpTable
from handloop_types.gestures import check_gesture_settings
from handloop_types.selection import USUAL_FOV_DEG, Selection, checked_fov

Output = Literal["landmarks", "contour", "context"]
CONNECT_TIMEOUT_S, TIMEOUT_S = 10.0, 120.0


@dataclass(frozen=True)
class SessionInfo:
    name: str
    saved_s: float
    """When this was so, in seconds since 1970."""
    frames: int
    last_hand_id: int
    last_event: int
    hand_ids: tuple[int, ...]
    """The hands that it follows, or has just lost."""
    colour_trust: float
    """From 0 to 1."""
    learned_leaves: int


class Client:
    """A connection to `handloop serve`, which any number of sessions and threads may share.

    Args:
        address: HOST:PORT, or several in a list or with commas.
        connect_timeout_s: For how long to keep trying when no server answers.
        timeout_s: How long a frame waits for its result. The default outlasts a new server's
            one-off compilation.
    """

    def __init__(
        self,
        address: str | Sequence[str],
        *,
        token: str | None = None,
        tls: Tls | None = None,
        connect_timeout_s: float = CONNECT_TIMEOUT_S,
        timeout_s: float = TIMEOUT_S,
    ) -> None:
        if not (connect_timeout_s > 0 and timeout_s > 0):
            raise BadInputError("a timeout must be more than 0 seconds")
        self.timeout_s = min(timeout_s, 1e6)  # locks cannot wait for an infinite time
        self._servers = Servers(address, token, tls, connect_timeout_s)
        self._open: WeakSet[Session | Watch] = WeakSet()

    def session(
        self,
        name: str | None = None,
        *,
        mirror: bool = False,
        seed: int = 0,
        live: bool = False,
        outputs: Collection[Output] = ("landmarks", "contour"),
        jpeg_quality: int | None = None,
        gestures: GestureSettings | None = None,
        wait_s: float = 0.0,
        max_hands: int | None = None,
        min_score: float = 0.0,
        region: Box | None = None,
        ignore: Iterable[Box] = (),
        fov_deg: float = USUAL_FOV_DEG,
    ) -> Session:
        """Start a session, or go on with the one of that name.

        Args:
            name: Takes the session over from any stream that holds it. None gives a private
                session, which ends when it is closed.
            mirror: As for `handloop.Tracker`.
            seed: As for `handloop.Tracker`.
            live: Let the server drop a frame that is still waiting when a newer one comes.
            outputs: What each hand comes with, beyond its box.
            jpeg_quality: From 1 to 100, to send frames as JPEG. By default they go without loss,
                and the results equal the library's.
            gestures: As for `handloop.Tracker`.
            wait_s: For a recording, in a private session: how long, up to 60 s, a frame waits for
                the server's detection or flow. Then the session fails, so no result is degraded.
            max_hands, min_score, region, ignore, fov_deg: As for `handloop.Tracker`.
        """
        if name is not None:
            check_session_id(name)
        if not (isinstance(seed, int) and 0 <= seed < 2**64):
            raise BadInputError(f"seed must be a whole number from 0 to 2**64 - 1, not {seed!r}")
        if not (jpeg_quality is None or jpeg_quality in range(1, 101)):
            raise BadInputError(f"jpeg_quality must be from 1 to 100, not {jpeg_quality!r}")
        if not set(outputs) <= set(get_args(Output)):
            raise BadInputError(f"outputs must be some of {get_args(Output)}, not {outputs!r}")
        opening = tracking_pb2.OpenSession(
            session_id=name,
            mirror=mirror,
            seed=seed,
            live=live,
            outputs=tracking_pb2.Outputs(**dict.fromkeys(outputs, True)),
            gestures=gesture_settings_to_message(check_gesture_settings(gestures)),
            wait_s=wait_s,
            selection=selection_to_message(Selection(max_hands, min_score, region, ignore)),
            fov_deg=checked_fov(fov_deg),
        )
        quality = None if jpeg_quality is None else int(jpeg_quality)
        session = Session(Pipeline(self._servers, opening), quality, self.timeout_s)
        self._open.add(session)
        return session

    def watch(self, name: str) -> Watch:
        """The results of a session from now on, whichever worker has it. It need not exist yet."""
        check_session_id(name)
        watch = Watch(self._servers, name)
        self._open.add(watch)
        return watch

    def detect(
        self, image: Image, min_score: float | None = None, *, fov_deg: float = USUAL_FOV_DEG
    ) -> list[Detection]:
        """As `handloop.Detector.detect`."""
        request = DetectRequest(
            image=image_to_message(image), min_score=min_score, fov_deg=checked_fov(fov_deg)
        )
        response = self._servers.ask(
            lambda to: DetectionServiceStub(to).Detect, request, self.timeout_s
        )
        return [detection_from_message(found) for found in response.detections]

    def flow(self, before: Image, after: Image, regions: Iterable[Box] = ()) -> FlowField:
        """As `handloop.sparse_flow`."""
        request = FlowRequest(
            before=image_to_message(before),
            after=image_to_message(after),
            regions=map(box_to_message, regions),
        )

        def attempt(connection: Connection, _: float) -> FlowField:
            call = Call(connection, FlowServiceStub(connection.channel).Flow)
            call.send(request)
            call.finish()
            if (response := call.receive(self.timeout_s)) is None:
                raise call.error()
            return FlowField(*map(points_from_message, (response.points, response.vectors)))

        return self._servers.reach(attempt)

    def display_profiles(self) -> dict[str, str]:
        """The TOML text of each display profile that the server ships, by name."""
        response = self._servers.ask(
            lambda to: DisplayServiceStub(to).ListProfiles, ListProfilesRequest(), self.timeout_s
        )
        return dict(sorted(response.profiles.items()))

    def warp(self, profile: str) -> WarpTable:
        """The table for a display profile: a shipped name or TOML text, never a path."""
        return warp_from_pages(
            lambda row: self._servers.ask(
                lambda to: DisplayServiceStub(to).GetWarp,
                GetWarpRequest(profile=profile, first_row=row),
                self.timeout_s,
            )
        )

    def renderer(self, profile: str) -> Renderer:
        """Have the server apply that table to content frames."""
        return Renderer(self._servers, profile, self.timeout_s)

    def list_sessions(self) -> list[str]:
        return list(self._admin("ListSessions").session_ids)

    def inspect_session(self, name: str) -> SessionInfo:
        found = self._admin("GetSession", name)
        counts = found.progress.frames, found.progress.hand_id, found.progress.event
        learned = found.colour_trust, found.learned_leaves
        return SessionInfo(name, found.saved_s, *counts, tuple(found.hand_ids), *learned)

    def reset_session(self, name: str) -> None:
        """Make it forget its hands and what it has learned. Its stream goes on."""
        self._admin("ResetSession", name)

    def delete_session(self, name: str) -> None:
        """End its stream, and remove what is stored."""
        self._admin("DeleteSession", name)

    def close(self) -> None:
        """Close the connection, and every session and watch still open on it."""
        for opened in list(self._open):
            opened.close()
        self._servers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _admin(self, method: str, name: str | None = None) -> Any:
        request = getattr(tracking_pb2, f"{method}Request")()
        if name is not None:
            check_session_id(name)
            request.session_id = name
        return self._servers.ask(
            lambda to: getattr(TrackingServiceStub(to), method), request, self.timeout_s
        )
