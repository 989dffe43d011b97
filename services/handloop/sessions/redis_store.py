"""Sessions in Redis: a string for the record and a hash for its owner, under one hash tag."""

import uuid
from typing import Any

from handloop.sessions import redis_client
from handloop.sessions.redis_client import RedisClient
from handloop.sessions.store import Saved, SessionKey, Stored, StoreError

_CHECK_TTL_S = 10.0

# Keys: owner, record. The first argument is the time to live in milliseconds.
_PRELUDE = """
for index, kind in ipairs({'hash', 'string'}) do
    local found = redis.call('TYPE', KEYS[index]).ok
    if found ~= kind and found ~= 'none' then redis.call('DEL', KEYS[index]) end
end
local held, owner, reset, open =
    unpack(redis.call('HMGET', KEYS[1], 'fence', 'owner', 'reset', 'open'))
local exists = redis.call('EXISTS', KEYS[2]) == 1
local clock = redis.call('TIME')
local now = clock[1] * 1e6 + clock[2]
held = tonumber(held) or 0
local function hold(fence)
    redis.call('HSET', KEYS[1], 'fence', string.format('%.0f', fence))
    redis.call('PEXPIRE', KEYS[1], ARGV[1])
end
-- A Redis at its maxmemory judges a script by its first write, and allows one that frees memory.
-- So a session that it has already, and that does not grow it, goes on; a new one is refused.
local function begin_writing()
    if exists then redis.call('HDEL', KEYS[1], 'open') end
end
"""
_CLAIM = """
local age = tonumber(ARGV[3])
if owner ~= ARGV[2] then
    if age > 0 and now - age <= held then return nil end
    held = math.max(now - age, held + 1)
    begin_writing()
    redis.call('HSET', KEYS[1], 'owner', ARGV[2], 'open', 1)
    hold(held)
end
local stats = not exists and redis.pcall('INFO', 'stats')
local evicts = type(stats) == 'string' and string.find(stats, 'evicted_keys:[1-9]')
-- A primary keeps its backlog for as long as a replica that it has lost might still be promoted.
local replication, replicas = redis.pcall('INFO', 'replication'), 0
if type(replication) == 'string' and string.find(replication, 'repl_backlog_active:1') then
    replicas = math.max(1, tonumber(string.match(replication, 'connected_slaves:(%d+)')) or 0)
end
return {held, redis.call('GET', KEYS[2]), reset, (open or evicts) and 1 or 0, replicas}
"""
_SAVE = """
if held > tonumber(ARGV[2]) then return 1 end
if reset and ARGV[4] == '0' then return 2 end
begin_writing()
redis.call('SET', KEYS[2], ARGV[3], 'PX', ARGV[1])
redis.call('HDEL', KEYS[1], 'reset', 'open')
if ARGV[5] == '0' then redis.call('HSET', KEYS[1], 'open', 1) end
hold(tonumber(ARGV[2]))
return 0
"""
_UNCHANGED = "return held == tonumber(ARGV[2]) and not reset"
_LOAD = "return {redis.call('GET', KEYS[2]), reset}"
_RESET = """
if not exists then return 0 end
redis.call('HDEL', KEYS[1], 'reset') -- first, for a Redis that is full
redis.call('HSET', KEYS[1], 'reset', 1)
hold(held)
return 1
"""
_DELETE = """
if redis.call('DEL', KEYS[1]) == 1 then hold(math.max(now, held + 1)) end
return redis.call('DEL', KEYS[2])
"""


def prefix(key: SessionKey) -> str:
    return f"handloop:{{{key.tenant}/{key.name}}}"


def channel(client: RedisClient, key: SessionKey) -> str:
    """For a session's results. Unlike keys, channels are common to all of a Redis's databases."""
    return f"{prefix(key)}:results:{client.database}"


class RedisStore:
    def __init__(self, client: RedisClient, ttl_s: float) -> None:
        self._client, self._ttl_ms = client, max(round(1000 * ttl_s), 1)

    def check(self) -> None:
        """Do once all that a worker does, under a name that no tenant can have, and clean up."""
        self._client.check()
        key = SessionKey("~check", uuid.uuid4().hex)
        brief = RedisStore(self._client, _CHECK_TTL_S)
        fence, _ = brief.claim(key, key.name) or (0, None)
        brief.save(key, fence, b"", last=True)
        client, results = self._client, channel(self._client, key)
        with client.errors(), client.primary(results).pubsub() as subscription:
            client.commands.delete(*_keys(key))
            client.commands.scan(count=1)
            client.publish(results, b"")
            client.subscribe(subscription, results)
            subscription.get_message(timeout=redis_client.TIMEOUT_S)

    def claim(self, key: SessionKey, owner: str, age_s: float = 0) -> tuple[int, Stored] | None:
        found = self._run(_CLAIM, key, owner, round(age_s * 1e6))
        if not found:
            return None
        fence, record, reset, behind, replicas = found
        unreplicated = bool(replicas) and not self._reaches(key, replicas)
        return fence, Stored(record or None, bool(reset), bool(behind), unreplicated)

    def save(
        self,
        key: SessionKey,
        fence: int,
        record: bytes,
        forgotten: bool = False,
        last: bool = False,
    ) -> Saved:
        return Saved(self._run(_SAVE, key, fence, record, int(forgotten), int(last)))

    def unchanged(self, key: SessionKey, fence: int) -> bool:
        return bool(self._run(_UNCHANGED, key, fence))

    def load(self, key: SessionKey) -> Stored:
        record, reset = self._run(_LOAD, key)
        return Stored(record or None, bool(reset))

    def names(self, tenant: str) -> list[str]:
        pattern = f"{prefix(SessionKey(tenant, '*'))}:state"
        start, end = pattern.split("*")
        with self._client.errors():
            keys = set(self._client.commands.scan_iter(pattern, 1000))
        return [key.decode(errors="replace")[len(start) : -len(end)] for key in keys]

    def reset(self, key: SessionKey) -> bool:
        return bool(self._run(_RESET, key))

    def delete(self, key: SessionKey) -> bool:
        return bool(self._run(_DELETE, key))

    def _run(self, script: str, key: SessionKey, *arguments: Any) -> Any:
        with self._client.errors():
            run = self._client.commands.eval
            return run(_PRELUDE + script, 2, *_keys(key), self._ttl_ms, *arguments)

    def _reaches(self, key: SessionKey, replicas: int) -> bool:
        """Whether that many replicas have all that was written to a session so far."""
        owner, _ = _keys(key)
        try:
            with self._client.errors():
                # WAIT speaks only for its own connection's writes, and those before them.
                steps = self._client.primary(owner).pipeline(transaction=False)
                steps.pexpire(owner, self._ttl_ms)
                steps.wait(replicas, round(1000 * redis_client.TIMEOUT_S / 4))
                exists, confirmed = steps.execute()
        except StoreError:
            return False
        return bool(exists) and confirmed >= replicas


def _keys(key: SessionKey) -> tuple[str, str]:
    return f"{prefix(key)}:owner", f"{prefix(key)}:state"
