"""Keeping Ctrl-C from landing in the middle of a write."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def handled(number: signal.Signals, handler: Callable[..., object] | int) -> Iterator[None]:
    """Replace a signal's handler for a while. Other threads than the main one get no signals."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C or SIGTERM until the end. A second one gets through, for a stuck write."""
    held: list[int] = []

    def hold(number: int, _: object) -> None:
        if held:
            raise KeyboardInterrupt
        held.append(number)

    with handled(signal.SIGINT, hold), handled(signal.SIGTERM, hold):
        yield
    if held:
        signal.raise_signal(held[0])
