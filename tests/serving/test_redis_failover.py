"""A primary is killed while its replica lacks the last writes, under Sentinel and in a Cluster."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from processes import eventually
from replicated import Cluster, Sentinel
from servers import metric, running

from handloop.sessions import encoding, redis_client
from handloop.sessions.redis_store import RedisStore
from handloop.sessions.store import Saved, SessionKey, StoreError
from handloop_client import Client, ServerError

FRAMES, BLANK = 6, np.zeros((48, 64, 3), np.uint8)
RELEASED = Path(__file__).parents[1] / "sessions/format-1.bin"
NAMES = "released", "closed", "lost", "live", "claimed", "claim-lost"
KEYS = [f"{{{tenant}/{name}}}" for tenant in ("acme", "other") for name in NAMES]


class Site(ExitStack):
    """Two workers with two tenants, and what was done on them before the failover."""

    def __init__(self, redis, folder, shots):
        super().__init__()
        self.redis, self.shots = redis, shots[:FRAMES]
        tokens = folder / "tokens"
        tokens.write_text("acme acme-0123456789abcdef\nother other-0123456789abcdef\n")
        self.workers = [self.enter_context(running(redis=redis.url, tokens=tokens)) for _ in "ab"]
        self.store = RedisStore(redis_client.connect(redis.url), 600)
        self.times = count()

    def client(self, worker, tenant="acme"):
        return Client(str(self.workers[worker].address), token=f"{tenant}-0123456789abcdef")

    def visit(self, worker, name, tenant="acme"):
        """The first frame's number, and the IDs that two unknown hands get."""
        with self.client(worker, tenant) as client, client.session(name) as session:
            first, *_, last = session.track(self.shots)
        assert len(last.hands) == 2
        return first.frame, sorted(hand.id for hand in last.hands)

    def send(self):
        return self.live.update(BLANK, next(self.times)).frame

    def heard(self):
        """Whether the watcher on the other worker hears each of ten frames in a quick row."""
        sent = {self.send() for _ in range(10)}
        time.sleep(0.3)
        return sent <= set(self.frames_heard)

    def before(self):
        # Both keys as 0.1.0 wrote them.
        primary = self.redis.primary.client
        primary.set("handloop:{acme/released}:state", RELEASED.read_bytes())
        primary.hset("handloop:{acme/released}:owner", mapping={"fence": 10**15, "owner": "a1"})
        assert self.visit(0, "closed") == self.visit(0, "closed", "other") == (0, [1, 2])
        assert self.visit(1, "closed") == (FRAMES, [3, 4])
        assert self.visit(0, "lost") == (0, [1, 2])
        self.live = self.enter_context(self.enter_context(self.client(0)).session("live"))
        self.frames_heard, self.overheard = self.listen("acme"), self.listen("other")
        eventually(self.heard)
        self.fences = {name: [self.claim(name, "older")] for name in ("claimed", "claim-lost")}
        self.fences["claimed"].append(self.claim("claimed", "newer"))

    def unreplicated(self):
        self.lost_ids = self.visit(1, "lost")[1]
        self.fences["claim-lost"].append(self.claim("claim-lost", "newer"))

    def claim(self, name, owner):
        return self.store.claim(SessionKey("acme", name), owner)[0]

    def listen(self, tenant):
        watch, frames = self.enter_context(self.client(1, tenant)).watch("live"), []
        pool = self.enter_context(ThreadPoolExecutor(1))
        pool.submit(lambda: [frames.append(one.frame) for one in watch if not one.degraded])
        self.enter_context(watch)
        return frames

    def reaches_redis(self):
        try:
            self.store.names("acme")
            for worker in (0, 1):
                with self.client(worker) as client:
                    client.list_sessions()
        except StoreError, ServerError:
            return False
        return True


@pytest.fixture(scope="module", params=["sentinel", "cluster"])
def site(request, tmp_path_factory, wave_shots):
    folder = tmp_path_factory.mktemp(request.param)
    with (
        pytest.MonkeyPatch.context() as patch,
        Sentinel(folder) if request.param == "sentinel" else Cluster(folder, KEYS) as redis,
    ):
        patch.setattr(redis_client, "TIMEOUT_S", 3.0)  # a busy machine is not to pass for an outage
        patch.setattr(encoding, "HANDS_KEPT_S", 0)  # or a hand would rightly get its old ID back
        with Site(redis, folder, wave_shots) as site:
            site.before()
            redis.await_replica()
            with redis.replica_cut_off():
                site.unreplicated()
                redis.primary.kill()
            site.frames_in_the_outage = [site.send(), site.send()]
            redis.fail_over()
            eventually(site.reaches_redis)
            site.send()
            site.last_frame = site.send()
            eventually(lambda: stored_frames(site, "live") > site.last_frame)
            yield site


def stored_frames(site, name):
    record = site.store.load(SessionKey("acme", name)).record
    return encoding.open_record(record).progress.frames


def test_an_open_session_goes_on_and_is_stored_on_the_new_primary(site):
    first = site.frames_in_the_outage[0]
    assert [*site.frames_in_the_outage, site.last_frame] == [first, first + 1, first + 3]
    assert site.redis.primary.client.exists("handloop:{acme/live}:state")
    assert not any(metric(worker, "store_errors_total", kind="lost") for worker in site.workers)


def test_a_watcher_on_another_worker_hears_every_frame_again_and_another_tenant_none(site):
    eventually(site.heard)
    assert not site.overheard


def test_each_tenants_session_counts_on_from_its_own_record(site):
    assert site.visit(0, "closed") == (2 * FRAMES, [5, 6])
    assert site.visit(1, "closed", "other") == (FRAMES, [3, 4])
    with site.client(0, "other") as other, site.client(1) as acme:
        assert other.list_sessions() == ["closed"]
        assert {"closed", "live", "lost", "released"} <= set(acme.list_sessions())


def test_the_ids_of_an_opening_that_the_failover_lost_are_not_given_again(site):
    assert stored_frames(site, "lost") == FRAMES
    assert len({1, 2, *site.lost_ids, *site.visit(0, "lost")[1]}) == 6


def test_the_older_owner_stays_fenced(site):
    key, (older, newer) = SessionKey("acme", "claimed"), site.fences["claimed"]
    assert site.store.save(key, older, b"stale") is Saved.FENCED
    assert site.store.save(key, newer, b"fresh") is Saved.DONE


def test_an_owner_whose_claim_was_lost_fences_the_older_with_its_next_write(site):
    key, (older, newer) = SessionKey("acme", "claim-lost"), site.fences["claim-lost"]
    assert site.store.unchanged(key, older)
    assert site.store.save(key, newer, b"fresh") is Saved.DONE
    assert site.store.save(key, older, b"stale") is Saved.FENCED


def test_a_session_that_the_release_stored_opens(site):
    with site.client(0) as client:
        assert client.inspect_session("released").colour_trust == 1
    assert site.visit(1, "released") == (45, [3, 4])
