"""Calling a store that may be down, or may refuse, without waiting for it again and again."""

import logging
import threading
import time
from collections.abc import Callable

from cachetools import TTLCache

from handloop.serving.metrics import Metrics
from handloop.sessions.store import StoreError, StoreRefusedError

QUIET_S = 0.5  # after the store fails to answer, nothing asks it for this long
_REPEAT_S = 60.0  # between lines in the log about the same refusal

_log = logging.getLogger(__name__)


class StoreCalls:
    """Logs and counts the failures.

    Attributes:
        last_fault: The words of the latest.
    """

    def __init__(self, metrics: Metrics) -> None:
        self.last_fault = ""
        self._errors = metrics.store_errors.labels("unavailable")
        self._failed_s: float | None = None
        self._logged: TTLCache[str, bool] = TTLCache(16, _REPEAT_S)
        self._lock = threading.Lock()

    def attempt(self, call: Callable[[], object]) -> bool:
        """False if it failed, or was not tried."""
        failed_s = self._failed_s
        if failed_s is not None and time.monotonic() - failed_s < QUIET_S:
            return False
        try:
            call()
        except StoreError as error:
            self._failed(error)
            return False
        if failed_s is not None:
            self._failed_s = None
            _log.info("The session store is back")
        return True

    def _failed(self, error: StoreError) -> None:
        self._errors.inc()
        with self._lock:
            self.last_fault = words = str(error)
            if not isinstance(error, StoreRefusedError):
                if self._failed_s is None:
                    _log.warning("The session store does not answer; sessions go on in memory")
                self._failed_s = time.monotonic()
            elif words not in self._logged:  # a refusal is quick, and may be of one session only
                self._logged[words] = True
                _log.error("A session goes on in memory. %s", words)
