from types import SimpleNamespace

import numpy as np
import pytest

from handloop.serving.registry import (
    ServerFullError,
    SessionOptions,
    SessionRegistry,
    TakenOverError,
)
from handloop.serving.settings import ServerSettings


@pytest.fixture
def clock():
    return SimpleNamespace(now_s=0.0)


@pytest.fixture
def registry(clock):
    return SessionRegistry(ServerSettings(max_sessions=2, session_idle_s=60), lambda: clock.now_s)


def acquire(registry, name, on_takeover=lambda: None):
    return registry.acquire(name, SessionOptions(), on_takeover)


@pytest.mark.parametrize(("idle_s", "kept"), [(59, True), (61, False)])
def test_a_session_outlives_its_stream_for_the_idle_time(registry, clock, idle_s, kept):
    lease = acquire(registry, "a")
    clock.now_s += 1000
    registry.forget_idle()
    registry.release(lease)
    clock.now_s += idle_s
    assert acquire(registry, "a").resumed == kept


def test_idle_sessions_count_towards_the_cap_until_they_expire(registry, clock):
    acquire(registry, "a")
    registry.release(acquire(registry, "b"))
    with pytest.raises(ServerFullError):
        acquire(registry, "c")
    clock.now_s += 61
    assert not acquire(registry, "c").resumed


def test_private_sessions_are_apart_and_end_with_their_streams(registry):
    for _ in range(3):
        leases = [acquire(registry, ""), acquire(registry, "")]
        assert not any(lease.resumed for lease in leases)
        for lease in leases:
            registry.release(lease)


def test_a_stream_that_lost_its_session_can_neither_feed_nor_release_it(registry, clock):
    told = []
    old = acquire(registry, "a", lambda: told.append("old"))
    acquire(registry, "a", lambda: told.append("new"))
    assert told == ["old"]
    with pytest.raises(TakenOverError):
        old.update(np.zeros((8, 8, 3), np.uint8), 0.0)
    registry.release(old)
    clock.now_s += 1000
    assert acquire(registry, "a").resumed
