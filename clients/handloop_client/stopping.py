"""Waiting for Ctrl-C or a service manager's SIGTERM, in a program with many threads."""

import signal
import time
from collections.abc import Callable
from typing import Self

_POLL_S = 0.1


class StopSignals:
    """While this is entered, a signal is noted and interrupts nothing.

    The system may hand a signal to any thread, and Python then runs its handler only when the main
    thread next wakes, so a long sleep can miss it. An exception from a handler can be lost too, if
    it lands in a finaliser.

    Args:
        on_signal: Called by the handler, so it must neither raise nor take a lock.
        final: After a signal, ignore further ones for good, so that they cannot spoil the exit.
    """

    def __init__(self, on_signal: Callable[[], None] = lambda: None, final: bool = False) -> None:
        self._on_signal, self._final = on_signal, final

    def __enter__(self) -> Self:
        self._came = False
        self._before = {
            number: signal.signal(number, self._note) for number in (signal.SIGINT, signal.SIGTERM)
        }
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, signal.SIG_IGN if self._came and self._final else handler)

    def wait(self, or_until: Callable[[], bool] = lambda: False) -> bool:
        """True if a signal ended the wait."""
        while not (self._came or or_until()):
            time.sleep(_POLL_S)
        return self._came

    def _note(self, *_: object) -> None:
        self._on_signal()
        self._came = True
