"""One contract for every store."""

import time

import pytest
from processes import Redis, eventually
from replicated import Cluster, Sentinel

from handloop.sessions import memory_store, redis_client
from handloop.sessions.memory_store import MemoryStore
from handloop.sessions.redis_store import RedisStore
from handloop.sessions.store import Saved, SessionKey, Stored

KEY, NOTHING = SessionKey("acme", "lobby"), Stored(None, False)


@pytest.fixture(scope="module", params=["memory", "redis", "sentinel", "cluster"])
def backend(request, tmp_path_factory):
    """Its URL, and the servers that hold keys."""
    folder = tmp_path_factory.mktemp("redis")
    if request.param == "memory":
        yield None, []
    elif request.param == "redis":
        with Redis(folder) as server:
            yield server.url, [server]
    elif request.param == "sentinel":
        with Sentinel(folder) as sentinel:
            yield f"{sentinel.url}/2", [sentinel.primary]
    else:
        with Cluster(folder, ["{acme/lobby}"]) as cluster:
            yield cluster.url, cluster.nodes[:3]


@pytest.fixture
def make(backend, monkeypatch):
    url, servers = backend
    monkeypatch.setattr(redis_client, "TIMEOUT_S", 10)  # a busy machine is no outage
    for server in servers:
        server.client.flushall()
    return (lambda ttl_s: RedisStore(redis_client.connect(url), ttl_s)) if url else MemoryStore


@pytest.fixture
def store(make):
    return make(60)


def keys_in(server):
    return server.client.info("keyspace")


def saved(store, key=KEY, record=b"learned"):
    fence, _ = store.claim(key, "first")
    assert store.save(key, fence, record, last=True) is Saved.DONE
    return fence


def test_a_newer_owner_gets_the_record_and_fences_the_older(store):
    assert store.load(KEY) == NOTHING
    old = saved(store)
    new, stored = store.claim(KEY, "second")
    assert stored == Stored(b"learned", False)
    assert store.claim(KEY, "second")[0] == new
    assert store.save(KEY, old, b"stale") is Saved.FENCED
    assert store.save(KEY, new, b"\0\xff") is Saved.DONE
    assert store.load(KEY).record == b"\0\xff"


def test_a_claim_says_whether_the_last_owner_finished(store):
    fence, stored = store.claim(KEY, "first")
    assert not stored.behind
    store.save(KEY, fence, b"so far")
    fence, stored = store.claim(KEY, "second")
    assert stored.behind
    store.save(KEY, fence, b"all", last=True)
    assert not store.claim(KEY, "third")[1].behind
    assert store.claim(KEY, "fourth")[1].behind


@pytest.mark.parametrize("change", ["claim", "reset", "delete"])
def test_a_writer_can_tell_whether_its_record_still_stands(store, change):
    fence = saved(store)
    assert store.unchanged(KEY, fence)
    getattr(store, change)(KEY, *["second"] * (change == "claim"))
    assert not store.unchanged(KEY, fence)


def test_in_memory_a_tenant_pushes_out_only_its_own_sessions(monkeypatch):
    monkeypatch.setattr(memory_store, "MAX_BYTES", 2**23)
    store, keys = MemoryStore(60, tenants=2), [SessionKey("greedy", str(i)) for i in range(20)]
    saved(store)
    for key in keys:
        saved(store, key, bytes(2**20))
    assert store.load(KEY).record == b"learned" and len(store.names("greedy")) == 3
    assert store.claim(keys[0], "second")[1] == Stored(None, False, behind=True)


def test_a_late_claim_beats_only_the_streams_that_opened_before_it(store):
    saved(store)
    time.sleep(0.2)
    assert store.claim(KEY, "opened earlier", age_s=30) is None
    assert store.claim(KEY, "opened later", age_s=0.01)[1].record == b"learned"


def test_tenants_and_sessions_are_apart(store):
    keys = [KEY, SessionKey("acme", "lobby.2"), SessionKey("acme2", "lobby")]
    for index, key in enumerate(keys):
        saved(store, key, bytes([index]))
    store.claim(SessionKey("acme", "never-written"), "first")
    assert [store.load(key).record for key in keys] == [b"\0", b"\1", b"\2"]
    assert sorted(store.names("acme")) == ["lobby", "lobby.2"]


def test_a_reset_stands_until_an_owner_has_forgotten(store):
    assert not store.reset(KEY)
    fence = saved(store)
    assert store.reset(KEY)
    assert store.save(KEY, fence, b"more") is Saved.RESET
    fence, stored = store.claim(KEY, "second")
    assert stored.reset
    assert store.save(KEY, fence, b"blank", forgotten=True) is Saved.DONE
    assert store.load(KEY) == Stored(b"blank", False)


def test_a_deleted_session_cannot_be_written_back_by_its_owner(store):
    fence = saved(store)
    assert store.delete(KEY) and not store.delete(KEY)
    assert store.save(KEY, fence, b"again") is Saved.FENCED
    assert (store.load(KEY), store.names("acme")) == (NOTHING, [])


def test_everything_expires(make, backend):
    store = make(0.3)
    saved(store)
    store.reset(KEY)
    store.claim(SessionKey("acme", "other"), "first")
    eventually(lambda: store.load(KEY) == NOTHING and not any(map(keys_in, backend[1])))
