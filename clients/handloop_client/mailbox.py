"""A small queue between two threads, which either drops or pushes back, and can be ended."""

import copy
import threading
from collections import deque


class Mailbox[Item]:
    """Holds at most `size` items.

    Attributes:
        drops: Whether a full one drops its oldest item. Otherwise `put` waits.
    """

    def __init__(self, size: int, drops: bool = False) -> None:
        self.drops, self._size = drops, size
        self._items: deque[Item] = deque()
        self._dropped = 0
        self._changed = threading.Condition()
        self._finished = False
        self.error: Exception | None = None

    @property
    def open(self) -> bool:
        return not self._finished

    def put(self, item: Item) -> bool:
        """False once it has been ended."""
        with self._changed:
            self._changed.wait_for(
                lambda: self.drops or self._finished or len(self._items) < self._size
            )
            if self._finished:
                return False
            if len(self._items) >= self._size:
                self._items.popleft()
                self._dropped += 1
            self._items.append(item)
            self._changed.notify_all()
            return True

    def wait(self, timeout_s: float | None) -> bool:
        """False if `get` would still have to wait."""
        with self._changed:
            return self._changed.wait_for(lambda: bool(self._items) or self._finished, timeout_s)

    def get(self, timeout_s: float | None = None) -> tuple[Item, int] | None:
        """The next item and how many were dropped before it, or None after the last."""
        with self._changed:
            if not self.wait(timeout_s):
                raise TimeoutError
            if self.error is not None:
                # Raised itself, it would tie its session into a cycle by its traceback.
                raise copy.copy(self.error)
            if not self._items:
                return None
            dropped, self._dropped = self._dropped, 0
            self._changed.notify_all()
            return self._items.popleft(), dropped

    def finish(self) -> None:
        """No more will come. What is waiting is still delivered."""
        with self._changed:
            self._finished = True
            self._changed.notify_all()

    def fail(self, error: Exception) -> None:
        """What is waiting is thrown away, and `get` raises the first such error."""
        with self._changed:
            self.error = self.error or error
            self._items.clear()
            self.finish()
