import gc
import time
from itertools import islice

import numpy as np
import pytest
from processes import Redis, eventually, free_port
from servers import metric, running

from handloop.serving import watching
from handloop_client import Client, ServerError

BLANK = np.zeros((48, 64, 3), np.uint8)


def test_a_watcher_that_stalls_gets_only_the_newest_16(server):
    with Client(str(server.address)) as client, client.session("stall") as session:
        stalled, prompt = client.watch("stall"), client.watch("stall")
        for index in range(100):
            session.update(BLANK, index / 30)
        next(result for result in prompt if result.frame == 99 and result.degraded)
        frames = [next(stalled).frame for _ in range(15)]
    # The word that the camera has stopped is the 16th, if it has come by now.
    assert frames in (list(range(84, 99)), list(range(85, 100)))


def test_a_watcher_is_told_once_when_its_camera_stops(server, wave_shots, monkeypatch):
    with Client(str(server.address)) as client, client.session("dying") as session:
        *_, before = session.track(wave_shots[:20])
        monkeypatch.setattr(watching, "STALE_S", 0.1)
        with client.watch("dying") as watch:
            last = session.update(wave_shots[20].image, wave_shots[20].time_s)
            assert len(next(watch).hands) == len(before.hands) == 2 and last.gestures.cursors
            lost = next(watch)
            time.sleep(0.3)
            session.update(wave_shots[21].image, wave_shots[21].time_s)
            back = next(watch)
    assert (lost.degraded, lost.hands, lost.gestures.cursors) == (("camera",), (), ())
    assert (lost.frame, lost.time_s, lost.width) == (20, last.time_s, last.width)
    assert (back.frame, back.degraded, len(back.hands)) == (21, (), 2)


def test_a_slow_camera_does_not_count_as_lost_between_its_frames(server, monkeypatch):
    monkeypatch.setattr(watching, "STALE_S", 0.05)
    with Client(str(server.address)) as client, client.session("slow") as session:
        watch = client.watch("slow")
        for index, pause_s in enumerate([1.0, 0.2, 0]):
            session.update(BLANK, index)
            time.sleep(pause_s)
        seen = [(result.frame, result.degraded) for result in islice(watch, 4)]
    assert seen == [(0, ()), (0, ("camera",)), (1, ()), (2, ())]


def test_a_watch_is_told_of_an_outage_and_outlasts_it(monkeypatch):
    monkeypatch.setattr(watching, "STALE_S", 60)
    address = f"127.0.0.1:{free_port()}"
    with Client(address, connect_timeout_s=1) as client:
        with running(listen=address):
            watch = client.watch("lobby")
            with Client(address) as camera:
                camera.session("lobby").update(BLANK, 1)
            assert next(watch).time_s == 1
        assert next(watch).degraded == ("camera",) and not watch.connected
        time.sleep(2)
        with running(listen=address), Client(address) as camera:
            eventually(lambda: watch.connected)
            camera.session("lobby").update(BLANK, 2)
            assert next(watch).time_s == 2


def test_a_watch_does_not_wait_out_a_refusal(tmp_path):
    (tmp_path / "tokens").write_text("acme acme-0123456789abcdef")
    address = f"127.0.0.1:{free_port()}"
    with Client(address) as client:
        with running(listen=address):
            watch = client.watch("lobby")
        with (
            running(listen=address, tokens=tmp_path / "tokens"),
            pytest.raises(ServerError, match="needs a token"),
        ):
            next(watch)


def test_a_watch_that_nobody_holds_gives_its_place_back():
    with running() as server, Client(str(server.address)) as client:
        watch = client.watch("dropped")
        assert metric(server, "streams", method="Watch") == 1
        del watch
        gc.collect()
        eventually(lambda: metric(server, "streams", method="Watch") == 0)


def test_results_stay_within_their_redis_database(tmp_path):
    with (
        Redis(tmp_path) as store,
        running(redis=f"{store.url}/0") as first,
        running(redis=f"{store.url}/1") as second,
        running(redis=f"{store.url}/1") as second_twin,
        Client(str(first.address)) as stranger,
        Client(str(second.address)) as client,
        Client(str(second_twin.address)) as camera,
        client.watch("lobby") as watch,
    ):
        eventually(lambda: store.client.pubsub_channels("*lobby*"))
        published = store.client.info("commandstats")["cmdstat_publish"]["calls"]
        stranger.session("lobby").update(BLANK, 1)
        eventually(
            lambda: store.client.info("commandstats")["cmdstat_publish"]["calls"] > published
        )
        camera.session("lobby").update(BLANK, 2)
        assert next(watch).time_s == 2
