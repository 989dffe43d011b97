"""One Redis server, a primary that Sentinels name, or a Redis Cluster, behind one interface.

Nothing is retried: whoever calls tries again in its own time.
"""

from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.client import PubSub
from redis.cluster import ClusterNode, RedisCluster
from redis.retry import Retry

from handloop.sessions.redis_errors import store_errors
from handloop.sessions.redis_url import RedisUrl
from handloop.sessions.store import StoreError, StoreRefusedError
from handloop_types import BadInputError

TIMEOUT_S = 0.4  # also the longest that opening a session waits for one server that hangs


class RedisClient:
    """For one server. Making it connects to nothing, so that a worker can start in an outage."""

    def __init__(self, url: RedisUrl) -> None:
        self.database: int = url.options.get("db", 0)
        self._url = url
        self._passwords = [url.options[name] for name in url.options if "password" in name]
        self._options: dict[str, Any] = {
            "socket_timeout": TIMEOUT_S,
            "socket_connect_timeout": TIMEOUT_S,
            "retry": Retry(NoBackoff(), 0),
            "max_connections": 2**16,
            **{name: value for name, value in url.options.items() if "sentinel" not in name},
        }
        try:
            redis.ConnectionPool(**self._options).make_connection()  # it does not connect
        except (TypeError, ValueError, redis.RedisError) as error:
            raise BadInputError(f"--redis has an option that cannot be used: {error}") from None

    @cached_property
    def commands(self) -> Any:
        """redis-py's client, which sends each command to the server that has its key."""
        return redis.Redis.from_pool(redis.ConnectionPool(**self._options))

    def errors(self) -> AbstractContextManager[None]:
        """Make every call inside this, which turns redis-py's errors into the store's."""
        return store_errors(self._passwords)

    def check(self) -> None:
        """Raise StoreRefusedError for a mistake that would otherwise look like an outage."""

    def primary(self, key: str) -> redis.Redis:
        """A client of the one server that takes writes to a key now."""
        return self.commands

    def publish(self, channel: str, message: bytes) -> int:
        """Returns how many subscribers heard it."""
        return self.commands.publish(channel, message)

    def subscribe(self, subscription: PubSub, channel: str) -> None:
        """The subscription is to be on the channel's `primary`, where `publish` counts it."""
        subscription.subscribe(channel)


class SentinelClient(RedisClient):
    def __init__(self, url: RedisUrl) -> None:
        super().__init__(url)
        self._options["ssl"] = self._options.pop("connection_class", None) is not None
        shared = {n: v for n, v in self._options.items() if n.startswith(("socket_", "ssl"))}
        own = {name: url.options.get(f"sentinel_{name}") for name in ("username", "password")}
        self._sentinel = redis.Sentinel(url.hosts, sentinel_kwargs=shared | own)

    @cached_property
    def commands(self) -> Any:
        return self._sentinel.master_for(self._url.name, **self._options)

    def check(self) -> None:
        """redis-py reports a wrong name or password as it does a failover."""
        for sentinel in list(self._sentinel.sentinels):
            try:
                with self.errors():
                    names = sorted(map(str, sentinel.sentinel_masters()))
            except StoreRefusedError as error:
                raise StoreRefusedError(f"{error} (from a Sentinel)") from None
            except StoreError:
                continue
            if self._url.name not in names:
                known = ", ".join(names) or "none"
                raise StoreRefusedError(f"A Sentinel has no primary of that name. It has: {known}")


class ClusterClient(RedisClient):
    """Its channels are sharded, so that a result goes to its session's shard and to no other."""

    @cached_property
    def commands(self) -> Any:
        nodes = [ClusterNode(*host) for host in self._url.hosts]
        # The names in the URL are kept, since every node may come back at a new address.
        return RedisCluster(startup_nodes=nodes, dynamic_startup_nodes=False, **self._options)

    def primary(self, key: str) -> redis.Redis:
        self.commands.exists(key)  # the client learns of a move only from a redirection
        return self.commands.get_redis_connection(self.commands.get_node_from_key(key))

    def publish(self, channel: str, message: bytes) -> int:
        return self.commands.spublish(channel, message)

    def subscribe(self, subscription: PubSub, channel: str) -> None:
        subscription.ssubscribe(channel)


def connect(url: str) -> RedisClient:
    parsed = RedisUrl.parse(url)
    kinds = {"": RedisClient, "sentinel": SentinelClient, "cluster": ClusterClient}
    return kinds[parsed.topology](parsed)
