"""A folder with a subfolder of photos or clips for each pose, as the hands in them."""

import logging
import math
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import PIL.Image
from natsort import natsorted, ns

from handloop.detection.detector import Detector
from handloop.imaging.arrays import Floats, Image
from handloop_client import DamagedVideoError, Video, read_image
from handloop_types import BadInputError

NO_POSE = "none"
FEWEST = 3
CLIP_STEP_S, MOST_OF_A_CLIP = 0.2, 30  # between the frames that are read, and how many

_log = logging.getLogger("handloop")


def pose_folders(data: Path) -> dict[str | None, Path]:
    """By the pose's name, and under None the folder of hands that hold no pose."""
    folders: dict[str | None, Path] = {}
    for path in filter(Path.is_dir, _visible(data) if data.is_dir() else ()):
        name = unicodedata.normalize("NFC", path.name)  # a Mac splits accents from their letters
        if not name.isprintable():
            raise BadInputError(f"{path.name!r} cannot name a pose; rename that folder")
        folders[None if name.lower() == NO_POSE else name] = path
    if not any(folders):
        raise BadInputError(f"{data} must be a folder with a subfolder of examples for each pose")
    return folders


def hands_in(folder: Path, detector: Detector, every_hand: bool) -> Floats:
    """(N, 21, 3), in the order of the files. Of several in a picture, the highest has the pose."""
    hands: list[Floats] = []
    for path in _files(folder):
        before = len(hands)
        try:
            for image in _pictures(path):
                found = sorted(detector.detect(image), key=lambda one: one.box[1] + one.box[3])
                worlds = [one.world_landmarks for one in found if one.world_landmarks is not None]
                hands += worlds if every_hand else worlds[:1]
        except (BadInputError, DamagedVideoError) as error:
            _log.warning("Left out: %s", error)
        else:
            if len(hands) == before:
                _log.warning("Left out: no hand was found in %s", path)
    if len(hands) < FEWEST:
        raise BadInputError(
            f"{folder} gave {len(hands)} hands; a pose needs {FEWEST}, and 10 or more are better"
        )
    return np.array(hands)


def _visible(folder: Path) -> list[Path]:
    hidden = (".", "__MACOSX", "Thumbs.db", "desktop.ini")
    paths = (path for path in sorted(folder.iterdir()) if not path.name.startswith(hidden))
    return natsorted(paths, alg=ns.PATH | ns.IGNORECASE)


def _files(folder: Path) -> Iterator[Path]:
    for path in _visible(folder):
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _files(path)


def _pictures(path: Path) -> Iterator[Image]:
    if PIL.Image.registered_extensions().get(path.suffix.lower(), "MPEG") != "MPEG":
        yield read_image(path)
        return
    with Video(path) as video:
        stride, due_s = math.ceil((video.frame_count or 1) / MOST_OF_A_CLIP), 0.0
        for index, frame in enumerate(video):
            if index % stride == 0 and frame.time_s >= due_s:
                due_s = frame.time_s + 0.99 * CLIP_STEP_S
                yield frame.image
