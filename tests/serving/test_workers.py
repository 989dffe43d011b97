"""`handloop serve --workers`, with real processes and no Redis."""

import dataclasses
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from processes import Redis, Worker, eventually, free_port

import handloop
from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings
from handloop_client import BadInputError, Client, ServerError
from handloop_types import ModelError


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Worker(tmp_path_factory.mktemp("workers"), "--workers=2", "--max-sessions=4") as server:
        yield server.ready()


@pytest.fixture
def client(served):
    with Client(served.address) as connected:
        yield connected


def workers_of(server):
    alive = (one for one in server.usage.children() if one.status() != psutil.STATUS_ZOMBIE)
    return [one for one in alive if "spawn_main" in " ".join(one.cmdline())]


def cpu_s(processes):
    return np.array([sum(one.cpu_times()[:2]) for one in processes])


def test_sessions_on_one_connection_use_every_worker_and_give_the_librarys_results(
    served, client, wave_shots
):
    tracker = handloop.Tracker(seed=3)
    expected = [dataclasses.asdict(tracker.update(shot.image, shot.time_s)) for shot in wave_shots]
    workers, counted = workers_of(served), served.metric("frames_total", outcome="tracked")
    sessions, before_s = [client.session(seed=3) for _ in range(2)], cpu_s(workers)
    with ThreadPoolExecutor(2) as pool:
        for results in pool.map(lambda session: list(session.track(wave_shots)), sessions):
            np.testing.assert_equal(list(map(dataclasses.asdict, results)), expected)
    spent_s = cpu_s(workers) - before_s
    assert len(workers) == 2 and spent_s.min() > 0.1 * spent_s.max()
    assert served.metric("frames_total", outcome="tracked") - counted == 2 * len(wave_shots)
    assert served.metric("hands") == 2 * len(expected[-1]["hands"]) > 0
    least_s = cpu_s([served.usage, *workers]).sum()
    (reported,) = (s.value for s in served.samples() if s.name == "process_cpu_seconds_total")
    assert reported >= least_s - 0.05


def test_a_session_is_watched_and_resumes_on_another_worker(client, wave_shots):
    watch = client.watch("moving")
    with client.session("moving") as session:
        last = list(session.track(wave_shots[:12]))[-1]
    assert [next(watch).frame for _ in range(12)] == list(range(12))
    with client.session(), client.session("moving") as session:
        after = list(session.track(wave_shots[12:24]))[-1]
        assert session.resumed and after.frame == 23
        assert {hand.id for hand in after.hands} == {hand.id for hand in last.hands} != set()
        assert client.inspect_session("moving").colour_trust > 0
        client.reset_session("moving")
        assert client.inspect_session("moving").colour_trust == 0


def test_bad_input_is_refused_and_the_limit_is_the_whole_servers(served, client, wave_shots):
    with pytest.raises(BadInputError, match="wait_s"):
        client.session(wait_s=61)
    eventually(lambda: not served.metric("sessions"))
    sessions = [client.session(region=(1000, 0, 1100, 100)) for _ in range(4)]
    with pytest.raises(ServerError, match="limit of 4"):
        client.session()
    with pytest.raises(BadInputError, match="outside"):
        sessions[0].update(wave_shots[0].image, 0)
    assert sessions[0].update(np.zeros((120, 1200, 3), np.uint8), 0).frame == 0


def test_ended_sessions_leave_nothing_in_the_workers(served, client):
    def held():
        return sum(worker.num_fds() for worker in workers_of(served))

    before = held()
    for index in range(12):
        session = client.session(f"brief-{index}" if index % 2 else None)
        session.update(np.zeros((48, 64, 3), np.uint8), 0)
        session.give_up() if index % 3 else session.close()
        eventually(lambda: not served.metric("sessions"))
    eventually(lambda: held() <= before)


def test_a_killed_worker_is_replaced_and_its_session_goes_on(served, client, wave_shots):
    with client.session("hardy") as session:
        seen = list(session.track(wave_shots[:12]))[-1]
    sessions = {"hardy": client.session("hardy"), "other": client.session("other")}
    victim = workers_of(served)[0]
    victim.kill()
    after = list(sessions["hardy"].track(wave_shots[12:24]))[-1]
    assert after.frame == 23 and len(after.hands) == len(seen.hands) and sessions["hardy"].resumed
    assert sessions["other"].update(wave_shots[0].image, 0).frame == 0
    eventually(lambda: len(set(workers_of(served)) - {victim}) == 2)
    assert "A worker ended" in served.log.read_text() and "Traceback" not in served.log.read_text()


def test_a_signal_to_every_process_stores_the_sessions_and_leaves_none_behind(tmp_path, wave_shots):
    nowhere = f"--detection=127.0.0.1:{free_port()}"
    with (
        Redis(tmp_path) as store,
        Worker(tmp_path, "--workers=2", f"--redis={store.url}", nowhere) as server,
        Client(server.ready().address) as client,
    ):
        sessions, workers = [client.session(name) for name in "ab"], workers_of(server)
        for session in sessions:
            assert session.update(wave_shots[0].image, 0).degraded == ("detection",)
        eventually(lambda: server.metric("upstream_errors_total", service="detection"))
        for process in [*workers, server.usage]:
            process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0
        assert len(store.client.keys("*:state")) == 2
    assert not any(worker.is_running() for worker in workers)
    assert '"message": "No answer from detection' in server.log.read_text()


def test_a_bad_models_folder_is_refused_at_the_start(tmp_path):
    (tmp_path / "proposal.onnx").write_bytes(b"not a net")
    with pytest.raises(ModelError, match="damaged"):
        Server(ServerSettings(listen="127.0.0.1:0", workers=2, models=tmp_path))


def test_workers_are_for_tracking():
    with pytest.raises(BadInputError, match="--workers is for tracking"):
        ServerSettings(only="detection", workers=2)
