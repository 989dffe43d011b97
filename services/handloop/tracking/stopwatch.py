"""Where one frame's time went."""

from collections.abc import Callable
from time import perf_counter


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        """By stage, on the wall clock."""
        self._last_s = 0.0

    def start(self) -> Callable[[str], None]:
        self.seconds, self._last_s = {}, perf_counter()
        return self.lap

    def lap(self, stage: str) -> None:
        """Charge the time since the last lap to a stage."""
        before_s, self._last_s = self._last_s, perf_counter()
        self.seconds[stage] = self.seconds.get(stage, 0.0) + self._last_s - before_s
