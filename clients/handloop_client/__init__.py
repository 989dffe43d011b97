"""The SDK for a handloop server, and readers for video files and photos."""

from handloop_client.client import Client
from handloop_client.errors import DamagedVideoError, ServerError
from handloop_client.session import Session
from handloop_client.stills import read_image
from handloop_client.video import TimedImage, Video
from handloop_types import BadInputError, FrameResult, Hand, HandloopError

__all__ = [
    "BadInputError",
    "Client",
    "DamagedVideoError",
    "FrameResult",
    "Hand",
    "HandloopError",
    "ServerError",
    "Session",
    "TimedImage",
    "Video",
    "read_image",
]
