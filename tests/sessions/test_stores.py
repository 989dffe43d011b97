"""One contract for every store."""

import time

import pytest
from processes import Redis, eventually, free_port

from handloop.sessions import memory_store
from handloop.sessions.memory_store import MemoryStore
from handloop.sessions.redis_client import connect
from handloop.sessions.redis_store import RedisStore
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
    eventually(lambda: store.load(KEY) == NOTHING and not (backend and backend.client.keys()))
