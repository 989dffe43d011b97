"""Opening an RTSP or HTTP stream, with or without TLS."""

import errno
from contextlib import ExitStack
from urllib.parse import SplitResult, urlsplit

import av
from av.container import InputContainer

from handloop_client.sources.containers import open_container
from handloop_client.sources.trust import Trust, certificate_of
from handloop_client.sources.tunnel import pinned_tunnel
from handloop_types import BadInputError

_TLS_PORTS = {"https": 443, "rtsps": 322}
_OPTIONS = {
    "rtsp_transport": "tcp",  # over UDP, a lost packet smears the picture until a key frame
    "analyzeduration": "1000000",  # microseconds; what is read meanwhile arrives late
    "tls_verify": "1",
}


def open_url(
    url: str, name: str, timeout_s: float, trust: Trust, held: ExitStack
) -> InputContainer:
    """What the stream needs for as long as it is open is put in `held`."""
    scheme, _, rest = url.partition(":")
    url, options = f"{scheme.lower()}:{rest}", dict(_OPTIONS)
    if trust.certificates:  # for a plain URL too, which may redirect
        options["ca_file"] = str(held.enter_context(trust.as_file()))
    cause = None
    try:
        try:
            return open_container(url, timeout_s, options)
        except av.FFmpegError as error:
            if error.errno != errno.EIO or not (address := _tls_address(url)):
                raise
            if (own := certificate_of(address, timeout_s)) not in trust.certificates:
                cause = trust.objection(address, timeout_s)
                raise
        port = held.enter_context(pinned_tunnel(address, own))
        # Any value but a URL turns off the environment's proxy, which would see the login.
        options["http_proxy"] = "none"
        return open_container(_through(port, urlsplit(url)), timeout_s, options)
    except av.ExitError:
        cause = f"no answer in {timeout_s:g} s"
    except av.FFmpegError as error:
        cause = cause or error.strerror
    # Outside the handler, so that FFmpeg's error, which quotes the whole URL, is not chained.
    raise BadInputError(f"{name} cannot be opened: {cause}")


def _tls_address(url: str) -> tuple[str, int] | None:
    try:
        parts = urlsplit(url)
        if parts.scheme in _TLS_PORTS and parts.hostname:
            return parts.hostname.encode("idna").decode(), parts.port or _TLS_PORTS[parts.scheme]
    except ValueError:  # its words may quote a password
        pass
    return None


def _through(port: int, url: SplitResult) -> str:
    login, at, _ = url.netloc.rpartition("@")
    netloc = f"{login}{at}127.0.0.1:{port}"
    return url._replace(scheme=url.scheme.removesuffix("s"), netloc=netloc).geturl()
