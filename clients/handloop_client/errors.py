"""What can go wrong beyond a bad input."""

from grpc import StatusCode

from handloop_types import BadInputError, HandloopError


class ServerError(HandloopError):
    """The server refused a call or ended its stream."""


class UnavailableError(ServerError):
    """No server answers, or none has room. It may work later."""


class ServerFullError(UnavailableError):
    """The server is at one of its limits."""


class TakenOverError(ServerError):
    """A newer stream has the session, or it was deleted."""


class NoSuchSessionError(ServerError):
    """The caller has no session of that name."""


class DamagedVideoError(HandloopError):
    """A video is cut short or damaged. Raised after every frame that could be read."""


def server_error(address: object, code: StatusCode, details: str | None) -> HandloopError:
    """The error for a call's status, in words that say what to do."""
    if code is StatusCode.INTERNAL and "RST_STREAM" in (details or ""):
        code = StatusCode.UNAVAILABLE  # how a proxy says that it has lost the server
    match code:
        case StatusCode.INVALID_ARGUMENT:
            return BadInputError(details)
        case StatusCode.NOT_FOUND:
            return NoSuchSessionError(details)
        case StatusCode.ABORTED:
            return TakenOverError(f"{details}; give each camera a name of its own")
        case StatusCode.RESOURCE_EXHAUSTED:
            return ServerFullError(f"{address} answered {code.name}: {details}")
        case StatusCode.UNAUTHENTICATED:
            return ServerError(f"{address} needs a token from its --tokens file: {details}")
        case StatusCode.UNIMPLEMENTED:
            return ServerError(f"{address} does not run that service; check its --only")
        case (
            StatusCode.UNAVAILABLE
            | StatusCode.CANCELLED
            | StatusCode.DEADLINE_EXCEEDED
            | StatusCode.OK
        ):
            return UnavailableError(
                f"no answer from {address}; check that `handloop serve` is running there, and "
                f"that both ends or neither use TLS ({details})"
            )
    return ServerError(f"{address} answered {code.name}: {details}")
