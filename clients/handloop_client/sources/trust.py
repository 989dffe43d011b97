"""The certificates that a stream's server is held to, and why one was refused."""

import re
import socket
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from handloop_client.files import check_file
from handloop_types import BadInputError

_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]+-----END CERTIFICATE-----")
_HASHED_NAMES = "????????.[0-9]"  # the only files in a folder that OpenSSL looks at


@dataclass(frozen=True)
class Trust:
    certificates: frozenset[bytes]
    """In DER form: authorities, and cameras' own."""
    file: Path | None = None
    """One that holds them all in PEM form, if there is one."""

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        """FFmpeg takes one file and no folder, and reads it again for each connection."""
        if self.file:
            yield self.file
            return
        with tempfile.TemporaryDirectory(prefix="handloop-") as folder:
            bundle = Path(folder, "trusted.pem")
            bundle.write_text("".join(map(ssl.DER_cert_to_PEM_cert, self.certificates)))
            yield bundle

    def objection(self, address: tuple[str, int], timeout_s: float) -> str | None:
        """OpenSSL's reason to refuse the server. FFmpeg says only "Input/output error"."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for certificate in self.certificates:
            with suppress(ssl.SSLError):
                context.load_verify_locations(cadata=certificate)
        try:
            _handshake(context, address, timeout_s)
        except ssl.SSLCertVerificationError as error:
            return (
                f"its certificate is not trusted ({error.verify_message.rstrip('.')}); put that "
                "certificate, or its authority's, in the file that `ca_file` or SSL_CERT_FILE names"
            )
        except ssl.SSLError as error:
            return f"the TLS handshake failed ({error.reason}); check that its port speaks TLS"
        except OSError:
            pass
        return None


def load_trust(path: Path | None) -> Trust:
    """What is in a file or a folder or, with none, what Python trusts."""
    if path is not None:
        if not path.is_dir():
            check_file(path)
        if not (found := _certificates_in(path)):
            raise BadInputError(f"{path} holds no certificate that can be read, as PEM or DER")
        return Trust(found)
    usual = ssl.get_default_verify_paths()
    file = Path(usual.cafile) if usual.cafile else None
    in_file = _certificates_in(file) if file else frozenset()
    found = in_file.union(_certificates_in(Path(usual.capath)) if usual.capath else ())
    if hasattr(ssl, "enum_certificates"):  # Windows has a store of its own
        found = found.union(ssl.create_default_context().get_ca_certs(binary_form=True))
    is_bundle = file and in_file and found == in_file and _PEM.search(file.read_bytes())
    return Trust(found, file if is_bundle else None)


def unverified_context() -> ssl.SSLContext:
    """For a caller that compares the certificate itself."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def certificate_of(address: tuple[str, int], timeout_s: float) -> bytes | None:
    try:
        return _handshake(unverified_context(), address, timeout_s)
    except OSError:
        return None


def _handshake(context: ssl.SSLContext, address: tuple[str, int], timeout_s: float) -> bytes | None:
    with (
        socket.create_connection(address, timeout_s) as plain,
        context.wrap_socket(plain, server_hostname=address[0]) as secure,
    ):
        return secure.getpeercert(binary_form=True)


def _certificates_in(path: Path) -> frozenset[bytes]:
    files = (list(path.glob(_HASHED_NAMES)) or path.glob("*")) if path.is_dir() else [path]
    found = set()
    for file in files:
        with suppress(OSError, ValueError):
            data = file.read_bytes()
            found |= {ssl.PEM_cert_to_DER_cert(pem.decode()) for pem in _PEM.findall(data)}
            if data.startswith(b"\x30\x82"):  # DER, as browsers export a camera's certificate
                found.add(data)
    return frozenset(found)
