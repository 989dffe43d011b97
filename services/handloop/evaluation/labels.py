"""Boxes from MOTChallenge and COCO files, whether a run's or the labels for it."""

from __future__ import annotations

import csv
import json
import logging
import math
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from handloop_types import BadInputError

_HAND = re.compile(r"hands?(?![a-z])")  # left_hand, but not handbag
_log = logging.getLogger("handloop")


@dataclass(frozen=True)
class Mark:
    box: tuple[float, ...]
    """Left, top, width and height."""
    score: float = 1.0
    id: int = 0
    crowd: bool = False

    def __post_init__(self) -> None:
        finite = all(map(math.isfinite, (*self.box, self.score)))
        if len(self.box) != 4 or not finite or min(self.box[2:]) < 0:
            raise ValueError("a box is four finite numbers, with no negative width or height")


Pair = tuple[list[Mark], list[Mark]]
"""What was found in one picture, and what is labelled there."""


def mot_pairs(run: Path, labels: Path) -> list[Pair]:
    """Frames in order. As in MOTChallenge, a label with 0 in its seventh column is left out."""
    found, true = _read_mot(run), _read_mot(labels)
    frames = sorted({*found, *true})
    return [(found[frame], [mark for mark in true[frame] if mark.score]) for frame in frames]


def coco_pairs(run: Path, labels: Path) -> list[Pair]:
    """Labelled photos, matched by file name, since two files number their photos differently."""
    found, true = _read_coco(run), _read_coco(labels)
    by_ending = defaultdict(list)
    for name in found:
        parts = (run.parent / name).resolve().parts
        for start in range(len(parts)):
            by_ending[parts[start:]].append(name)
    pairs: list[Pair] = []
    used: set[str] = set()
    for name, marks in true.items():
        parts = PurePosixPath(name).parts
        endings = [(labels.parent / name).resolve().parts, *(parts[n:] for n in range(len(parts)))]
        matches = next(filter(None, map(by_ending.get, endings)), [])
        if len(matches) > 1 or used.intersection(matches):
            raise BadInputError(f"{labels}: cannot tell which photo of {run} is {name}")
        used.update(matches)
        pairs.append((found[matches[0]] if matches else [], marks))
    if not used:
        raise BadInputError(f"{run} and {labels} have no file_name in common")
    if missing := len(true) - len(used):
        _log.warning("Labelled photos not in the run, whose hands count as missed: %d", missing)
    if extra := len(found) - len(used):
        _log.warning("Photos of the run that are not in the labels, and are left out: %d", extra)
    return pairs


def _read_mot(path: Path) -> defaultdict[int, list[Mark]]:
    frames: defaultdict[int, list[Mark]] = defaultdict(list)
    for number, line in enumerate(_text(path).splitlines(), 1):
        delimiter = next((mark for mark in ";\t," if mark in line), " ")
        try:
            (row,) = csv.reader([line.strip()], delimiter=delimiter, skipinitialspace=True)
            cells = [cell.strip().lower() for cell in row]
            if not any(cells) or line.startswith("# ") or cells[:2] == ["frame", "id"]:
                continue
            frame, hand, *box = map(_number, cells[:6])
            if not (frame >= 1 and frame.is_integer() and hand.is_integer()):
                raise ValueError("frames and IDs are whole numbers, and frames count from 1")
            mark = Mark(tuple(box), _number("".join(cells[6:7]) or 1), int(hand))
            if any(other.id == mark.id for other in frames[int(frame)]):
                raise ValueError(f"ID {mark.id} is in frame {frame:.0f} twice")
        except (ValueError, csv.Error) as error:
            raise BadInputError(
                f"{path}, line {number}, is not frame,id,left,top,width,height: {error}"[:400]
            ) from error
        frames[int(frame)].append(mark)
    return frames


def _read_coco(path: Path) -> dict[str, list[Mark]]:
    try:
        document = json.loads(_text(path))
        names = {str(i["id"]): i["file_name"].replace("\\", "/") for i in document["images"]}
        photos: dict[str, list[Mark]] = {name: [] for name in names.values()}
        if len(photos) < len(document["images"]):
            raise ValueError("two images share an id or a file_name")
        others = _other_categories(document.get("categories", []))
        for note in document["annotations"]:
            if str(note.get("category_id")) not in others:
                box, crowd = tuple(map(_number, note["bbox"])), bool(int(note.get("iscrowd") or 0))
                mark = Mark(box, _number(note.get("score", 1)), crowd=crowd)
                photos[names[str(note["image_id"])]].append(mark)
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise BadInputError(f"{path} is not a COCO data set of hands: {cause}") from error
    return photos


def _other_categories(categories: list[dict[str, Any]]) -> set[str]:
    """A lone category is taken for hands, whatever its name."""
    if len(categories) < 2:
        return set()
    others = [c for c in categories if not _HAND.search(c["name"].lower())]
    if len(others) == len(categories):
        raise ValueError("none of its categories has the word hand in its name")
    return {str(category["id"]) for category in others}


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise ValueError(f"{value!r} is not a number such as 12.5") from None


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInputError(f"{path} is not UTF-8 text; save it as that") from error
