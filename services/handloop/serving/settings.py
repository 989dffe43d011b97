"""What a server is started with. Each field is an option of `handloop serve`."""

from dataclasses import dataclass, field
from pathlib import Path

from handloop.profiles import DEFAULT_PROFILE, check_profile
from handloop_client.address import Address
from handloop_types import BadInputError

SERVICES = ("tracking", "detection", "flow", "display")
_RANGES = {
    "workers": (0, 256),
    "max_sessions": (1, 10_000),
    "session_ttl_s": (2, 1e9),
    "idle_s": (0.1, 1e6),
    "deadline_ms": (1, 600_000),
}


@dataclass(frozen=True)
class ServerSettings:
    only: str | None = None
    listen: str = "127.0.0.1:50051"
    metrics: str | None = None
    redis: str | None = field(default=None, repr=False)  # it may hold a password
    detection: str | None = None
    flow: str | None = None
    profile: str = DEFAULT_PROFILE
    models: Path | None = None
    workers: int = 1
    max_sessions: int = 64
    session_ttl_s: float = 7 * 86400
    idle_s: float = 60.0
    deadline_ms: float = 300.0
    tokens: Path | None = None
    insecure: bool = False
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None
    upstream_token_file: Path | None = None
    upstream_ca: Path | None = None

    def __post_init__(self) -> None:
        check_profile(self.profile)
        for address in filter(None, (self.listen, self.metrics)):
            if not (Address.parse(address).is_loopback or self.tokens or self.insecure):
                raise BadInputError(
                    f"{address} is not a loopback address; give --tokens FILE, or --insecure to "
                    "let in anyone who can reach it"
                )
        for name, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                option = "--" + name.replace("_", "-")
                raise BadInputError(f"{option} must be from {least:g} to {most:g}, not {value}")
        if self.workers != 1 and not self.runs("tracking"):
            raise BadInputError("--workers is for tracking; the other services use every core")
        if bool(self.tls_cert) != bool(self.tls_key) or (self.tls_client_ca and not self.tls_cert):
            raise BadInputError("TLS needs both --tls-cert and --tls-key")

    def runs(self, service: str) -> bool:
        return self.only in (None, service)
