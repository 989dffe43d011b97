"""The SDK for a handloop server, and readers for videos, cameras and photos."""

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

# These load gRPC and PyAV, which `--help` should not wait for.
lazy from handloop_client.aio import AsyncClient, AsyncRenderer, AsyncSession, AsyncWatch
lazy from handloop_client.client import Client, SessionInfo
lazy from handloop_client.connection import Tls
lazy from handloop_client.display import Renderer
lazy from handloop_client.drawing import draw
lazy from handloop_client.errors import (
    DamagedVideoError,
    NoSuchSessionError,
    ServerError,
    ServerFullError,
    TakenOverError,
    UnavailableError,
)
lazy from handloop_client.session import Session
lazy from handloop_client.stills import read_image
lazy from handloop_client.video import TimedImage, Video
lazy from handloop_client.watch import Watch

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
