"""The SDK for a handloop server, and readers for videos, cameras and photos."""

from typing import TYPE_CHECKING

from handloop_types import (
    BONES,
    BadInputError,
    Detection,
    FrameResult,
    GestureSettings,
    Hand,
    HandloopError,
    Landmark,
)
from handloop_types.lazy import lazy_exports

if TYPE_CHECKING:
    from handloop_client.aio import AsyncClient, AsyncRenderer, AsyncSession, AsyncWatch
    from handloop_client.client import Client, SessionInfo
    from handloop_client.connection import Tls
    from handloop_client.display import Renderer
    from handloop_client.drawing import draw
    from handloop_client.errors import (
        DamagedVideoError,
        NoSuchSessionError,
        ServerError,
        ServerFullError,
        TakenOverError,
        UnavailableError,
    )
    from handloop_client.session import Session
    from handloop_client.stills import read_image
    from handloop_client.video import TimedImage, Video
    from handloop_client.watch import Watch

__all__ = [
    "BONES",
    "AsyncClient",
    "AsyncRenderer",
    "AsyncSession",
    "AsyncWatch",
    "BadInputError",
    "Client",
    "DamagedVideoError",
    "Detection",
    "FrameResult",
    "GestureSettings",
    "Hand",
    "HandloopError",
    "Landmark",
    "NoSuchSessionError",
    "Renderer",
    "ServerError",
    "ServerFullError",
    "Session",
    "SessionInfo",
    "TakenOverError",
    "TimedImage",
    "Tls",
    "UnavailableError",
    "Video",
    "Watch",
    "draw",
    "read_image",
]

# These load gRPC and PyAV, which `--help` should not wait for.
_LAZY = {
    "handloop_client.aio": ["AsyncClient", "AsyncRenderer", "AsyncSession", "AsyncWatch"],
    "handloop_client.client": ["Client", "SessionInfo"],
    "handloop_client.connection": ["Tls"],
    "handloop_client.display": ["Renderer"],
    "handloop_client.drawing": ["draw"],
    "handloop_client.errors": [
        "DamagedVideoError",
        "NoSuchSessionError",
        "ServerError",
        "ServerFullError",
        "TakenOverError",
        "UnavailableError",
    ],
    "handloop_client.session": ["Session"],
    "handloop_client.stills": ["read_image"],
    "handloop_client.video": ["TimedImage", "Video"],
    "handloop_client.watch": ["Watch"],
}

if not TYPE_CHECKING:  # or a checker would accept any name
    __getattr__, __dir__ = lazy_exports(globals(), _LAZY)
