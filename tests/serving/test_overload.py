import threading

import numpy as np
import pytest
from processes import eventually

from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings
from handloop.tracking.tracker import Tracker
from handloop_client import Client

BLANK = np.zeros((48, 64, 3), np.uint8)


@pytest.fixture
def gate(monkeypatch):
    """Trackers wait until it is set."""
    event, update = threading.Event(), Tracker.update
    event.entered = threading.Event()
    monkeypatch.setattr(
        Tracker, "update", lambda *given: (event.entered.set(), event.wait(), update(*given))[2]
    )
    yield event
    event.set()


def test_a_live_stream_drops_its_oldest_frames_and_counts_them(server, gate):
    def dropped():
        return server.metrics.registry.get_sample_value(
            "handloop_frames_total", {"outcome": "dropped"}
        )

    before = dropped()
    with Client(str(server.address)) as client, client.session(live=True) as session:
        futures = [session.submit(BLANK, 0)]
        gate.entered.wait()
        futures += [session.submit(BLANK, time_s) for time_s in range(1, 7)]
        threading.Timer(1, gate.set).start()
        first, *lost, last = (future.result(30) for future in futures)
    assert (first.time_s, lost, last.time_s, last.dropped) == (0, [None] * 5, 6, 5)
    assert dropped() - before == 5


def test_a_lossless_stream_pushes_back_and_loses_nothing(server, gate):
    with Client(str(server.address)) as client, client.session() as session:
        futures = []
        sender = threading.Thread(
            target=lambda: [futures.append(session.submit(BLANK, i)) for i in range(30)]
        )
        sender.start()
        sender.join(0.5)
        assert sender.is_alive()
        gate.set()
        sender.join()
        assert [future.result(30).time_s for future in futures] == list(range(30))


def test_a_watcher_that_never_reads_holds_nobody_up(server):
    with Client(str(server.address)) as client, client.watch("busy"), client.session("busy") as one:
        reader = client.watch("busy")
        for index in range(300):
            one.update(BLANK, index / 30)
            assert next(reader).frame == index


def test_an_idle_stream_is_ended_and_its_session_resumes_with_the_next_frame():
    with Server(ServerSettings(listen="127.0.0.1:0", idle_s=0.3)) as server:
        server.warm_up()
        with Client(str(server.address)) as client, client.session("dozy") as session:
            session.update(BLANK, 0)
            eventually(lambda: not server.metrics.registry.get_sample_value("handloop_sessions"))
            assert session.update(BLANK, 1).frame == 1 and session.resumed


def test_abandoned_sessions_leave_no_threads_or_places_behind(server):
    def abandon(index):
        client = Client(str(server.address))
        client.session(f"gone-{index}").update(BLANK, 0)
        client.watch(f"gone-{index}")
        client._servers.close()

    def own_threads():
        return sum(t.name in ("handloop-read",) for t in threading.enumerate())

    for index in range(80):  # more than there are places
        abandon(index)
    value = server.metrics.registry.get_sample_value
    eventually(lambda: not value("handloop_sessions") + value("handloop_sessions_unsaved"))
    eventually(lambda: not own_threads() and not value("handloop_streams", {"method": "Watch"}))
