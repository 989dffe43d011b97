"""Results as plain values, rounded to what is worth writing down."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from handloop_types import Detection, FrameResult, Hand, Points

Record = dict[str, Any]


def frame_record(result: FrameResult) -> Record:
    return {
        "frame": result.frame,
        "time_s": round(float(result.time_s), 6),
        "width": result.width,
        "height": result.height,
        "hands": [_hand_record(hand) for hand in result.hands],
        "events": [asdict(event) for event in result.events],
        "gestures": asdict(result.gestures),
        "degraded": list(result.degraded),
    }


def detection_record(found: Detection | Hand) -> Record:
    return {
        "box": rounded_pixels(found.box),
        "score": round(float(found.score), 4),
        "landmarks": _rounded(found.landmarks, 2),
        "side": found.side,
        "side_score": _rounded(found.side_score, 4),
        "depths": _rounded(found.depths, 2),
        "world_landmarks": _rounded(found.world_landmarks, 4),
        "distance_m": _rounded(found.distance_m, 3),
        "pose": found.pose,
        "pose_score": _rounded(found.pose_score, 4),
        "fingers": None if found.fingers is None else list(found.fingers),
        "pinch": _rounded(found.pinch, 3),
    }


def _hand_record(hand: Hand) -> Record:
    return {
        "id": int(hand.id),
        **detection_record(hand),
        "velocity": rounded_pixels(hand.velocity),
        "contour": _rounded(hand.contour, 2),
        "arm": _rounded(hand.arm, 4),
        "observed": bool(hand.observed),
    }


def rounded_pixels(values: Sequence[float] | Points) -> list[Any]:
    return _rounded(values, 2)


def _rounded(values: ArrayLike | None, digits: int) -> Any:
    return None if values is None else np.asarray(values, np.float64).round(digits).tolist()
