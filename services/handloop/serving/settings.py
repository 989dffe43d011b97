"""What a server is started with."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

from handloop.profiles import DEFAULT_PROFILE
from handloop_client.address import Address
from handloop_types import BadInputError


@dataclass(frozen=True)
class ServerSettings:
    listen: str = "127.0.0.1:50051"
    """Port 0 takes any free port."""
    insecure: bool = False
    """Allows an address other than loopback."""
    profile: str = DEFAULT_PROFILE
    models: Path | None = None
    max_sessions: int = 64
    """With or without a stream."""
    session_idle_s: float = 300.0
    """How long a named session outlives its stream."""

    def __post_init__(self) -> None:
        if not Address.parse(self.listen).is_loopback and not self.insecure:
            raise BadInputError(
                f"{self.listen} is not a loopback address, and the server has no authentication "
                "or encryption; add --insecure to listen there anyway"
            )
        if not 1 <= self.max_sessions <= 10_000:
            raise BadInputError(f"--max-sessions must be from 1 to 10000, not {self.max_sessions}")
        if not 0 <= self.session_idle_s < math.inf:
            raise BadInputError(
                f"--session-idle-s must be finite and 0 or more, not {self.session_idle_s}"
            )
