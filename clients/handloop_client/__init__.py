"""The SDK for a handloop server, and readers for video files and photos."""

from handloop_client.client import Client, SessionInfo
from handloop_client.connection import Tls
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
from handloop_types import BadInputError, FrameResult, Hand, HandloopError

__all__ = [
    "BadInputError",
    "Client",
    "DamagedVideoError",
    "FrameResult",
    "Hand",
    "HandloopError",
    "NoSuchSessionError",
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
    "read_image",
]
