"""Real workers and a real Redis, killed, frozen and stopped in mid-stream."""

import dataclasses
import time
from contextlib import ExitStack
from itertools import count, islice

import cv2
import numpy as np
import pytest
from processes import Redis, Worker, eventually

import handloop
from handloop.evaluation.bench.clips import to_and_fro
from handloop.evaluation.synthetic import make_scene
from handloop.profiles import PROFILES
from handloop_client import Client, NoSuchSessionError, TakenOverError

UPSTREAM = ("detection", "flow")


@pytest.fixture(scope="module")
def shots():
    return list(make_scene("wave", 1, size=(480, 360), duration_s=2.0).shots())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cluster")


@pytest.fixture(scope="module")
def store(folder):
    with Redis(folder) as server:
        yield server


@pytest.fixture(scope="module")
def workers(folder, store):
    with ExitStack() as stack:
        pair = [stack.enter_context(Worker(folder, "--redis", store.url)) for _ in range(2)]
        yield {worker.address: worker.ready() for worker in pair}


@pytest.fixture
def clients(workers):
    """One for each worker."""
    with ExitStack() as stack:
        yield [stack.enter_context(Client(address)) for address in workers]


@pytest.fixture
def feed(shots):
    """Sends the next frames of an endless wave, and returns their results."""
    frames = enumerate(shots[to_and_fro(len(shots), i)].image for i in count())
    return lambda to, n=1: [to.update(image, i / 30) for i, image in islice(frames, n)]


def sides(result):
    return {hand.id: hand.side for hand in result.hands}


def stored(store, name):
    return store.client.get(f"handloop:{{default/{name}}}:state")


def test_a_killed_workers_session_resumes_on_another(workers, clients, feed):
    with Client(list(workers)) as client, client.session("killed") as session:
        other = clients[1 - list(workers).index(session.address)]
        before = feed(session, 40)[-1]
        eventually(lambda: "killed" in other.list_sessions())
        eventually(lambda: other.inspect_session("killed").frames == 40)
        snapshot = other.inspect_session("killed")
        feed(session, 5)
        with workers[first := session.address].down():
            [after] = feed(session)
            resumed = other.inspect_session("killed")
            assert session.resumed and session.address != first
    assert (after.frame, sides(after)) == (45, sides(before)) and len(before.hands) == 2
    assert resumed.colour_trust == snapshot.colour_trust == 1
    assert resumed.learned_leaves >= snapshot.learned_leaves > 0


def test_an_id_that_was_seen_and_never_stored_is_not_reused(workers, store, feed):
    with Client(list(workers)) as client, client.session("unstored") as session:
        seen = sides(feed(session, 5)[-1])
        with workers[session.address].down():
            store.client.flushall()
            assert min(sides(feed(session, 5)[-1])) > max(seen)


def test_sigterm_stores_the_last_frame_and_hands_the_stream_over(workers, clients, feed):
    with Client(list(workers)) as client, client.session("drained") as session:
        worker, other = workers[session.address], clients[1 - list(workers).index(session.address)]
        before = feed(session, 20)[-1]
        worker.process.terminate()
        assert worker.process.wait(30) == 0
        assert other.inspect_session("drained").frames == 20
        assert sides(feed(session)[0]) == sides(before)
    worker.start()


def test_a_newer_stream_on_another_worker_fences_the_old(clients, feed):
    with clients[0].session("moved") as old, clients[1].session("moved") as new:
        feed(new, 3)
        with pytest.raises(TakenOverError):
            feed(old, 3000)
    eventually(lambda: clients[0].inspect_session("moved").frames == 3)


def test_a_watcher_follows_from_any_worker_and_hears_each_result_once(clients, feed):
    with clients[0].watch("seen") as near, clients[1].watch("seen") as far:
        time.sleep(0.3)  # for the subscription
        with clients[0].session("seen") as session:
            sent = [dataclasses.asdict(result) for result in feed(session, 10)]
        for watch in (near, far):
            np.testing.assert_equal([dataclasses.asdict(one) for one in islice(watch, 10)], sent)


def test_reset_and_delete_reach_a_session_on_another_worker(clients, feed):
    with clients[0].session("admin") as session:
        feed(session, 30)
        eventually(lambda: "admin" in clients[1].list_sessions())
        clients[1].reset_session("admin")
        eventually(lambda: clients[0].inspect_session("admin").colour_trust == 0)
        assert min(sides(feed(session, 3)[-1])) == 3
        clients[1].delete_session("admin")
        with pytest.raises(TakenOverError):
            feed(session, 3000)
    for client in clients:
        with pytest.raises(NoSuchSessionError):
            client.inspect_session("admin")


@pytest.mark.parametrize("fault", ["down", "hung"])
def test_tracking_and_local_watching_go_on_without_redis(store, workers, clients, feed, fault):
    worker = next(iter(workers.values()))
    errors = worker.metric("store_errors_total", kind="unavailable")
    with clients[0].session(fault) as session, getattr(store, fault)():
        eventually(lambda: worker.metric("store_errors_total", kind="unavailable") > errors)
        with clients[0].watch(fault) as watch:
            assert len(feed(session, 10)[-1].hands) == 2
            assert next(watch).frame == 0
        session.close()
        assert worker.metric("sessions_unsaved") == 1
    eventually(lambda: worker.metric("sessions_unsaved") == 0)
    assert clients[1].inspect_session(fault).frames == 10


def test_a_session_opened_in_an_outage_does_not_overwrite_what_was_stored(store, clients, feed):
    with clients[0].session("outage") as session:
        feed(session, 60)
    learned, record = clients[0].inspect_session("outage"), stored(store, "outage")
    with store.hung():
        session = clients[1].session("outage")
        assert not session.resumed
        session.update(np.zeros((48, 64, 3), np.uint8), 0)
    eventually(lambda: stored(store, "outage") != record)
    session.close()
    merged = clients[0].inspect_session("outage")
    assert merged.learned_leaves >= learned.learned_leaves > 0
    assert merged.colour_trust == 1
    assert merged.last_hand_id > learned.last_hand_id and merged.frames > learned.frames


@pytest.mark.parametrize("damage", [("set", b"\x08\x01junk"), ("rpush", b"a list")])
def test_a_corrupt_record_costs_only_its_own_learning(store, clients, feed, damage):
    for name in ("sound", "damaged"):
        with clients[0].session(name) as session:
            feed(session, 5)
    store.client.delete(key := "handloop:{default/damaged}:state")
    getattr(store.client, damage[0])(key, damage[1])
    with clients[1].session("damaged") as damaged, clients[1].session("sound") as sound:
        assert (damaged.resumed, sound.resumed) == (False, True)
        assert feed(damaged, 3)[-1].hands
    assert clients[0].inspect_session("damaged").frames == 3


@pytest.fixture(scope="module")
def splits(folder):
    """For each profile, tracking and detection apart. They share one flow service."""
    with ExitStack() as stack:
        flow, splits = stack.enter_context(Worker(folder, "--only=flow")), {}
        for profile in PROFILES:
            own = f"--profile={profile}"
            parts = {"detection": stack.enter_context(Worker(folder, "--only=detection", own))}
            splits[profile] = parts = parts | {"flow": flow}
            options = [f"--{name}={worker.address}" for name, worker in parts.items()]
            tracking = Worker(folder, "--only=tracking", "--deadline-ms=1500", own, *options)
            parts["tracking"] = stack.enter_context(tracking)
        yield {key: {n: one.ready() for n, one in parts.items()} for key, parts in splits.items()}


@pytest.mark.parametrize("profile", PROFILES)
def test_the_split_gives_exactly_the_librarys_results_and_priors(splits, profile, shots):
    # `hybrid` asks for sparse flow only when it has lost a fast hand, as in this whip pan.
    pan = [np.roll(shot.image, 12 * index, axis=0) for index, shot in enumerate(shots[25:45])]
    images = (
        [shot.image for shot in shots[:25]] + pan[:4] + [cv2.blur(p, (71, 71)) for p in pan[4:]]
    )
    panned = [dataclasses.replace(s, image=i) for s, i in zip(shots, images, strict=False)]
    split, shots = splits[profile], [*panned, *shots[45:]]
    asked = {name: split[name].metric("frame_seconds_count", service=name) for name in UPSTREAM}
    tracker = handloop.Tracker(profile, seed=4)
    expected = [dataclasses.asdict(tracker.update(shot.image, shot.time_s)) for shot in shots]
    with Client(split["tracking"].address) as client, client.session("same", seed=4) as session:
        np.testing.assert_equal(list(map(dataclasses.asdict, session.track(shots))), expected)
        leaves = client.inspect_session("same").learned_leaves
    assert leaves == pytest.approx(
        np.count_nonzero(tracker.follower.priors.seconds.sum(0)), rel=0.2
    )
    for name in UPSTREAM:
        assert split[name].metric("frame_seconds_count", service=name) > asked[name] + 5


@pytest.mark.parametrize("fault", ["down", "hung"])
@pytest.mark.parametrize(("profile", "service"), [("hybrid", "detection"), ("classic", "flow")])
def test_tracking_goes_on_degraded_and_recovers(splits, feed, profile, service, fault):
    split = splits[profile]
    with Client(split["tracking"].address) as client, client.session(service + fault) as session:
        before = feed(session, 30)[-1]
        leaves = client.inspect_session(service + fault).learned_leaves
        with getattr(split[service], fault)():
            during = feed(session, 20)[-1]
        assert (during.degraded, sides(during)) == ((service,), sides(before))
        # With no frames meanwhile, so that as many go without the service on any machine.
        eventually(lambda: split[service].metric("streams"))
        eventually(lambda: time.sleep(0.5) or not feed(session)[0].degraded)
        after = feed(session, 10)[-1]
        assert sides(after) == sides(before) and all(hand.observed for hand in after.hands)
        assert client.inspect_session(service + fault).learned_leaves >= leaves > 0
    assert split["tracking"].metric("upstream_errors_total", service=service)
