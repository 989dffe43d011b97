"""Ending a call with a status."""

import grpc

from handloop.sessions.encoding import CorruptRecordError, LaterFormatError
from handloop.sessions.store import StoreError
from handloop_types import BadInputError, HandloopError

_CODES = {
    BadInputError: grpc.StatusCode.INVALID_ARGUMENT,
    StoreError: grpc.StatusCode.UNAVAILABLE,
    LaterFormatError: grpc.StatusCode.FAILED_PRECONDITION,
    CorruptRecordError: grpc.StatusCode.DATA_LOSS,
}


class Refusal(HandloopError):
    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return self.args[1]


class WorkerLostError(Refusal):
    def __init__(self, *_: object) -> None:
        """`copy` passes the arguments of a `Refusal`."""
        super().__init__(grpc.StatusCode.UNAVAILABLE, "the session's worker has ended")


def status_of(error: Exception) -> grpc.StatusCode | None:
    """None for an error that nobody raised on purpose."""
    if isinstance(error, Refusal):
        return error.code
    return next((code for kind, code in _CODES.items() if isinstance(error, kind)), None)


def stopping() -> Refusal:
    return Refusal(grpc.StatusCode.UNAVAILABLE, "the server is stopping")
