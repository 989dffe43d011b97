"""Waiting for Ctrl-C or a service manager's SIGTERM, in a program with many threads."""

from __future__ import annotations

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
    """

    def __enter__(self) -> Self:
        self._came = False
        self._before = {
            number: signal.signal(number, self._note) for number in (signal.SIGINT, signal.SIGTERM)
        }
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def wait(self, or_until: Callable[[], bool]) -> bool:
        """True if a signal ended the wait."""
        while not (self._came or or_until()):
            time.sleep(_POLL_S)
        return self._came

    def _note(self, *_: object) -> None:
        self._came = True
