"""Sessions in Redis: a string for the record and a hash for its owner, under one hash tag."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from handloop.sessions.store import Saved, SessionKey, Stored, StoreError
from handloop_types import BadInputError

TIMEOUT_S = 0.4  # also the longest that opening a session waits for a Redis that hangs

# Keys: owner, record. The first argument is the time to live in milliseconds.
_PRELUDE = """
for index, kind in ipairs({'hash', 'string'}) do
    if redis.call('TYPE', KEYS[index]).ok ~= kind then redis.call('DEL', KEYS[index]) end
end
local held, owner, reset = unpack(redis.call('HMGET', KEYS[1], 'fence', 'owner', 'reset'))
local clock = redis.call('TIME')
local now = clock[1] * 1e6 + clock[2]
held = tonumber(held) or 0
local function hold(fence)
    redis.call('HSET', KEYS[1], 'fence', string.format('%.0f', fence))
    redis.call('PEXPIRE', KEYS[1], ARGV[1])
end
"""
_CLAIM = """
local age = tonumber(ARGV[3])
if owner ~= ARGV[2] then
    if age > 0 and now - age <= held then return nil end
    held = math.max(now - age, held + 1)
    redis.call('HSET', KEYS[1], 'owner', ARGV[2])
    hold(held)
end
return {held, redis.call('GET', KEYS[2]), reset}
"""
_SAVE = """
if held > tonumber(ARGV[2]) then return 1 end
if reset and ARGV[4] == '0' then return 2 end
redis.call('HDEL', KEYS[1], 'reset')
redis.call('SET', KEYS[2], ARGV[3], 'PX', ARGV[1])
hold(tonumber(ARGV[2]))
return 0
"""
_LOAD = "return {redis.call('GET', KEYS[2]), reset}"
_RESET = """
if redis.call('EXISTS', KEYS[2]) == 0 then return 0 end
redis.call('HSET', KEYS[1], 'reset', 1)
hold(held)
return 1
"""
_DELETE = """
if redis.call('DEL', KEYS[1]) == 1 then hold(math.max(now, held + 1)) end
return redis.call('DEL', KEYS[2])
"""


def connect(url: str) -> redis.Redis:
    """No retries: whoever calls tries again in its own time."""
    try:
        return redis.Redis.from_url(
            url,
            socket_timeout=TIMEOUT_S,
            socket_connect_timeout=TIMEOUT_S,
            retry=Retry(NoBackoff(), 0),
            max_connections=2**16,
        )
    except ValueError:  # its words may hold the password
        raise BadInputError("--redis must be a redis://, rediss:// or unix:// URL") from None


def prefix(key: SessionKey) -> str:
    return f"handloop:{{{key.tenant}/{key.name}}}"


class RedisStore:
    def __init__(self, client: redis.Redis, ttl_s: float) -> None:
        self._client, self._ttl_ms = client, max(round(1000 * ttl_s), 1)

    def claim(self, key: SessionKey, owner: str, age_s: float = 0) -> tuple[int, Stored] | None:
        found = self._run(_CLAIM, key, owner, round(age_s * 1e6))
        return (found[0], Stored(found[1] or None, bool(found[2]))) if found else None

    def save(self, key: SessionKey, fence: int, record: bytes, forgotten: bool = False) -> Saved:
        return Saved(self._run(_SAVE, key, fence, record, int(forgotten)))

    def load(self, key: SessionKey) -> Stored:
        record, reset = self._run(_LOAD, key)
        return Stored(record or None, bool(reset))

    def names(self, tenant: str) -> list[str]:
        pattern = f"{prefix(SessionKey(tenant, '*'))}:state"
        start, end = pattern.split("*")
        with _as_store_error():
            keys = set(self._client.scan_iter(pattern, 1000))
        return [key.decode(errors="replace")[len(start) : -len(end)] for key in keys]

    def reset(self, key: SessionKey) -> bool:
        return bool(self._run(_RESET, key))

    def delete(self, key: SessionKey) -> bool:
        return bool(self._run(_DELETE, key))

    def _run(self, script: str, key: SessionKey, *arguments: Any) -> Any:
        keys = f"{prefix(key)}:owner", f"{prefix(key)}:state"
        with _as_store_error():
            return self._client.eval(_PRELUDE + script, 2, *keys, self._ttl_ms, *arguments)


@contextmanager
def _as_store_error() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise StoreError(f"Redis did not answer ({type(error).__name__})") from None
