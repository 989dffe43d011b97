"""Connecting to Redis, and telling its refusals from its outages."""

from __future__ import annotations

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import redis
from redis import exceptions
from redis.backoff import NoBackoff
from redis.connection import URL_QUERY_ARGUMENT_PARSERS
from redis.retry import Retry

from handloop.sessions.store import StoreError, StoreRefusedError
from handloop_types import BadInputError

TIMEOUT_S = 0.4  # also the longest that opening a session waits for a Redis that hangs

_OUTAGES = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.ClusterDownError,
    exceptions.TryAgainError,
)
_BUSY = "BUSY "  # with another client's script; redis-py has no class for it
# redis-py hands any other option to its constructor as a string, where it fails or misleads later.
_OPTIONS = {
    *URL_QUERY_ARGUMENT_PARSERS,
    *("username", "password", "client_name", "encoding", "lib_name", "lib_version"),
}
_TLS_FILES = "ssl_ca_certs", "ssl_certfile", "ssl_keyfile"


def connect(url: str) -> redis.Redis:
    """No retries: whoever calls tries again in its own time."""
    try:
        client = redis.Redis.from_url(
            url,
            socket_timeout=TIMEOUT_S,
            socket_connect_timeout=TIMEOUT_S,
            retry=Retry(NoBackoff(), 0),
            max_connections=2**16,
        )
    except ValueError:  # its words may hold the password
        raise BadInputError(
            "--redis must be a redis://, rediss:// or unix:// URL, with numbers where numbers "
            "belong, and with any / ? # or % in its password percent-encoded"
        ) from None
    _check_url(url)
    try:
        client.connection_pool.make_connection()  # it does not connect
    except (TypeError, ValueError, redis.RedisError) as error:
        raise BadInputError(f"--redis has an option that cannot be used: {error}") from None
    return client


def database(client: redis.Redis) -> int:
    return client.get_connection_kwargs().get("db", 0)


@contextmanager
def store_errors(client: redis.Redis) -> Iterator[None]:
    """Raise StoreRefusedError, in Redis's own words, or StoreError for an outage."""
    try:
        yield
    except redis.RedisError as error:
        if _is_outage(error):
            raise StoreError(f"Redis did not answer ({type(error).__name__})") from None
        words = str(error)
        if password := client.get_connection_kwargs().get("password"):
            words = words.replace(
                password, "***"
            )  # an unknown command comes back with its arguments
        raise StoreRefusedError(f"Redis refused: {words}") from None


def _is_outage(error: redis.RedisError) -> bool:
    """redis-py counts a wrong password and a failed TLS handshake as lost connections."""
    cause = error.__context__
    hung_up = isinstance(cause, ssl.SSLEOFError | ssl.SSLZeroReturnError)
    if isinstance(error, exceptions.AuthenticationError | exceptions.AuthorizationError) or (
        isinstance(cause, ssl.SSLError) and not hung_up
    ):
        return False
    return isinstance(error, _OUTAGES) or str(error).startswith(_BUSY)


def _check_url(url: str) -> None:
    parts = urlsplit(url)
    # redis-py would pass over anything else, and use database 0.
    if parts.scheme != "unix" and not re.fullmatch(r"(/\d*)?/?", parts.path):
        raise BadInputError("--redis may have only a database number as its path, as in /1")
    options = dict(parse_qsl(parts.query))
    for name in options:
        if name not in _OPTIONS and not name.startswith("ssl_"):
            raise BadInputError(f"--redis has an option that cannot be used: `{name}`")
        if name in ("socket_timeout", "socket_connect_timeout") and not float(options[name]) > 0:
            raise BadInputError(f"--redis must have a `{name}` of more than 0 seconds")
    for path in filter(None, map(options.get, _TLS_FILES)):
        if not os.access(path, os.R_OK):  # on connecting, that would pass for an outage
            raise BadInputError(f"--redis names {path}, which cannot be read")
