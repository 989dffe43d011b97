"""One contract for every store."""

import time

import pytest
from processes import Redis, eventually, free_port

from handloop.sessions.memory_store import MemoryStore
from handloop.sessions.redis_store import RedisStore, connect
from handloop.sessions.store import Saved, SessionKey, Stored

KEY, NOTHING = SessionKey("acme", "lobby"), Stored(None, False)


@pytest.fixture(scope="module", params=["memory", "redis", "cluster"])
def backend(request, tmp_path_factory):
    if request.param == "memory":
        yield None
        return
    cluster = request.param == "cluster"
    options = ["--cluster-enabled", "yes", "--cluster-port", str(free_port())] if cluster else []
    with Redis(tmp_path_factory.mktemp("redis"), *options) as server:
        if cluster:  # one node, which still refuses a script whose keys are in two slots
            server.client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
            eventually(lambda: b"state:ok" in server.client.execute_command("CLUSTER", "INFO"))
        yield server


@pytest.fixture
def make(backend):
    if backend is None:
        return MemoryStore
    backend.client.flushall()
    return lambda ttl_s: RedisStore(connect(backend.url), ttl_s)


@pytest.fixture
def store(make):
    return make(60)


def saved(store, key=KEY, record=b"learned"):
    fence, _ = store.claim(key, "first")
    assert store.save(key, fence, record) is Saved.DONE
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
    eventually(lambda: store.load(KEY) == NOTHING and not (backend and backend.client.keys()))
