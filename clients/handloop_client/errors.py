"""What can go wrong beyond a bad input."""

from handloop_types import HandloopError


class ServerError(HandloopError):
    """The server cannot be reached, refused a session, or ended its stream."""


class DamagedVideoError(HandloopError):
    """A video is cut short or damaged. Raised after every frame that could be read."""
