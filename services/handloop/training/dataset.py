"""Labelled photos, read from `labels.jsonl` files or COCO JSON. Test splits are never read."""

import logging
import math
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from handloop.evaluation.coco import read_coco
from handloop.evaluation.marks import (
    blaming,
    check_in_pixels,
    check_label,
    check_size,
    file_name,
    numbers,
    parse_object,
    read_text,
    stated_size,
    word,
)
from handloop.imaging.arrays import Boxes, Floats, Image
from handloop.imaging.boxes import as_boxes
from handloop_client import read_image
from handloop_client.stills import photo_size
from handloop_types import BadInputError

HELD_OUT_ONE_IN = 20

_TRAINING_SPLITS = ("", "train", "training")
_TEST = re.compile(r"(?<![a-z])test(s|ing)?(?![a-z])")
_SIDES = {"left": "left", "l": "left", "right": "right", "r": "right"}

_log = logging.getLogger("handloop")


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
    outlines: list[Floats] = field(default_factory=list)
    """For each box its landmarks, or else its quad, or else no points; empty if none is known."""
    sides: list[str | None] = field(default_factory=list)
    """For each box "left", "right" or None; empty if none is known."""
    gestures: list[str] = field(default_factory=list)
    """For each box its class in HaGRID, or an empty string; empty if none is known."""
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
    examples: list[Example] = []
    for path in _label_files(data) if data.is_dir() else [data]:
        examples += _from_lines(path) if path.suffix.lower() == ".jsonl" else _from_coco(path)
    if not any(len(example.boxes) for example in examples):
        raise BadInputError(f"{data} holds no training boxes in labels.jsonl or COCO JSON files")
    return examples


def _label_files(folder: Path) -> list[Path]:
    """Hidden files are no labels: macOS and handloop itself leave some that end in .json."""
    found = [
        path
        for path in sorted(folder.rglob("*.[jJ][sS][oO][nN]*"))
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if lines := [path for path in found if path.name.lower() == "labels.jsonl"]:
        return lines
    documents = [path for path in found if path.suffix.lower() == ".json"]
    tests = [path for path in documents if _TEST.search(str(path.relative_to(folder)).lower())]
    for path in tests:
        _log.warning(
            "%s is left out as a test split; to train on it, rename it or name it as DATA", path
        )
    return [path for path in documents if path not in tests]


def _from_lines(path: Path) -> list[Example]:
    examples, left_out = [], Counter[str]()
    first: dict[Path, Example] = {}
    for count, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        with blaming(f"{path}, line {count}"):
            entry = parse_object(line)
            if (split := word(entry.get("split")).rstrip(".")) not in _TRAINING_SPLITS:
                left_out[split] += 1
                continue
            examples.append(example := _from_entry(entry, path.parent))
            earlier = first.setdefault(example.path, example)
            if earlier is not example and not np.array_equal(earlier.boxes, example.boxes):
                # Each line would teach that the other's hands are background.
                raise ValueError(f"an earlier line has {example.path}; put all its hands on one")
    for split, photos in left_out.items():
        _log.warning("%s: photos left out for their split, %r: %d", path, split, photos)
    return examples


def _from_entry(entry: dict[str, Any], folder: Path) -> Example:
    name, hands = file_name(entry["image"]), entry["hands"]
    if not (isinstance(hands, list) and all(isinstance(hand, dict) for hand in hands)):
        raise ValueError('hands is a list of objects, such as [{"box": [10, 20, 50, 70]}]')
    boxes = [numbers(hand["box"], 4) for hand in hands]
    for box in boxes:
        check_label(box, None)
    photo = _find(name, folder)
    if boxes:
        check_size(stated_size(entry), size := photo_size(photo))
        for box in boxes:
            check_label(box, size)
    landmarks = [_points(hand.get("landmarks"), 21) for hand in hands]
    quads = [_points(hand.get("quad"), 4) for hand in hands]
    faces = [entry["face"]] if entry.get("face") else entry.get("faces")
    return Example(
        path=photo,
        group=folder.name,
        boxes=as_boxes(boxes),
        angles=np.array(list(map(_angle, landmarks, quads, strict=True)), np.float32),
        ignore=_regions(entry.get("ignore") or []),
        landmarks=[np.array(points, np.float32) for points in landmarks if points],
        outlines=[np.array(a or b, np.float32) for a, b in zip(landmarks, quads, strict=True)],
        sides=[_SIDES.get(word(hand.get("side"))) for hand in hands],
        gestures=[word(hand.get("gesture")) for hand in hands],
        faces=None if faces is None else _regions(faces),
        mask=_find(file_name(entry["mask"]), folder) if entry.get("mask") else None,
    )


def _from_coco(path: Path) -> Iterator[Example]:
    """Pictures lie beside the file, or in `images` beside it or one level up."""
    folders = [path.parent, path.parent / "images", path.absolute().parent.parent / "images"]
    for photo in read_coco(path):
        with blaming(path):
            place = _find(photo.name, *folders)
            photo.check_as_labels(photo_size(place) if photo.marks else None)
        own = as_boxes([mark.corners for mark in photo.marks if not mark.crowd])
        yield Example(
            path=place,
            group=path.parent.name,
            boxes=own,
            angles=np.full(len(own), np.nan, np.float32),
            ignore=as_boxes([mark.corners for mark in photo.marks if mark.crowd]),
        )


def _find(name: str, *folders: Path) -> Path:
    """A Mac splits accents from their letters, in the labels or in the file's own name."""
    spellings = name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)
    for folder in folders:
        for spelling in spellings:
            if (path := folder / spelling).is_file():
                return path
    raise ValueError(f"the labels name {folders[0] / name}, which does not exist")


def _regions(values: Any) -> Boxes:
    """Unlike a hand, a face or an ignored region may lie wholly outside the picture."""
    boxes = [numbers(box, 4) for box in values]
    for box in boxes:
        check_in_pixels(box)
    return as_boxes(boxes)


def _points(values: Any, count: int) -> list[list[float]]:
    if not values:
        return []
    if len(values) != count:
        raise ValueError(f"{values!r:.60} is not a list of {count} points")
    points = [numbers(point, 2) for point in values]
    xs, ys = zip(*points, strict=True)
    check_in_pixels([min(xs), min(ys), max(xs), max(ys)])
    return points


def _angle(landmarks: list[list[float]], quad: list[list[float]]) -> float:
    if landmarks:
        x, y = np.subtract(landmarks[9], landmarks[0])  # wrist to the middle finger's knuckle
    elif quad:
        x, y = np.mean(quad[2:], axis=0) - np.mean(quad[:2], axis=0)
    else:
        return math.nan
    return math.atan2(y, x)
