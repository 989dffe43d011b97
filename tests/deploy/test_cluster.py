"""`make cluster`: the Compose file's own commands, as processes."""

import base64
import contextlib
import json
import math
import re
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import cv2
import pytest
from deployment import DEPLOY, TARGETS, need, run
from processes import eventually
from scraping import Prometheus

from handloop.serving.settings import SERVICES
from handloop_client import Client
from handloop_types import HandloopError


@contextlib.contextmanager
def started(folder):
    need("redis-server")
    command = [sys.executable, DEPLOY / "cluster.py", "--any-ports"]
    command += ["--secrets", folder / "secrets", "--data", folder / "data"]
    out, log = folder / "out", folder / "log"
    with out.open("w") as stdout, log.open("w") as stderr:
        process = subprocess.Popen(command, stdout=stdout, stderr=stderr)
    try:
        eventually(lambda: out.read_text().endswith("\n") or process.poll() is not None, 300)
        assert process.poll() is None, log.read_text()
        addresses = dict(pair.split("=") for pair in out.read_text().split()[1:])
        token = (folder / "secrets/client-token").read_text()
        yield SimpleNamespace(process=process, addresses=addresses, token=token, log=log)
    finally:
        process.terminate()
        process.wait(60)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with started(tmp_path_factory.mktemp("cluster")) as running:
        yield running


def health_check(address):
    return subprocess.run([sys.executable, DEPLOY / "healthcheck.py", address]).returncode


def test_hands_are_tracked_through_all_of_it(cluster, wave_shots):
    assert set(cluster.addresses) == set(SERVICES)
    with Client(cluster.addresses["tracking"], token=cluster.token) as client:
        results = list(client.session().track(wave_shots))
    assert sum(bool(result.hands) for result in results) > len(results) / 2
    assert not any(result.degraded for result in results)


def test_each_service_wants_its_own_token(cluster, wave_shots):
    with (
        Client(cluster.addresses["tracking"]) as client,
        pytest.raises(HandloopError, match="token"),
    ):
        client.list_sessions()
    with (
        Client(cluster.addresses["detection"], token=cluster.token) as client,
        pytest.raises(HandloopError, match="token"),
    ):
        client.detect(wave_shots[0].image)


def test_grpcurl_needs_no_proto_files(cluster, wave_shots):
    def grpcurl(*words, requests=()):
        options = "-plaintext", "-H", f"authorization: Bearer {cluster.token}"
        options += ("-d", "@") if requests else ()
        text = "\n".join(map(json.dumps, requests))
        return run("grpcurl", *options, cluster.addresses["tracking"], *words, input=text)

    service = "handloop_protos.v1.TrackingService"
    assert service in grpcurl("list").split()
    assert json.loads(grpcurl("grpc.health.v1.Health/Check")) == {"status": "SERVING"}
    jpeg = base64.b64encode(cv2.imencode(".jpg", wave_shots[0].image)[1]).decode()
    requests = {"open": {}}, {"frame": {"image": {"jpeg": jpeg}, "time_s": 0}}
    answers = grpcurl(f"{service}/Track", requests=requests).replace("}\n{", "},{")
    assert [list(answer) for answer in json.loads(f"[{answers}]")] == [["opened"], ["result"]]


@pytest.fixture(scope="module")
def prometheus(cluster, wave_shots, tmp_path_factory):
    """It has watched a session, which is still open and has two hands in view."""
    lines = [
        json.loads(line) for line in cluster.log.read_text().splitlines() if "Listening" in line
    ]
    metrics = {line["address"]: line["metrics"] for line in lines}
    targets = {name: metrics[address] for name, address in cluster.addresses.items()}
    folder, secrets = tmp_path_factory.mktemp("prometheus"), cluster.log.with_name("secrets")
    with (
        Prometheus(folder, secrets, targets) as scraper,
        Client(cluster.addresses["tracking"], token=cluster.token) as client,
    ):
        scraper.await_scrapes()
        with client.session("lobby") as session:
            for shots in (wave_shots[:10], wave_shots[10:20]):  # a rate needs two samples
                list(session.track(shots))
                fresh = f"count(timestamp(up) > {time.time() + 0.1} and up == 1) == {len(SERVICES)}"
                eventually(lambda fresh=fresh: scraper.query(fresh), 60)
            yield scraper


def test_prometheus_scrapes_each_service_with_its_token_and_counts_the_session(prometheus):
    assert set(prometheus.values("max_over_time(up[5m]) == 1", by="job")) == set(SERVICES)
    assert prometheus.query("sum(handloop_sessions)") == [({}, 1)]
    assert prometheus.query("sum(handloop_hands)") == [({}, 2)]


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target["expr"])
def test_every_dashboard_query_gives_numbers_and_a_legend_for_each_line(prometheus, target):
    series = eventually(lambda: prometheus.query(target["expr"]))
    assert any(math.isfinite(value) for _, value in series)
    names = re.findall(r"\{\{(\w+)\}\}", target["legendFormat"])
    assert len({tuple(labels[name] for name in names) for labels, _ in series}) == len(series)


def test_prometheus_evaluates_every_alert_and_finds_each_service_up(prometheus):
    def settled():
        [group] = prometheus.ask("rules")["groups"]
        states = {rule["name"]: rule["state"] for rule in group["rules"] if rule["health"] == "ok"}
        return len(states) == len(group["rules"]) and states["HandloopServiceDown"] == "inactive"

    eventually(settled)


def test_ctrl_c_stops_everything_and_sessions_outlive_it(tmp_path, wave_shots):
    with (
        started(tmp_path) as first,
        Client(first.addresses["tracking"], token=first.token) as client,
    ):
        with client.session("door") as session:
            list(session.track(wave_shots[:10]))
        assert health_check(first.addresses["tracking"]) == 0
        first.process.send_signal(signal.SIGINT)
        assert first.process.wait(60) == 0
    assert first.log.read_text().count('"Stopped"') == len(SERVICES)
    assert "Redis is now ready to exit" in first.log.read_text()
    assert health_check(first.addresses["tracking"]) == 1
    with (
        started(tmp_path) as second,
        Client(second.addresses["tracking"], token=first.token) as client,
    ):
        assert client.inspect_session("door").frames == 10
