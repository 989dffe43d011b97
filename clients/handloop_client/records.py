"""Results as plain values, rounded to what is worth writing down."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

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
        "landmarks": None if found.landmarks is None else rounded_pixels(found.landmarks),
        "side": found.side,
    }


def _hand_record(hand: Hand) -> Record:
    return {
        "id": int(hand.id),
        **detection_record(hand),
        "velocity": rounded_pixels(hand.velocity),
        "contour": None if hand.contour is None else rounded_pixels(hand.contour),
        "arm": None if hand.arm is None else round(float(hand.arm), 4),
        "observed": bool(hand.observed),
    }


def rounded_pixels(values: Sequence[float] | Points) -> list[Any]:
    return np.asarray(values, np.float64).round(2).tolist()
