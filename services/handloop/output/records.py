"""Results as plain values, rounded to what is worth writing down."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from handloop_types import Box, Detection, FrameResult, Hand, Points

Record = dict[str, Any]


@dataclass(frozen=True)
class PhotoResult:
    """What a detector found in one file."""

    path: Path
    width: int
    height: int
    hands: Sequence[Detection]


def frame_record(result: FrameResult) -> Record:
    return {
        "frame": result.frame,
        "time_s": round(float(result.time_s), 6),
        "width": result.width,
        "height": result.height,
        "hands": [_hand_record(hand) for hand in result.hands],
        "events": [asdict(event) for event in result.events],
        "gestures": asdict(result.gestures),
    }


def photo_record(result: PhotoResult) -> Record:
    return {
        "image": str(result.path),
        "width": result.width,
        "height": result.height,
        "hands": [_detection_record(found) for found in result.hands],
    }


def corner_and_size(box: Box) -> list[float]:
    """x, y, width and height, as MOTChallenge and COCO want a box."""
    x0, y0, x1, y1 = box
    return _pixels((x0, y0, x1 - x0, y1 - y0))


def _detection_record(found: Detection | Hand) -> Record:
    return {
        "box": _pixels(found.box),
        "score": round(float(found.score), 4),
        "landmarks": None if found.landmarks is None else _pixels(found.landmarks),
        "side": found.side,
    }


def _hand_record(hand: Hand) -> Record:
    return {
        "id": int(hand.id),
        **_detection_record(hand),
        "velocity": _pixels(hand.velocity),
        "contour": None if hand.contour is None else _pixels(hand.contour),
        "arm": None if hand.arm is None else round(float(hand.arm), 4),
        "observed": bool(hand.observed),
    }


def _pixels(values: Sequence[float] | Points) -> list[Any]:
    return np.asarray(values, np.float64).round(2).tolist()
