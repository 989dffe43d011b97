from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event

import numpy as np
import pytest
from processes import Redis, eventually
from servers import metric, running

from handloop.serving.admin import SessionAdmin
from handloop.serving.refusal import Refusal
from handloop.serving.shares import Shares
from handloop_client import Client, ServerFullError

BLANK = np.zeros((48, 64, 3), np.uint8)


@pytest.fixture
def tenants(tmp_path):
    @contextmanager
    def start(**settings):
        (tmp_path / "tokens").write_text(f"greedy {'g' * 16}\nmodest {'m' * 16}\n")
        with (
            running(tokens=tmp_path / "tokens", **settings) as server,
            Client(str(server.address), token="g" * 16) as greedy,
            Client(str(server.address), token="m" * 16) as modest,
        ):
            yield server, greedy, modest

    return start


@pytest.mark.parametrize(
    ("limit", "count", "taken"),
    [
        (64, 1, [64]),
        (64, 2, [48, 16]),
        (64, 4, [40, 8, 8, 8]),
        (2, 2, [1, 1]),
        (1, 2, [1, 0]),
        (4, 6, [2, 1, 1, 0, 0, 0]),
    ],
)
def test_tenants_that_take_all_they_can_in_turn(limit, count, taken):
    shares, held = Shares(limit, count, "places"), Counter()
    for tenant in map(str, range(count)):
        with suppress(Refusal):
            for _ in range(100):
                shares.check_room(tenant, held)
                held[tenant] += 1
    assert [held[str(tenant)] for tenant in range(count)] == taken


def test_a_tenant_cannot_take_anothers_sessions_or_watches(tenants):
    with tenants(max_sessions=4) as (_, greedy, modest):
        held = [greedy.session(f"door-{index}") for index in range(3)]
        held += [greedy.watch("door-0") for _ in range(9)]
        for more in (greedy.session, greedy.watch):
            with pytest.raises(ServerFullError, match="greedy has its share"):
                more("door-3")
        assert greedy.session("door-0").update(BLANK, 0).frame == 0  # a takeover needs no place
        with modest.watch("lobby") as watch, modest.session("lobby") as session:
            assert session.update(BLANK, 0).frame == next(watch).frame


def test_a_tenant_cannot_take_all_the_threads(tenants, monkeypatch):
    release, entered = Event(), []
    monkeypatch.setattr(
        SessionAdmin, "ResetSession", lambda *_: (entered.append(1), release.wait(60))
    )
    with tenants(max_sessions=1) as (_, greedy, modest), ThreadPoolExecutor(100) as pool:
        try:
            calls = [pool.submit(greedy.reset_session, "slow") for _ in range(100)]
            eventually(lambda: len(entered) + sum(call.done() for call in calls) == 100)
            assert modest.session().update(BLANK, 0).frame == 0
        finally:
            release.set()


def test_in_an_outage_a_tenant_loses_only_its_own_unsaved_sessions(tenants, tmp_path):
    with Redis(tmp_path) as store, tenants(max_sessions=2, redis=store.url) as (server, *clients):
        greedy, modest = clients
        session = modest.session("lobby")
        with store.down():
            session.update(BLANK, 0)
            session.close()
            for index in range(5):
                eventually(lambda: not metric(server, "sessions"))
                greedy.session(f"door-{index}").close()
            eventually(lambda: metric(server, "store_errors_total", kind="lost") >= 3)
        eventually(lambda: not metric(server, "sessions_unsaved"))
        assert modest.inspect_session("lobby").frames == 1
        assert greedy.list_sessions() == ["door-3", "door-4"]
