"""Boxes from MOTChallenge and COCO files, whether a run's or the labels for it."""

from __future__ import annotations

import csv
import logging
from collections import defaultdict
from pathlib import Path, PurePosixPath

from handloop.evaluation.coco import Photo, read_coco
from handloop.evaluation.marks import Mark, blaming, check_in_pixels, number, read_text
from handloop_types import BadInputError

_log = logging.getLogger("handloop")

Pair = tuple[list[Mark], list[Mark]]
"""What was found in one picture, and what is labelled there."""


def mot_pairs(run: Path, labels: Path) -> list[Pair]:
    """Frames in order. As in MOTChallenge, a label with 0 in its seventh column is left out."""
    found, true = _read_mot(run), _read_mot(labels)
    with blaming(labels):
        for marks in true.values():
            for mark in marks:
                check_in_pixels(mark.corners)
    frames = sorted({*found, *true})
    return [(found[frame], [mark for mark in true[frame] if mark.score]) for frame in frames]


def coco_pairs(run: Path, labels: Path) -> list[Pair]:
    """Labelled photos, matched by file name, since two files number their photos differently."""
    found, true = {photo.name: photo for photo in read_coco(run)}, read_coco(labels)
    by_ending = defaultdict(list)
    for name in found:
        parts = (run.parent / name).resolve().parts
        for start in range(len(parts)):
            by_ending[parts[start:]].append(name)
    pairs: list[Pair] = []
    used: set[str] = set()
    for photo in true:
        name = photo.name
        parts = PurePosixPath(name).parts
        endings = [(labels.parent / name).resolve().parts, *(parts[n:] for n in range(len(parts)))]
        matches = next(filter(None, map(by_ending.get, endings)), [])
        if len(matches) > 1 or used.intersection(matches):
            raise BadInputError(f"{labels}: cannot tell which photo of {run} is {name}")
        used.update(matches)
        seen = found[matches[0]] if matches else Photo(name, None)
        with blaming(labels):
            photo.check_as_labels(seen.size)
        pairs.append((seen.marks, photo.marks))
    if not used:
        raise BadInputError(f"{run} and {labels} have no file_name in common")
    if missing := len(true) - len(used):
        _log.warning("Labelled photos not in the run, whose hands count as missed: %d", missing)
    if extra := len(found) - len(used):
        _log.warning("Photos of the run that are not in the labels, and are left out: %d", extra)
    return pairs


def _read_mot(path: Path) -> defaultdict[int, list[Mark]]:
    frames: defaultdict[int, list[Mark]] = defaultdict(list)
    for count, line in enumerate(read_text(path).splitlines(), 1):
        delimiter = next((mark for mark in ";\t," if mark in line), " ")
        try:
            (row,) = csv.reader([line.strip()], delimiter=delimiter, skipinitialspace=True)
            cells = [cell.strip().lower() for cell in row]
            if not any(cells) or line.startswith("# ") or cells[:2] == ["frame", "id"]:
                continue
            frame, hand, *box = map(number, cells[:6])
            if not (frame >= 1 and frame.is_integer() and hand.is_integer()):
                raise ValueError("frames and IDs are whole numbers, and frames count from 1")
            mark = Mark(tuple(box), number("".join(cells[6:7]) or 1), int(hand))
            if any(other.id == mark.id for other in frames[int(frame)]):
                raise ValueError(f"ID {mark.id} is in frame {frame:.0f} twice")
        except (ValueError, csv.Error) as error:
            raise BadInputError(
                f"{path}, line {count}, is not frame,id,left,top,width,height: {error}"[:400]
            ) from error
        frames[int(frame)].append(mark)
    return frames
