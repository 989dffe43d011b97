"""Labelled clips, for the models that judge tracks."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handloop.imaging.arrays import Boxes, Floats, Image
from handloop.imaging.boxes import as_boxes, covered, ious
from handloop_client.video import Video
from handloop_types import BadInputError

ON_HAND_IOU, IGNORED_SHARE = 0.5, 0.4


@dataclass(frozen=True, eq=False)
class Truth:
    """One frame's labels, in its own pixels."""

    boxes: Boxes
    ignore: Boxes
    landmarks: list[Floats]

    def is_on_hand(self, box: Boxes) -> bool | None:
        """None where the labels cannot say."""
        if ious(box, self.boxes).max(initial=0) >= ON_HAND_IOU:
            return True
        return None if covered(box, self.ignore).max(initial=0) >= IGNORED_SHARE else False

    def without(self, box: Boxes) -> Truth:
        """The labels, less the hand that a box is on."""
        overlaps = ious(box, self.boxes)[0]
        if overlaps.max(initial=0) < ON_HAND_IOU:
            return self
        return Truth(np.delete(self.boxes, overlaps.argmax(), axis=0), self.ignore, [])


Shot = tuple[Image, float, Truth | None]
"""A frame, its time, and its labels if it has any."""


def training_clips(data: Path) -> list[Path]:
    """The even-numbered clips of `video/` and `nohands/`. The odd ones are kept for measuring."""
    clips = [*sorted(data.glob("video/*.mp4")), *sorted(data.glob("nohands/*.mp4"))]
    clips = [clip for clip in clips if re.search(r"[02468]$", clip.stem)]
    for clip in filter(has_hands, clips):
        if not _label_file(clip).exists():
            raise BadInputError(f"{clip} has no {_label_file(clip).name}; is it for nohands/?")
    return clips


def has_hands(clip: Path) -> bool:
    return clip.parent.name == "video"


def labelled_frames(clip: Path) -> Iterator[Shot]:
    labels = json.loads(gzip.decompress(_label_file(clip).read_bytes())) if has_hands(clip) else []
    for index, shot in enumerate(Video(clip)):
        if not has_hands(clip):
            truth = Truth(as_boxes([]), as_boxes([]), [])
        elif row := labels[index] if index < len(labels) else None:
            hands = row["hands"]
            points = [np.array(h["landmarks"], np.float32) for h in hands if h.get("landmarks")]
            truth = Truth(as_boxes([h["box"] for h in hands]), as_boxes(row["ignore"]), points)
        else:
            truth = None
        yield shot.image, shot.time_s, truth


def _label_file(clip: Path) -> Path:
    return clip.with_suffix(".json.gz")
