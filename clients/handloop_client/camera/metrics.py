"""What the agent tells Prometheus. The only label is a camera's name, never its source."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from handloop_client.address import Address
from handloop_types import BadInputError

_MEANINGS = {
    "source_up": "1 while the camera gives frames",
    "server_up": "1 while the server answers the camera's frames",
    "taken_over": "1 once another stream has taken the session, and the camera has stopped",
    "idle": "1 while the rate is lowered for a still scene",
    "hands": "Hands in the last result",
    "last_frame_age_seconds": "Since the camera's last frame, or since the agent started",
    "lag_seconds": "From reading the last answered frame to its result",
    "frames_read_total": "Frames decoded",
    "frames_sent_total": "Frames that the server answered",
    "source_failures_total": "Times that the camera could not be opened, or stopped",
    "server_failures_total": "Times that the session could not be opened or resumed",
}


@dataclass
class Link:
    """To a camera, or to the server. One thread writes it."""

    up: bool = False
    frames: int = 0
    failures: int = 0


@dataclass
class CameraStatus:
    name: str
    source: Link = field(default_factory=Link)
    server: Link = field(default_factory=Link)
    last_frame_s: float = field(default_factory=time.monotonic)
    lag_s: float = 0.0
    hands: int = 0
    idle: bool = False
    taken_over: bool = False

    def values(self) -> dict[str, float]:
        return {
            "source_up": self.source.up and not self.taken_over,
            "server_up": self.server.up,
            "taken_over": self.taken_over,
            "idle": self.idle,
            "hands": self.hands if self.source.up and self.server.up else 0,
            "last_frame_age_seconds": time.monotonic() - self.last_frame_s,
            "lag_seconds": self.lag_s,
            "frames_read_total": self.source.frames,
            "frames_sent_total": self.server.frames,
            "source_failures_total": self.source.failures,
            "server_failures_total": self.server.failures,
        }


class _Cameras(Collector):
    def __init__(self, cameras: Sequence[CameraStatus]) -> None:
        self._cameras = cameras

    def collect(self) -> Iterator[Metric]:
        rows = {camera.name: camera.values() for camera in self._cameras}
        for key, meaning in _MEANINGS.items():
            kind = CounterMetricFamily if key.endswith("_total") else GaugeMetricFamily
            family = kind(f"handloop_camera_{key}", meaning, labels=["camera"])
            for name, values in rows.items():
                family.add_metric([name], values[key])
            yield family


@contextmanager
def serving_metrics(cameras: Sequence[CameraStatus], address: Address) -> Iterator[None]:
    registry = CollectorRegistry()
    registry.register(_Cameras(cameras))
    try:
        server, _ = start_http_server(address.port, address.host.strip("[]"), registry)
    except OSError as error:
        raise BadInputError(f"cannot serve metrics on {address}: {error.strerror}") from error
    logging.getLogger("handloop").info(
        "Metrics are at http://%s:%d/metrics", address.host, server.server_port
    )
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()
