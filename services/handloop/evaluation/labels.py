"""A run's boxes beside the labels for them, picture by picture."""

import logging
import unicodedata
from collections import defaultdict
from pathlib import Path, PurePath, PurePosixPath

from handloop.evaluation.coco import Photo, read_coco
from handloop.evaluation.marks import Mark, blaming, check_in_pixels
from handloop.evaluation.mot import read_mot
from handloop_types import BadInputError

_log = logging.getLogger("handloop")

Pair = tuple[list[Mark], list[Mark]]
"""What was found in one picture, and what is labelled there."""


def mot_pairs(run: Path, labels: Path) -> list[Pair]:
    """Frames in order. As in MOTChallenge, a label with 0 in its seventh column is left out."""
    found, true = read_mot(run), read_mot(labels)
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
        parts = _parts((run.parent / name).resolve())
        for start in range(len(parts)):
            by_ending[parts[start:]].append(name)
    pairs: list[Pair] = []
    used: set[str] = set()
    for photo in true:
        name = photo.name
        parts = _parts(PurePosixPath(name))
        endings = [
            _parts((labels.parent / name).resolve()),
            *(parts[n:] for n in range(len(parts))),
        ]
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


def _parts(path: PurePath) -> tuple[str, ...]:
    """The same whether or not a Mac has split the accents from their letters."""
    return tuple(unicodedata.normalize("NFC", part) for part in path.parts)
