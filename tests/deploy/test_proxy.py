"""The shipped nginx configuration, with only its ports and its certificate's folder changed."""

import socket
import subprocess
from types import SimpleNamespace

import grpc
import numpy as np
import pytest
import trustme
from deployment import DEPLOY, need
from processes import Worker, eventually, free_port

from handloop_client import BadInputError, Client, Tls
from handloop_protos.v1.tracking_pb2 import ListSessionsRequest
from handloop_protos.v1.tracking_pb2_grpc import TrackingServiceStub

FRAME = np.zeros((480, 640, 3), np.uint8)  # 0.9 MB


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    need("nginx")
    with Worker(tmp_path_factory.mktemp("worker")) as running:
        yield running.ready()


@pytest.fixture
def proxy(worker, tmp_path):
    authority, port = trustme.CA(), free_port()
    leaf = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    leaf.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    leaf.private_key_pem.write_to_path(tmp_path / "key.pem")
    site = (DEPLOY / "nginx/handloop.conf").read_text()
    site = site.replace("127.0.0.1:50051", worker.address)
    site = site.replace("listen 443 ", f"listen 127.0.0.1:{port} ")
    site = site.replace("/etc/nginx/handloop", str(tmp_path))
    assert f"listen 127.0.0.1:{port} " in site and worker.address in site
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {scratch}\n{site}}}"
    )
    command = ["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as nginx:
        try:
            eventually(lambda: listens(port) or nginx.poll())
            assert nginx.poll() is None
            yield SimpleNamespace(address=f"127.0.0.1:{port}", tls=Tls(tmp_path / "ca.pem"))
        finally:
            nginx.kill()


@pytest.fixture
def client(proxy):
    with Client(proxy.address, tls=proxy.tls, connect_timeout_s=30) as through:
        yield through


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_stream_carries_many_megabytes_without_being_opened_again(worker, client):
    with client.watch("long") as watch, client.session("long") as session:
        assert [session.update(FRAME, i / 30).frame for i in range(12)] == list(range(12))
        assert next(watch).frame == 0
        assert worker.log.read_text().count('"session": "long"') == 1
        with pytest.raises(BadInputError, match="time"):
            session.update(FRAME, float("nan"))
    assert client.detect(np.zeros((1080, 1920, 3), np.uint8)) == []
    assert "long" in client.list_sessions()


def test_a_session_and_its_watcher_outlive_the_worker_behind_the_proxy(worker, proxy, client):
    with client.watch("killed") as watch, client.session("killed") as session:
        assert session.update(FRAME, 0).frame == next(watch).frame == 0
        with worker.down():
            assert next(watch).degraded == ("camera",)
            with grpc.secure_channel(proxy.address, proxy.tls.credentials()) as channel:
                for _ in range(20):
                    with pytest.raises(grpc.RpcError) as refusal:
                        TrackingServiceStub(channel).ListSessions(ListSessionsRequest(), timeout=30)
                    assert refusal.value.code() is grpc.StatusCode.UNAVAILABLE
        eventually(lambda: watch.connected)
        assert session.update(FRAME, 1).frame == next(watch).frame == 1
