"""What the agent's TOML file holds. docs/camera.md describes each key."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from handloop_client.address import Address
from handloop_client.sources.names import kind_of
from handloop_client.video import STREAM_TIMEOUT_S
from handloop_protos.limits import NAME
from handloop_types import BadInputError, Box, GestureSettings
from handloop_types.selection import USUAL_FOV_DEG, Selection, checked_fov

Rate = Annotated[float, Meta(ge=0.1, le=240)]
Seconds = Annotated[float, Meta(gt=0, le=3600)]


@dataclass(frozen=True)
class CameraSettings:
    name: str
    source: str | Annotated[int, Meta(ge=0)] = field(repr=False)  # it may hold a password
    mirror: bool = False
    max_side: Annotated[int, Meta(ge=64, le=4000)] = 1920  # any less loses far hands in 1080p
    jpeg_quality: Annotated[int, Meta(ge=1, le=100)] = 80
    fps: Rate = 30.0
    idle_fps: Rate = 2.0
    idle_after_s: Seconds = 3.0
    timeout_s: Seconds = STREAM_TIMEOUT_S
    gestures: GestureSettings | None = None
    ca_file: Path | None = None
    max_hands: int | None = None
    min_score: float = 0.0
    region: Box | None = None
    ignore: tuple[Box, ...] = ()
    fov_deg: float = USUAL_FOV_DEG

    def __post_init__(self) -> None:
        if not NAME.fullmatch(self.name):  # not quoted, since it may be a misplaced URL
            raise BadInputError(
                "`name` must be 1 to 64 of A-Z, a-z, 0-9, dot, dash and underscore, starting with "
                "a letter or digit; a URL goes in `source`"
            )
        kind_of(str(self.source))
        checked_fov(self.fov_deg)
        self.selection()

    def selection(self, scale: float = 1.0) -> Selection:
        """For frames that are scaled by that much. The file's boxes are in the source's pixels."""

        def scaled(box: Box) -> Box:
            return scale * box[0], scale * box[1], scale * box[2], scale * box[3]

        region = scaled(self.region) if self.region else None
        return Selection(self.max_hands, self.min_score, region, map(scaled, self.ignore))


@dataclass(frozen=True)
class AgentSettings:
    camera: Annotated[tuple[CameraSettings, ...], Meta(min_length=1)]
    server: str = "localhost:50051"
    token_file: Path | None = None
    tls: bool = False
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    metrics: Annotated[int, Meta(ge=0, le=65535)] | str | None = None
    public_metrics: bool = False

    def __post_init__(self) -> None:
        names = [camera.name for camera in self.camera]
        for name in names:
            if names.count(name) > 1:
                raise BadInputError(f"two cameras are named {name}; give each a name of its own")
        for key, value in ("server", self.server), ("metrics", str(self.metrics)):
            if "/" in value or "@" in value:  # an address's own error would quote it
                raise BadInputError(f"`{key}` must be HOST:PORT; a URL goes in a camera's `source`")
        address = self.metrics_address
        if address and not (address.is_loopback or self.public_metrics):
            raise BadInputError(
                f"metrics: {address} is not a loopback address; set public_metrics = true to let "
                "anyone who can reach it read them"
            )

    @property
    def metrics_address(self) -> Address | None:
        if isinstance(self.metrics, int):
            return Address("127.0.0.1", self.metrics)
        return None if self.metrics is None else Address.parse(self.metrics)
