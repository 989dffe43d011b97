"""Labelled photos, read from `labels.jsonl` files or COCO JSON. Test splits are never read."""

from __future__ import annotations

import json
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from handloop.imaging.arrays import Boxes, Floats, Image
from handloop.imaging.boxes import as_boxes, extents
from handloop_client import read_image
from handloop_types import BadInputError

HELD_OUT_ONE_IN = 20


@dataclass(frozen=True, eq=False)
class Example:
    """One photo and what is known about it, in its own pixels."""

    path: Path
    group: str
    """The name of its data set."""
    boxes: Boxes
    angles: Floats
    """Direction from wrist to fingers for each box, radians clockwise from +x; NaN if unknown."""
    ignore: Boxes
    """Regions that may hold an unlabelled object, and so give no negatives."""
    landmarks: list[Floats] = field(default_factory=list)
    """(21, 2) for each of the hands that have them."""
    sides: list[str | None] = field(default_factory=list)
    """For each box "left", "right" or None; empty if none is known."""
    faces: Boxes | None = None
    """Every face in the photo; None if faces were not labelled."""
    mask: Path | None = None
    """A skin mask. Such a photo has no boxes though it may show hands: it teaches colour only."""

    @property
    def face(self) -> Boxes | None:
        """The first face, if there is one."""
        return None if self.faces is None or not len(self.faces) else self.faces[0]

    @property
    def held_out(self) -> bool:
        """Whether the photo is kept from training, to validate on."""
        return zlib.crc32(f"{self.group}/{self.path.name}".encode()) % HELD_OUT_ONE_IN == 0

    def read(self) -> Image:
        return read_image(self.path)


def load_examples(data: Path) -> list[Example]:
    """Read the training split of one label file, or of every label file under a folder."""
    if not data.exists():
        raise BadInputError(f"{data} does not exist")
    files = [data]
    if data.is_dir():
        files = sorted(data.rglob("labels.jsonl")) or [
            path for path in sorted(data.rglob("*.json")) if not _names_test(path.relative_to(data))
        ]
    examples = [example for path in files for example in _read_labels(path)]
    if not any(len(example.boxes) for example in examples):
        raise BadInputError(f"{data} holds no training boxes in labels.jsonl or COCO JSON files")
    for example in examples:
        if not example.path.is_file():
            raise BadInputError(f"the labels name {example.path}, which does not exist")
    return examples


def _names_test(path: Path) -> bool:
    return re.search(r"(?<![a-z])test(s|ing)?(?![a-z])", str(path).lower()) is not None


def _read_labels(path: Path) -> list[Example]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return list(_from_lines(path, text) if path.suffix == ".jsonl" else _from_coco(path, text))
    except KeyError as error:
        raise BadInputError(f"{path}: a label lacks the field {error}") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise BadInputError(f"{path}: {error}") from error


def _from_lines(path: Path, text: str) -> Iterator[Example]:
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number} is not JSON ({error.msg})") from error
        if entry.get("split", "train") != "train":
            continue
        hands = entry["hands"]
        faces = [entry["face"]] if entry.get("face") else entry.get("faces")
        yield Example(
            path=path.parent / entry["image"],
            group=path.parent.name,
            boxes=_checked([hand["box"] for hand in hands], entry["image"]),
            angles=np.array([_angle(hand) for hand in hands], np.float32),
            ignore=as_boxes(entry.get("ignore") or []),
            landmarks=[np.array(h["landmarks"], np.float32) for h in hands if h.get("landmarks")],
            sides=[hand.get("side") for hand in hands],
            faces=None if faces is None else as_boxes(faces),
            mask=path.parent / entry["mask"] if entry.get("mask") else None,
        )


def _from_coco(path: Path, text: str) -> Iterator[Example]:
    """Every category counts as the object. Pictures lie beside the file, or in `images`."""
    document = json.loads(text)
    boxes: dict[tuple[Any, bool], list[list[float]]] = defaultdict(list)
    for note in document["annotations"]:
        x, y, width, height = map(float, note["bbox"])
        boxes[note["image_id"], bool(note.get("iscrowd"))].append([x, y, x + width, y + height])
    for image in document["images"]:
        name = image["file_name"].replace("\\", "/")
        places = [path.parent / name, path.parent / "images" / name]
        places += [path.parent.parent / "images" / name]
        own = _checked(boxes[image["id"], False], name)
        yield Example(
            path=next((place for place in places if place.is_file()), places[0]),
            group=path.parent.name,
            boxes=own,
            angles=np.full(len(own), np.nan, np.float32),
            ignore=as_boxes(boxes[image["id"], True]),
        )


def _checked(corners: list[list[float]], image: str) -> Boxes:
    for box in corners:
        if len(box) != 4 or not np.isfinite(box).all() or (extents(as_boxes(box)) <= 0).any():
            raise ValueError(f"{image} has the box {box}; it needs x0 < x1 and y0 < y1")
    return as_boxes(corners)


def _angle(hand: dict[str, Any]) -> float:
    if hand.get("landmarks"):
        points = np.array(hand["landmarks"])
        x, y = points[9] - points[0]  # wrist to the middle finger's knuckle
    elif hand.get("quad"):
        quad = np.array(hand["quad"])
        x, y = quad[2:].mean(axis=0) - quad[:2].mean(axis=0)
    else:
        return math.nan
    return math.atan2(y, x)
