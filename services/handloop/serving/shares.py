"""Dividing a limited number of places among tenants."""

from collections import Counter
from dataclasses import dataclass

import grpc

from handloop.serving.refusal import Refusal


@dataclass(frozen=True)
class Shares:
    """Half of the places are reserved, in equal parts, and the rest go to whoever comes first.

    So one busy tenant can use most of a server, and still never shuts another out.
    """

    limit: int
    tenants: int
    what: str

    def check_room(self, tenant: str, held: Counter[str]) -> None:
        """Refuse the tenant one more place, unless it may have one. `held` is by tenant."""
        free, reserved = self.limit - held.total(), max(self.limit // (2 * self.tenants), 1)
        if free <= 0:
            raise _full(f"the server is at its limit of {self.limit} {self.what}")
        used = sum(min(count, reserved) for other, count in held.items() if other != tenant)
        kept = min(reserved * (self.tenants - 1) - used, self.limit // 2)
        if held[tenant] >= reserved and free <= kept:
            raise _full(
                f"the tenant {tenant} has its share of {held[tenant]} of the server's "
                f"{self.limit} {self.what}"
            )


def _full(cause: str) -> Refusal:
    message = f"{cause}; try later, or raise --max-sessions"
    return Refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, message)
