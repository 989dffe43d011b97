import threading
import time
import weakref

import numpy as np
from processes import Redis
from stops import MOMENTS, stop_many

from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings
from handloop.serving.trackers import Trackers
from handloop_client import Client


def test_a_signal_at_any_moment_stores_the_sessions_and_exits_with_0(tmp_path):
    moments = sorted(set(MOMENTS) - {"busy"})
    assert list(stop_many(tmp_path, moments)) == [(moment, 0) for moment in moments]


def test_no_daemon_thread_is_still_freeing_a_tracker_after_a_stop(tmp_path, monkeypatch):
    """The exit would end that thread inside OpenVINO's destructor, and so abort the process."""
    make, freeing = Trackers.make, set()

    def free_slowly():
        freeing.add(thread := threading.current_thread())
        time.sleep(0.5)
        freeing.remove(thread)

    def make_slow_to_free(*given):
        weakref.finalize(tracker := make(*given), free_slowly)
        return tracker

    monkeypatch.setattr(Trackers, "make", make_slow_to_free)
    with Redis(tmp_path) as store:
        before = set(threading.enumerate())
        server = Server(ServerSettings(listen="127.0.0.1:0", redis=store.url))
        with Client(str(server.address)) as client:
            with server:
                server.warm_up()
                session = client.session("lobby")
                session.update(np.zeros((48, 64, 3), np.uint8), 0)
            running = set(threading.enumerate()) - before
            assert not [t for t in running if t.daemon and (t in freeing or "serve" in t.name)]
