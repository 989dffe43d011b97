"""Who is calling."""

import hashlib
from pathlib import Path

import grpc

from handloop.serving.refusal import Refusal
from handloop_client.credentials import read_lines, words_of
from handloop_protos.limits import NAME, TOKEN
from handloop_types import BadInputError

EVERYONE = "default"  # the one tenant of a server without tokens


class Tokens:
    """A file with a line `TENANT TOKEN` for each token, or None to let everyone in."""

    def __init__(self, path: Path | None) -> None:
        self._tenants = None if path is None else _read(path)

    @property
    def tenant_count(self) -> int:
        return 1 if self._tenants is None else len(set(self._tenants.values()))

    def tenant(self, authorization: str | bytes) -> str | None:
        """Digests are looked up, so that the time taken says nothing about a token."""
        if self._tenants is None:
            return EVERYONE
        scheme, _, token = str(authorization).partition(" ")
        return self._tenants.get(_digest(token)) if scheme.lower() == "bearer" else None

    def caller(self, context: grpc.ServicerContext) -> str:
        tenant = self.tenant(dict(context.invocation_metadata()).get("authorization", ""))
        if tenant is None:
            raise Refusal(grpc.StatusCode.UNAUTHENTICATED, "the token is missing or unknown")
        return tenant


def _read(path: Path) -> dict[bytes, str]:
    tenants: dict[bytes, str] = {}
    for number, line in enumerate(read_lines(path), 1):
        match words_of(line, 2):
            case []:
                pass
            case [tenant, token] if NAME.fullmatch(tenant) and TOKEN.fullmatch(token):
                if tenants.setdefault(_digest(token), tenant) != tenant:
                    raise BadInputError(f"{path}, line {number}: another tenant has that token")
            case _:
                raise BadInputError(
                    f"{path}, line {number}: expected a name, a space, and a token of at least "
                    "16 printable ASCII characters"
                )
    if not tenants:
        raise BadInputError(f"{path} holds no token")
    return tenants


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
