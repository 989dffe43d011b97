"""The tables and renderers that were used last, within a fixed amount of memory."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from cachetools import LRUCache

from handloop.display.profile import Profile, parse_profile
from handloop.display.renderer import Renderer
from handloop.display.warp import build_table
from handloop.imaging.arrays import Image
from handloop_types import WarpTable

MAX_BYTES = 512 * 2**20  # the largest panel's table and one renderer for it
_LEAST_BYTES = 2**20  # charged for an entry, so that tiny ones cannot pile up


class WarpCache:
    """Threads may share it. One entry is built at a time, and hits do not wait for that."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._entries: LRUCache[Hashable, Any] = LRUCache(
            max_bytes, lambda entry: min(max(entry.nbytes, _LEAST_BYTES), max_bytes)
        )
        self._lock, self._building = threading.Lock(), threading.RLock()

    def table(self, profile: Profile) -> WarpTable:
        return self._get(profile, lambda: build_table(profile))

    def render(self, profile: Profile, content: Image) -> Image:
        height, width = content.shape[:2]
        key = profile, width, height
        return self._get(key, lambda: Renderer(self.table(profile), width, height)).render(content)

    def _get[Entry: (WarpTable, Renderer)](
        self, key: Hashable, build: Callable[[], Entry]
    ) -> Entry:
        if (entry := self._find(key)) is None:
            with self._building:
                entry = self._find(key) or build()
                with self._lock:
                    self._entries[key] = entry
        return entry

    def _find(self, key: Hashable) -> Any:
        with self._lock:
            return self._entries.get(key)


def warm_up() -> None:
    """Compile or load every kernel: those of a flat display and of a cone."""
    flat = "format = 1\npanel = {width_px = 96, height_px = 96}\n"
    cone = flat + "cone = {height_mm = 300}\nviewers = [{x_mm = 0, y_mm = 900, z_mm = 100}]"
    for text in flat, cone:
        WarpCache().render(parse_profile(text), np.zeros((8, 8, 3), np.uint8))
