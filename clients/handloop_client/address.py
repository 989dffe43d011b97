"""HOST:PORT, for both ends of a connection."""

import ipaddress
import re
from dataclasses import dataclass

from handloop_types import BadInputError

_FORM = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+):([0-9]{1,5})")


@dataclass(frozen=True)
class Address:
    host: str
    """A name, an IPv4 address, or an IPv6 address in brackets."""
    port: int

    @classmethod
    def parse(cls, text: str) -> Address:
        match = _FORM.fullmatch(text)
        if not match or int(match[2]) > 65535:
            raise BadInputError(
                f"an address must be HOST:PORT, as in localhost:50051, not {text!r}"
            )
        return cls(match[1], int(match[2]))

    @property
    def is_loopback(self) -> bool:
        """Of the names only `localhost` counts, since any other may come to point elsewhere."""
        try:
            return ipaddress.ip_address(self.host.strip("[]")).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"
