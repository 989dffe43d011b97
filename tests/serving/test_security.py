import json
import urllib.error
import urllib.request

import grpc
import numpy as np
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from processes import Worker, free_port
from servers import running

from handloop.serving.auth import Tokens
from handloop.serving.settings import ServerSettings
from handloop_client import BadInputError, Client, NoSuchSessionError, ServerError, Tls
from handloop_client.credentials import read_token

ACME, OTHER = "acme-0123456789abcdef", "other-0123456789abcdef"
BLANK = np.zeros((48, 64, 3), np.uint8)


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "tokens"
    path.write_bytes(f"\ufeff# who\r\nacme {ACME}\r\n\r\nother\t{OTHER}\r\n".encode())
    return path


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


def test_metrics_are_served_on_ipv6():
    with running(only="display", metrics="[::1]:0") as server:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"handloop_streams" in direct.open(f"http://{server.metrics_address}/metrics").read()


def test_a_comment_may_follow_a_token_and_a_token_may_hold_a_hash(tmp_path):
    text = f"acme {ACME} # the lobby, caf\xe9\n  #old {OTHER}\nodd #{OTHER}#1\t#new\n"
    (tmp_path / "tokens").write_bytes(text.encode("latin-1"))
    tenant = Tokens(tmp_path / "tokens").tenant
    found = [tenant(f"Bearer {token}") for token in (ACME, OTHER, f"#{OTHER}#1")]
    assert found == ["acme", None, "odd"]


@pytest.mark.parametrize(
    "text", ["", "acme secret", f"acme {ACME} {OTHER}", f"{ACME}\n", f"a {ACME}\nb {ACME}"]
)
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


def test_pem_files_work_as_editors_leave_them(tls):
    for path in (tls.ca, tls.cert, tls.key):
        indented = "".join(f"  {line} \r" for line in path.read_text().splitlines())
        path.write_text(f"\ufeff{indented}", "utf-8")
    with (
        running(only="display", tls_cert=tls.cert, tls_key=tls.key, tls_client_ca=tls.ca) as server,
        Client(str(server.address), tls=tls) as client,
    ):
        assert client.display_profiles()


@pytest.mark.parametrize(
    "option",
    ["tokens", "tls_cert", "tls_key", "tls_client_ca", "upstream_ca", "upstream_token_file"],
)
@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "is empty"), (ACME.encode("utf-16"), "save it as UTF-8"), (b"two words", "PEM|token")],
)
def test_an_unusable_file_stops_the_start_and_is_named(tls, tmp_path, option, data, cause):
    (tmp_path / "unusable").write_bytes(data)
    files = {"tls_cert": tls.cert, "tls_key": tls.key, option: tmp_path / "unusable"}
    with (
        pytest.raises(BadInputError, match=f"/unusable.*({cause})"),
        running(flow=f"127.0.0.1:{free_port()}", **files),
    ):
        pass


@pytest.mark.parametrize("text", [f"\ufeff{ACME}\r\n", f"# for flow\n{ACME}  # until May\n\n"])
def test_a_token_file_may_have_comments(tmp_path, text):
    (tmp_path / "token").write_text(text, "utf-8")
    assert read_token(tmp_path / "token") == ACME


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
    assert all(json.loads(line)["levelname"] for line in log.splitlines())
    assert "hunter2" not in log and ACME not in log
