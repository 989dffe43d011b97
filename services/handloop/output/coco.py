"""Detections as a COCO data set, which labelling tools and `handloop train` read."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from handloop.output.records import PhotoResult, Record, corner_and_size, photo_record

_FINGERS = ("thumb", "index", "middle", "ring", "little")
_KEYPOINTS = ["wrist", *(f"{finger}_{joint}" for finger in _FINGERS for joint in (1, 2, 3, 4))]
_VISIBLE = 2


def coco_document(results: Iterable[PhotoResult], folder: Path) -> Record:
    """File names are relative to `folder`, where the document is to lie."""
    images: list[Record] = []
    annotations: list[Record] = []
    for image_id, result in enumerate(results, 1):
        name = Path(os.path.relpath(result.path.parent.resolve(), folder.resolve()))
        images.append(
            {
                "id": image_id,
                "file_name": (name / result.path.name).as_posix(),
                "width": result.width,
                "height": result.height,
            }
        )
        for hand in photo_record(result)["hands"]:
            annotations.append({"id": len(annotations) + 1, "image_id": image_id, **_note(hand)})
    category = {"id": 1, "name": "hand", "keypoints": _KEYPOINTS}
    return {
        "info": {"description": "Model-labelled by handloop"},
        "images": images,
        "annotations": annotations,
        "categories": [category],
    }


def _note(hand: Record) -> Record:
    box = corner_and_size(hand["box"])
    note = {
        "category_id": 1,
        "bbox": box,
        "area": round(box[2] * box[3], 2),
        "iscrowd": 0,
        "score": hand["score"],
        "side": hand["side"],
    }
    if hand["landmarks"] is not None:
        note["keypoints"] = [value for x, y in hand["landmarks"] for value in (x, y, _VISIBLE)]
        note["num_keypoints"] = len(hand["landmarks"])
    return note
