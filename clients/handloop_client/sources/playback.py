"""Frames that are there ahead of their time, handed out at their own speed."""

import time
from collections.abc import Callable, Iterable, Iterator

from handloop_client.sources.reader import TimedImage


def played(
    frames: Iterable[TimedImage],
    longest_step_s: float,
    wait: Callable[[float], object] = time.sleep,
) -> Iterator[TimedImage]:
    """A reader that falls behind is not kept waiting until it has caught up."""
    due_s, last_s = None, 0.0
    for frame in frames:
        step_s = min(max(frame.time_s - last_s, 0), longest_step_s)
        due_s = time.monotonic() if due_s is None else due_s + step_s
        last_s = frame.time_s
        wait(max(due_s - time.monotonic(), 0))
        yield frame
