"""What every kind of source gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from handloop_client.stills import Image

USUAL_FPS = 30.0  # for frames that have no time of their own


@dataclass(frozen=True, eq=False)
class TimedImage:
    image: Image
    time_s: float
    """Since the first frame. A source may repeat a time, or go back."""
    lost: int = 0
    """How many frames of a damaged recording could not be read just before this one."""


class Reader(Protocol):
    frame_count: int | None

    def frames(self) -> Iterator[TimedImage]: ...

    def close(self) -> None: ...
