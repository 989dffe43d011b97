import ssl
import threading
import urllib.request
from datetime import datetime
from itertools import islice

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from processes import eventually
from streams import PASSWORD, Camera, RtspCamera
from test_sources import printed
from test_video import encode, noise

from handloop_client import BadInputError, Video
from handloop_client.camera.agent import running_agent
from handloop_client.camera.settings import AgentSettings
from handloop_client.config import load_config
from handloop_client.sources.tunnel import pinned_tunnel


@pytest.fixture(autouse=True)
def no_authorities(monkeypatch, tmp_path):
    for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "nothing"))


@pytest.fixture(params=["https", "rtsps"])
def start(request, tmp_path):
    if request.param == "https":
        return lambda tls: Camera(tls=tls).start()
    return lambda tls: RtspCamera(encode(tmp_path / "a.ts", noise(40)).read_bytes(), tls).start()


def issued(path, host="127.0.0.1"):
    """A server's context. Its authority's certificate goes to `path`."""
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(host).configure_cert(tls)
    path.parent.mkdir(exist_ok=True)
    authority.cert_pem.write_to_path(path)
    return tls


def factory_made(path):
    """As cameras come: self-signed, for another address, and long expired."""
    key, name = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=10.0.0.9"),
    )
    years = datetime(1970, 1, 2), datetime(1973, 1, 1)
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, *years).sign(
        key, hashes.SHA256()
    )
    pem, tls = serialization.Encoding.PEM, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(made.public_bytes(pem))
    path.with_suffix(".key").write_bytes(secret)
    tls.load_cert_chain(path, path.with_suffix(".key"))
    return tls


def plays(url, **options):
    return len(list(islice(Video(url, **options), 3))) == 3


def refuses(url, cause, **options):
    with pytest.raises(BadInputError, match=cause) as caught:
        Video(url, **options)
    assert PASSWORD not in printed(caught)


def test_an_authority_is_trusted_from_a_file_a_folder_or_both(start, tmp_path, monkeypatch):
    file = tmp_path / "certs" / "0a1b2c3d.0"
    with start(issued(file)) as camera:
        refuses(camera.url, "certificate is not trusted .*unable to get local issuer.*ca_file")
        assert plays(camera.url, ca_file=file) and plays(camera.url, ca_file=file.parent)
        with monkeypatch.context() as patch:
            patch.setenv("SSL_CERT_FILE", str(file))
            assert plays(camera.url)
        monkeypatch.setenv("SSL_CERT_DIR", str(file.parent))
        assert plays(camera.url)
        issued(other := tmp_path / "other.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(other))
        assert plays(camera.url)
        refuses(camera.url, "not trusted", ca_file=other)


def test_an_authority_vouches_only_for_the_host_that_it_names(start, tmp_path):
    with start(issued(tmp_path / "ca.pem", "other.example")) as camera:
        refuses(camera.url, "mismatch", ca_file=tmp_path / "ca.pem")


def test_a_cameras_own_certificate_is_trusted_and_no_other(start, tmp_path, monkeypatch):
    own, same_name, der = tmp_path / "own.pem", tmp_path / "other.pem", tmp_path / "own.cer"
    factory_made(same_name)
    with start(factory_made(own)) as camera:
        refuses(camera.url, "not trusted .*self.signed")
        refuses(camera.url, "not trusted", ca_file=same_name)
        der.write_bytes(ssl.PEM_cert_to_DER_cert(own.read_text()))
        assert plays(camera.url, ca_file=own) and plays(camera.url, ca_file=der)
        monkeypatch.setenv("SSL_CERT_FILE", str(own))
        assert plays(camera.url)
    eventually(lambda: all(thread.name != "handloop-tunnel" for thread in threading.enumerate()))


def test_a_tunnel_tells_nothing_to_a_server_whose_certificate_has_changed(tmp_path):
    factory_made(before := tmp_path / "before.pem")
    with (
        Camera(tls=factory_made(tmp_path / "now.pem")).start() as camera,
        pinned_tunnel(camera.server_address, ssl.PEM_cert_to_DER_cert(before.read_text())) as port,
        pytest.raises(OSError),
    ):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"http://127.0.0.1:{port}"
        )
    assert camera.requests == 0


def test_a_tunnelled_login_never_goes_to_a_proxy(tmp_path, monkeypatch):
    with Camera(tls=factory_made(tmp_path / "a.pem")).start() as camera, Camera().start() as proxy:
        for variable in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv("http_proxy", f"http://{proxy.place}")
        proxy.tunnel_to = camera.server_address
        assert plays(camera.url, ca_file=tmp_path / "a.pem")
    assert proxy.requests == 0


def test_a_port_without_tls_and_a_file_without_a_certificate_are_named(tmp_path):
    with Camera().start() as camera:
        refuses(camera.url.replace("http", "https"), "speaks TLS")
        (tmp_path / "key.pem").write_text("no certificate")
        refuses(camera.url, "key.pem holds no certificate", ca_file=tmp_path / "key.pem")


def test_the_agent_takes_a_certificate_from_beside_its_file(server, tmp_path):
    with Camera(tls=factory_made(tmp_path / "door.pem")).start() as camera:
        (config := tmp_path / "a.toml").write_text(
            f'server = "{server.address}"\n'
            f'[[camera]]\nname = "tls"\nsource = "{camera.url}"\nca_file = "door.pem"\n'
        )
        with running_agent(load_config(config, AgentSettings)) as [status]:
            eventually(lambda: status.server.frames)
