"""Detections as a COCO data set, which labelling tools and `handloop train` read."""

import os
from collections.abc import Iterable
from pathlib import Path

from handloop.output.records import PhotoResult, Record, corner_and_size, photo_record

_FINGERS = ("thumb", "index", "middle", "ring", "little")
_KEYPOINTS = ["wrist", *(f"{finger}_{joint}" for finger in _FINGERS for joint in (1, 2, 3, 4))]
# Each finger is a chain from the wrist. COCO counts keypoints from 1 here.
_SKELETON = [[1 if point % 4 == 2 else point - 1, point] for point in range(2, len(_KEYPOINTS) + 1)]
_ABSENT, _VISIBLE = (0, 0, 0), 2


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
            note = _note(hand, result.width, result.height)
            annotations.append({"id": len(annotations) + 1, "image_id": image_id, **note})
    category = {"id": 1, "name": "hand", "keypoints": _KEYPOINTS, "skeleton": _SKELETON}
    return {
        "info": {"description": "Model-labelled by handloop"},
        "images": images,
        "annotations": annotations,
        "categories": [category],
    }


def _note(hand: Record, width: int, height: int) -> Record:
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
        points = [
            (x, y, _VISIBLE) if 0 <= x < width and 0 <= y < height else _ABSENT
            for x, y in hand["landmarks"]
        ]
        note["keypoints"] = [value for point in points for value in point]
        note["num_keypoints"] = len(points) - points.count(_ABSENT)
    return note
