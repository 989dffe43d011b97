"""The records that result files hold. A frame's is the SDK's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from handloop_client.records import Record, detection_record, frame_record, rounded_pixels
from handloop_types import Box, Detection

__all__ = ["PhotoResult", "Record", "corner_and_size", "frame_record", "photo_record"]


@dataclass(frozen=True)
class PhotoResult:
    """What a detector found in one file."""

    path: Path
    width: int
    height: int
    hands: Sequence[Detection]


def photo_record(result: PhotoResult) -> Record:
    return {
        "image": str(result.path),
        "width": result.width,
        "height": result.height,
        "hands": [detection_record(found) for found in result.hands],
    }


def corner_and_size(box: Box) -> list[float]:
    """x, y, width and height, as MOTChallenge and COCO want a box."""
    x0, y0, x1, y1 = box
    return rounded_pixels((x0, y0, x1 - x0, y1 - y0))
