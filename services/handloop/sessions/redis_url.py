"""Reading `--redis`: redis-py's own URLs, and two forms for Sentinel and Cluster."""

import os
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from redis.connection import URL_QUERY_ARGUMENT_PARSERS, parse_url

from handloop_types import BadInputError

# redis-py hands any other option to its constructor as a string, where it fails or misleads later.
_OPTIONS = {
    *URL_QUERY_ARGUMENT_PARSERS,
    *("username", "password", "client_name", "encoding", "lib_name", "lib_version"),
}
_TLS_FILES = "ssl_ca_certs", "ssl_certfile", "ssl_keyfile"
_SENTINEL_OPTIONS = "sentinel_username", "sentinel_password"
_PORTS = {"": 6379, "cluster": 6379, "sentinel": 26379}
_PATHS = {
    "": (r"(?P<db>/\d*)?/?", "only a database number as its path, as in /1"),
    "cluster": (r"(?P<db>/0?)?/?", "only database 0 for a cluster"),
    "sentinel": (
        r"/(?P<name>[^/]+)(?P<db>/\d*)?/?",
        "the primary's name as its path, and then at most a database number, as in /mymaster/1",
    ),
}
_MALFORMED = (
    "--redis must be a redis://, rediss://, unix://, redis+sentinel:// or redis+cluster:// URL, "
    "with numbers where numbers belong, and with any / ? # or % in its password percent-encoded"
)


@dataclass(frozen=True)
class RedisUrl:
    topology: str
    """`sentinel`, `cluster`, or empty for one server."""
    hosts: list[tuple[str, int]]
    """The Sentinels, or the nodes to ask first."""
    name: str
    """By which the Sentinels know the primary."""
    options: dict[str, Any] = field(repr=False)
    """For redis-py's connections."""

    @classmethod
    def parse(cls, url: str) -> RedisUrl:
        try:
            return cls._parse(urlsplit(url), url)
        except BadInputError:
            raise
        except ValueError:  # its words may hold the password
            raise BadInputError(_MALFORMED) from None

    @classmethod
    def _parse(cls, parts: SplitResult, url: str) -> RedisUrl:
        if parts.scheme == "unix":
            _check_options(parts.query, topology="")
            return cls("", [], "", parse_url(url))
        scheme, _, topology = parts.scheme.partition("+")
        if scheme not in ("redis", "rediss") or topology not in _PORTS or "://" not in url:
            raise BadInputError(_MALFORMED)
        user, at, addresses = parts.netloc.rpartition("@")
        listed = [urlsplit(f"//{address}") for address in addresses.split(",")]
        hosts = [(one.hostname or "localhost", one.port or _PORTS[topology]) for one in listed]
        if len(hosts) > 1 and not topology:
            raise BadInputError(
                "several hosts in --redis need redis+sentinel:// or redis+cluster://"
            )
        # redis-py would pass over any other path, and use database 0.
        pattern, allowed = _PATHS[topology]
        if not (path := re.fullmatch(pattern, parts.path)):
            raise BadInputError(f"--redis may have {allowed}")
        where = "" if topology else addresses
        options = parse_url(f"{scheme}://{user}{at}{where}{path['db'] or '/'}?{parts.query}")
        _check_options(parts.query, topology)
        if topology == "cluster" and options.pop("db", 0):
            raise BadInputError(f"--redis may have {allowed}")
        return cls(topology, hosts, unquote(path.groupdict().get("name", "")), options)


def _check_options(query: str, topology: str) -> None:
    options = dict(parse_qsl(query))
    known = _OPTIONS.union(_SENTINEL_OPTIONS if topology == "sentinel" else ())
    for name, value in options.items():
        if name not in known and not name.startswith("ssl_"):
            raise BadInputError(f"--redis has an option that cannot be used: `{name}`")
        if name in ("socket_timeout", "socket_connect_timeout") and not float(value) > 0:
            raise BadInputError(f"--redis must have a `{name}` of more than 0 seconds")
    for path in filter(None, map(options.get, _TLS_FILES)):
        if not os.access(path, os.R_OK):  # on connecting, that would pass for an outage
            raise BadInputError(f"--redis names {path}, which cannot be read")
