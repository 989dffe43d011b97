"""Telling Redis's refusals from its outages."""

import ssl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from redis import exceptions

from handloop.sessions.store import StoreError, StoreRefusedError

_OUTAGES = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.ClusterError,
    exceptions.TryAgainError,
    exceptions.RedisClusterException,  # with no cause, it says that a slot has no primary
)
_BUSY = "BUSY "  # with another client's script; redis-py has no class for it


@contextmanager
def store_errors(passwords: Iterable[str]) -> Iterator[None]:
    """Raise StoreRefusedError, in Redis's own words, or StoreError for an outage."""
    try:
        yield
    except (exceptions.RedisError, exceptions.RedisClusterException) as caught:
        error = _from_the_node(caught)
        if _is_outage(error):
            raise StoreError(f"Redis did not answer ({type(error).__name__})") from None
        words = str(error)
        if isinstance(error, exceptions.AskError):
            words = "it is one node of a cluster, which needs a redis+cluster:// URL"
        for password in passwords:  # an unknown command comes back with its arguments
            words = words.replace(password, "***")
        raise StoreRefusedError(f"Redis refused: {words}") from None


def _from_the_node(error: BaseException) -> BaseException:
    """The cluster client wraps whatever a node answered when it was asked for the slots."""
    while isinstance(error, exceptions.RedisClusterException):
        if (cause := error.__cause__ or error.__context__) is None:
            break
        error = cause
    return error


def _is_outage(error: BaseException) -> bool:
    """redis-py counts a wrong password and a failed TLS handshake as lost connections."""
    cause = error.__context__
    hung_up = isinstance(cause, ssl.SSLEOFError | ssl.SSLZeroReturnError)
    if isinstance(error, exceptions.AuthenticationError | exceptions.AuthorizationError) or (
        isinstance(cause, ssl.SSLError) and not hung_up
    ):
        return False
    return isinstance(error, (*_OUTAGES, OSError)) or str(error).startswith(_BUSY)
