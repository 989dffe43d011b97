import urllib.error
import urllib.request
from contextlib import contextmanager

import grpc
import numpy as np
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from processes import Worker, free_port

from handloop.serving.auth import Tokens
from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings
from handloop_client import BadInputError, Client, NoSuchSessionError, ServerError, Tls

ACME, OTHER = "acme-0123456789abcdef", "other-0123456789abcdef"
BLANK = np.zeros((48, 64, 3), np.uint8)


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "tokens"
    path.write_bytes(f"\ufeff# who\r\nacme {ACME}\r\n\r\nother\t{OTHER}\r\n".encode())
    return path


@contextmanager
def running(**settings):
    with Server(ServerSettings(listen="127.0.0.1:0", **settings)) as server:
        server.warm_up()
        yield server


@pytest.mark.parametrize("token", [None, "x" * 20])
def test_every_service_but_health_needs_a_known_token(tokens, token):
    with running(tokens=tokens) as server, Client(str(server.address), token=token) as client:
        calls = [client.session, client.list_sessions, lambda: client.watch("lobby")]
        for call in [*calls, lambda: client.detect(BLANK), lambda: client.flow(BLANK, BLANK)]:
            with pytest.raises(ServerError, match="needs a token"):
                call()
        with grpc.insecure_channel(str(server.address)) as channel:
            assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status


def test_a_tokens_holder_sees_only_its_own_sessions(tokens):
    with (
        running(tokens=tokens) as server,
        Client(str(server.address), token=ACME) as acme,
        Client(str(server.address), token=OTHER) as other,
    ):
        session, watch = acme.session("lobby"), other.watch("lobby")
        session.update(BLANK, 1.0)
        assert (acme.list_sessions(), other.list_sessions()) == (["lobby"], [])
        for call in (other.inspect_session, other.reset_session, other.delete_session):
            with pytest.raises(NoSuchSessionError):
                call("lobby")
        assert other.session("lobby").update(BLANK, 2.0).frame == 0
        assert next(watch).time_s == 2.0
        assert session.update(BLANK, 3.0).frame == 1


def test_metrics_need_a_token_too(tokens):
    with running(tokens=tokens, metrics="127.0.0.1:0") as server:
        url = f"http://{server.metrics_address}/metrics"
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(url)
        request = urllib.request.Request(url, headers={"Authorization": f"Bearer {ACME}"})
        assert b"handloop_sessions 0" in urllib.request.urlopen(request).read()
    with pytest.raises(BadInputError, match="--tokens"):
        ServerSettings(metrics="0.0.0.0:9100")


@pytest.mark.parametrize("text", ["", "acme secret", f"{ACME}\n", f"a {ACME}\nb {ACME}"])
def test_a_bad_token_file_is_refused_without_showing_a_token(tmp_path, text):
    (tmp_path / "tokens").write_text(text)
    with pytest.raises(BadInputError) as refusal:
        Tokens(tmp_path / "tokens")
    assert "secret" not in str(refusal.value) and ACME not in str(refusal.value)


@pytest.fixture
def tls(tmp_path):
    authority, files = trustme.CA(), Tls(*(tmp_path / name for name in ("ca", "cert", "key")))
    leaf = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(files.ca)
    leaf.cert_chain_pems[0].write_to_path(files.cert)
    leaf.private_key_pem.write_to_path(files.key)
    return files


def test_mutual_tls_admits_only_a_client_with_a_certificate(tls):
    with running(tls_cert=tls.cert, tls_key=tls.key, tls_client_ca=tls.ca) as server:
        with Client(str(server.address), tls=tls) as client:
            assert client.session().update(BLANK, 0).width == 64
        for lacking in (None, Tls(tls.ca), Tls(None, tls.cert, tls.key)):
            client = Client(str(server.address), tls=lacking, connect_timeout_s=0.3)
            with client, pytest.raises(ServerError, match="TLS"):
                client.session()


@pytest.mark.parametrize(("token", "degraded"), [(ACME, ()), ("y" * 20, ("detection",))])
def test_tracking_shows_detection_a_token_over_tls(tokens, tls, tmp_path, token, degraded):
    (tmp_path / "own").write_text(token + "\n")
    own = {"tls_cert": tls.cert, "tls_key": tls.key}
    upstream = {"upstream_ca": tls.ca, "upstream_token_file": tmp_path / "own", "deadline_ms": 9000}
    with (
        running(only="detection", tokens=tokens, tls_client_ca=tls.ca, **own) as detection,
        running(only="tracking", detection=str(detection.address), **own, **upstream) as tracking,
        Client(str(tracking.address), tls=Tls(tls.ca)) as client,
    ):
        assert client.session().update(BLANK, 0).degraded == degraded


def test_no_secret_reaches_the_log(tokens, tmp_path):
    url = f"redis://user:hunter2@127.0.0.1:{free_port()}"
    with Worker(tmp_path, "--tokens", tokens, "--redis", url).ready() as worker:
        with Client(worker.address, token=ACME) as client, client.session("lobby") as session:
            session.update(BLANK, 0)
        log = worker.log.read_text()
    assert "does not answer" in log and '"session": "lobby"' in log
    assert "hunter2" not in log and ACME not in log
