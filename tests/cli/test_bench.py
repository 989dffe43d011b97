"""Each suite is given a cost or a count that is known, and must report it."""

import json
import time
from contextlib import nullcontext

import pytest

from handloop import Tracker
from handloop.evaluation.bench import agent, files, photos, servers
from handloop_client import Session


@pytest.fixture
def bench(command, clip):
    def rows(*words):
        status, out, err = command("bench", *words, "--json", "--video", clip)
        assert status == 0, err
        return [json.loads(line) for line in out.splitlines()]

    return rows


def test_stages_counts_cpu_time_and_not_waiting(bench, monkeypatch):
    update, clock_s = Tracker.update, 0.0

    def costing_7_ms(*args):
        nonlocal clock_s
        clock_s += 0.007
        return update(*args)

    monkeypatch.setattr(Tracker, "update", costing_7_ms)
    monkeypatch.setattr(time, "process_time", lambda: clock_s)
    [row] = bench("stages")
    assert row["cpu_ms"] == row["p99_ms"] == 7 and row["hands"] > 1.5 and "detection" in row


def test_overhead_takes_the_library_and_the_codec_from_what_serving_costs(
    bench, server, monkeypatch
):
    clock_s, server_s = 0.0, 0.0

    def costs(owner, name, here_ms, there_ms=0):
        def call(*args):
            nonlocal clock_s, server_s
            clock_s, server_s = clock_s + here_ms / 1e3, server_s + there_ms / 1e3

        monkeypatch.setattr(owner, name, call)

    costs(servers, "image_to_message", 1)
    costs(servers, "image_from_message", 2)
    costs(Tracker, "update", 4)
    costs(Session, "update", 1.5, 9)
    monkeypatch.setattr(servers, "_deployment", lambda *_: nullcontext((str(server.address), [])))
    monkeypatch.setattr(servers, "_cpu_s", lambda _: server_s)
    for name in "process_time", "thread_time":
        monkeypatch.setattr(time, name, lambda: clock_s)
    row = bench("overhead")[0]
    assert (row["library_ms"], row["added_beyond_it_ms"], row["sdk_beyond_it_ms"]) == (4, 3, 0.5)


def test_load_counts_a_frames_wait_from_when_it_was_due(bench, monkeypatch):
    submit = Session.submit

    def late_at_the_end(session, image, time_s):
        time.sleep(1 if time_s == 14 / 30 else 0)
        return submit(session, image, time_s)

    monkeypatch.setattr(Session, "submit", late_at_the_end)
    [row] = bench("load", "--cameras=2", "--seconds=0.5")
    assert row["cameras"] == 2 and row["p99_ms"] >= 1000 and row["holds"] == "no"


@pytest.mark.parametrize("most", [0, 7, 10, 43, 1000])
def test_capacity_finds_the_most_cameras_that_hold(bench, monkeypatch, most):
    def film(count):
        return {"holds": "yes" if count <= most else "no"}

    monkeypatch.setattr(servers, "_filming", lambda *_: nullcontext(film))
    *trials, last = bench("capacity")
    assert last["most_cameras"] == most and len(trials) < 30


def test_render_tracks_as_many_seconds_as_it_is_asked_to(bench, monkeypatch):
    monkeypatch.setattr(files, "SIZE", (160, 120))
    [row] = bench("render", "--seconds=4")  # longer than the clip, forwards and backwards
    assert row["frames"] == row["results"] == 120


def test_photos_finds_the_hands_in_every_photo(bench, monkeypatch):
    monkeypatch.setattr(photos, "FOLDERS", {(320, 240): 5})
    [row] = bench("photos")
    assert row["photos"] == 5 and 1.5 < row["hands"] < 2.5


def test_agent_counts_the_frames_that_a_server_tracked(bench, monkeypatch):
    monkeypatch.setattr(agent, "SIZES", [(160, 120)])
    [row] = bench("agent", "--seconds=1")
    assert 0 < row["sent_per_s"] < 40
