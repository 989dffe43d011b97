"""Hand IDs, event numbers and frame counts do not repeat, whatever Redis does."""

import time
from contextlib import ExitStack, contextmanager

import pytest
from processes import Redis, eventually
from servers import metric, running

from handloop.serving.store_calls import QUIET_S
from handloop.sessions import encoding, redis_client
from handloop_client import Client

FRAMES = 6


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="module")
def servers(store):
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setattr(redis_client, "TIMEOUT_S", 1.0)  # a busy machine is not to pass for an outage
        patch.setattr(encoding, "HANDS_KEPT_S", 0)  # or a hand would rightly get its old ID back
        yield [stack.enter_context(running(redis=store.url)) for _ in range(2)]


@pytest.fixture
def visit(servers, wave_shots):
    """A new client opens a session on a worker, and shows it two hands that it does not know."""

    def run(worker, name):
        with Client(str(servers[worker].address)) as client, client.session(name) as session:
            first, *_, last = session.track(wave_shots[:FRAMES])
        assert len(last.hands) == 2
        return first.frame, sorted(hand.id for hand in last.hands)

    yield run
    eventually(lambda: not sum(metric(server, "sessions_unsaved") for server in servers))
    time.sleep(QUIET_S)


@contextmanager
def configured(store, **settings):
    before = {name: store.client.config_get(name.replace("_", "-")) for name in settings}
    for name, value in settings.items():
        store.client.config_set(name.replace("_", "-"), value)
    try:
        yield
    finally:
        for setting in before.values():
            store.client.config_set(*setting.popitem())


def test_in_an_outage_the_same_worker_goes_on_counting_frames(store, visit):
    assert visit(0, "same") == (0, [1, 2])
    with store.hung():
        frame, ids = visit(0, "same")
    assert frame == FRAMES and ids[0] > 2
    frame, later_ids = visit(0, "same")
    assert frame == 2 * FRAMES and later_ids[0] > ids[1]


def test_in_an_outage_a_worker_does_not_go_back_to_an_outdated_copy(store, servers, visit):
    assert (visit(0, "moved"), visit(1, "moved")) == ((0, [1, 2]), (FRAMES, [3, 4]))
    time.sleep(2.5)  # the first worker looks about once a second
    with store.hung():
        frame, ids = visit(0, "moved")
    assert frame >= 2 * FRAMES and ids[0] > 4
    eventually(lambda: not metric(servers[0], "sessions_unsaved"))
    later_frame, later_ids = visit(1, "moved")
    assert later_frame == frame + FRAMES and later_ids[0] > ids[1]


def test_a_full_redis_keeps_its_sessions_going_and_new_ones_wait(store, servers, visit, caplog):
    assert visit(0, "old") == (0, [1, 2])
    with configured(store, maxmemory=1):
        assert visit(1, "new")[0] == 0
        assert visit(1, "old") == (FRAMES, [3, 4])
        assert visit(0, "old") == (2 * FRAMES, [5, 6])
        assert not store.client.keys("*/new}*") and metric(servers[1], "sessions_unsaved") == 1
    assert "used memory > 'maxmemory'" in caplog.text
    eventually(lambda: store.client.keys("*/new}:state"))


def test_a_redis_that_can_only_be_read_still_gives_the_counts(store, visit):
    assert visit(0, "read") == (0, [1, 2])
    with configured(store, min_replicas_to_write=1):
        frame, ids = visit(1, "read")
    assert frame == FRAMES and ids[0] > 2


def test_ids_that_a_worker_gave_and_never_stored_are_not_given_to_a_new_client(
    store, servers, visit, wave_shots
):
    with Client(str(servers[0].address)) as client, client.session("behind") as session:
        eventually(lambda: store.client.keys("*/behind}:state"))
        early = store.client.get("handloop:{default/behind}:state")
        *_, last = session.track(wave_shots[:5])
        store.client.set("handloop:{default/behind}:state", early)
        assert visit(1, "behind")[1][0] > max(hand.id for hand in last.hands)


def test_ids_do_not_start_again_after_damage_or_eviction(store, visit):
    assert visit(0, "damaged")[1] == visit(0, "evicted")[1] == [1, 2]
    store.client.set("handloop:{default/damaged}:state", b"junk")
    assert visit(1, "damaged")[1][0] > 2
    with configured(store, maxmemory_policy="volatile-lru", maxmemory=1):
        eventually(lambda: not store.client.keys("*/evicted}*"))
    assert visit(1, "evicted")[1][0] > 2
    store.client.config_resetstat()
