"""A refusal is not an outage: it stops the start, in Redis's own words."""

import numpy as np
import pytest
import trustme
from processes import Redis, eventually, free_port
from replicated import SentinelProcess, port
from servers import running

from handloop.cli.main import main
from handloop.serving import registry
from handloop.sessions import redis_client
from handloop.sessions.redis_store import RedisStore
from handloop.sessions.store import StoreError
from handloop_client import BadInputError, Client

NARROW = "~handloop:* &handloop:* +@all -@dangerous +info"


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(redis_client, "TIMEOUT_S", 10)  # a busy machine is no outage


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        for user, rules in {
            "all": "~* &* +@all",
            "narrow": NARROW,
            "deaf": "~* &* +@all -subscribe",
            "scriptless": "~* &* +@all -eval",
        }.items():
            server.client.execute_command("ACL", "SETUSER", user, "on", ">hunter2", *rules.split())
        yield server


def refusal(url):
    with pytest.raises(BadInputError) as caught, running(redis=url):
        pass
    assert "hunter" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ("redis://all:hunter3@{}", "invalid username-password pair"),
        ("redis://deaf:hunter2@{}", "no permissions to run the 'subscribe' command"),
        ("redis://scriptless:hunter2@{}", "no permissions to run the 'eval' command"),
        ("redis://{}/99", "DB index is out of range"),
        ("redis://{}/sessions", "database number"),
        ("redis://:hunter/2@{}", "percent-encoded"),
        ("redis://{}?sslmode=require", "`sslmode`"),
        ("redis://{}?decode_responses=true", "`decode_responses`"),
        ("redis://{}?timeout=5", "'timeout'"),
        ("redis://{}?ssl_cert_reqs=none", "'ssl_cert_reqs'"),
        ("redis://{}?socket_timeout=0", "more than 0"),
        ("redis://{}?encoding=klingon", "klingon"),
        ("rediss://{}?ssl_ca_certs=missing.pem", "missing.pem"),
        ("redis://{0},{0}", "several hosts"),
        ("redis+ring://{}", "redis+sentinel://"),
        ("redis://{}?sentinel_password=hunter2", "`sentinel_password`"),
        ("redis+cluster://{}", "cluster support disabled"),
        ("redis+cluster://all:hunter3@{}", "invalid username-password pair"),
        ("redis+cluster://{}/1", "only database 0"),
        ("redis+cluster://{}?db=1", "only database 0"),
        ("redis+cluster://{},127.0.0.1:port", "numbers where numbers belong"),
        ("redis+sentinel://{}", "the primary's name"),
        ("redis+sentinel://{}/main", "(from a Sentinel)"),
    ],
)
def test_a_url_that_cannot_work_stops_the_start(store, form, words):
    assert words in refusal(form.format(store.url.removeprefix("redis://")))


def test_a_user_with_only_the_rights_that_it_needs_starts_and_leaves_no_key(store):
    with running(redis=store.url.replace("//", "//narrow:hunter2@") + "/3?socket_timeout=9"):
        assert "db3" not in store.client.info("keyspace")


def test_a_sentinel_has_a_password_of_its_own_and_must_know_the_name(store, tmp_path):
    config = tmp_path / "sentinel.conf"
    config.write_text(
        f"sentinel monitor main 127.0.0.1 {port(store)} 1\nuser watcher on >hunter5 +@all\n"
    )
    with SentinelProcess(config) as sentinel:
        start = f"redis+sentinel://narrow:hunter2@127.0.0.1:{port(sentinel)}"
        own = "?sentinel_username=watcher&sentinel_password=hunter5"
        assert "(from a Sentinel)" in refusal(f"{start}/main{own}0")
        assert "It has: main" in refusal(f"{start}/mian{own}")
        assert "invalid username" in refusal(f"{start.replace('hunter2', 'hunter3')}/main{own}")
        RedisStore(redis_client.connect(f"{start}/main/3{own}"), 60).check()


@pytest.mark.parametrize("form", ["redis+sentinel://{}/main", "redis+cluster://{}"])
def test_it_starts_while_every_host_is_down(form, caplog):
    with running(redis=form.format(f"127.0.0.1:{free_port()},127.0.0.1:{free_port()}")):
        assert "sessions are kept in memory until it does" in caplog.text


def test_a_cluster_that_is_not_yet_set_up_is_an_outage_and_is_used_once_it_is(tmp_path):
    options = f"--cluster-enabled yes --cluster-port {free_port()}".split()
    with Redis(tmp_path, *options, "--user", "narrow", "on", ">hunter2", *NARROW.split()) as node:
        url = node.url.replace("redis://", "redis+cluster://narrow:hunter2@")
        store = RedisStore(redis_client.connect(url), 60)
        with pytest.raises(StoreError, match="did not answer"):
            store.check()
        node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        eventually(lambda: b"state:ok" in node.client.execute_command("CLUSTER", "INFO"))
        store.check()


def test_a_full_redis_ends_the_command_with_status_1(tmp_path, capsys):
    with Redis(tmp_path, "--maxmemory", "1") as full:
        assert main(["serve", "--listen", "127.0.0.1:0", "--redis", full.url]) == 1
    assert "used memory > 'maxmemory'" in capsys.readouterr().err


def test_a_certificate_that_is_not_trusted_stops_the_start(tmp_path):
    authority, port, ca, own = trustme.CA(), free_port(), tmp_path / "ca", tmp_path / "own"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(own)
    options = f"--tls-port {port} --tls-auth-clients no".split()
    with Redis(tmp_path, *options, "--tls-cert-file", str(own), "--tls-key-file", str(own)):
        assert "certificate verify failed" in refusal(f"rediss://127.0.0.1:{port}")
        with running(redis=f"rediss://127.0.0.1:{port}?ssl_ca_certs={ca}"):
            pass
        assert "certificate verify failed" in refusal(f"rediss+cluster://127.0.0.1:{port}")
        assert "certificate verify failed" in refusal(f"rediss+sentinel://127.0.0.1:{port}/main")


def test_a_later_refusal_is_logged_and_fails_the_stop(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(registry, "_LAST_CHANCE_S", 0.2)
    with (
        Redis(tmp_path) as store,
        pytest.raises(StoreError, match=r"1 of the sessions could not be stored.*good replicas"),
        running(redis=store.url) as server,
        Client(str(server.address)) as client,
    ):
        store.client.config_set("min-replicas-to-write", 1)
        client.session("lobby").update(np.zeros((48, 64, 3), np.uint8), 0)
        eventually(lambda: "Not enough good replicas" in caplog.text)
