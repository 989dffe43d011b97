"""A run as numpy arrays with a row for each frame, for models that learn from hands."""

import io
import math
from collections import defaultdict
from typing import Any

import numpy as np

from handloop_types import FrameResult, Hand

# A field of `Hand`, and its row in a frame without that hand.
_ABSENT: dict[str, Any] = {
    "world_landmarks": np.full((21, 3), np.nan, np.float32),
    "box": np.full(4, np.nan, np.float32),
    "fingers": np.full(5, np.nan, np.float32),
    **dict.fromkeys(("score", "side_score", "pose_score", "pinch"), np.float32(math.nan)),
    "distance_m": np.float32(math.nan),
    "id": np.int64(0),
    "observed": np.False_,
    "pose": np.str_(""),
}


class ArrayCollector:
    """Keeps about 3 kB for each frame, until `to_npz`."""

    def __init__(self) -> None:
        self._rows = defaultdict[str, list[Any]](list)

    def write(self, result: FrameResult) -> None:
        for name in ("frame", "time_s", "width", "height"):
            self._rows[name].append(getattr(result, name))
        self._rows["degraded"].append(bool(result.degraded))
        for side, hand in (("left", result.left), ("right", result.right)):
            self._rows[side].append(_points(hand))
            for name, absent in _ABSENT.items():
                value = getattr(hand, name, None)
                self._rows[f"{side}_{name}"].append(
                    absent if value is None else absent.dtype.type(value)
                )

    def to_npz(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, **self._rows)
        return file.getvalue()


def _points(hand: Hand | None) -> Any:
    if hand is None or hand.landmarks is None or hand.depths is None:
        return _ABSENT["world_landmarks"]
    return np.column_stack([hand.landmarks, hand.depths])
