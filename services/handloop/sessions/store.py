"""What a session store promises.

Each opening of a session claims it, and gets a fence: its time of opening on the store's own clock.
A write is refused once a later fence exists. Being a time and not a count, a fence still orders the
owners after the store has lost its data, or was down when one of them opened.
"""

import enum
from dataclasses import dataclass
from typing import Protocol

from handloop_types import HandloopError


class StoreError(HandloopError):
    """The store did not answer. The call may or may not have taken effect."""


class StoreRefusedError(StoreError):
    """The store answered, and said no. Waiting is unlikely to help, and other calls may work."""


@dataclass(frozen=True)
class SessionKey:
    tenant: str
    name: str


@dataclass(frozen=True)
class Stored:
    record: bytes | None
    reset: bool
    """Whether the session has been told to forget, and has not yet."""
    behind: bool = False
    """Of a claim: whether hand IDs may have been given that the record does not count.

    Either the last owner never made its last write, or the record may have been evicted.
    """
    unreplicated: bool = False
    """Of a claim: whether a failover could lose it, and leave no sign of this opening."""


class Saved(enum.IntEnum):
    DONE = 0
    FENCED = 1
    """Not written: a newer stream owns the session, or it was deleted."""
    RESET = 2
    """Not written: the owner is to forget, and then write with `forgotten`."""


class Store(Protocol):
    """Every call may raise StoreError, and may safely be made again."""

    def claim(self, key: SessionKey, owner: str, age_s: float = 0) -> tuple[int, Stored] | None:
        """The fence and what is stored. None if a stream has opened in the last `age_s`."""

    def save(
        self,
        key: SessionKey,
        fence: int,
        record: bytes,
        forgotten: bool = False,
        last: bool = False,
    ) -> Saved:
        """Write, and start the time to live again. With `last`, the owner has finished."""

    def unchanged(self, key: SessionKey, fence: int) -> bool:
        """Whether the record is still the one that the holder of that fence wrote."""

    def load(self, key: SessionKey) -> Stored:
        """Read without claiming."""

    def names(self, tenant: str) -> list[str]:
        """Of the sessions that have a record."""

    def reset(self, key: SessionKey) -> bool:
        """Tell a session to forget. False if it has no record."""

    def delete(self, key: SessionKey) -> bool:
        """Remove the record and fence out its owner. False if there was none."""
