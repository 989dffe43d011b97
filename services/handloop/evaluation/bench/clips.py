"""The frames that are timed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2

from handloop.evaluation.synthetic import make_scene
from handloop.imaging.arrays import Image
from handloop_client import Video

FPS, FRAMES, JPEG_QUALITY = 30, 120, 85


@dataclass(frozen=True)
class Bench:
    profile: str
    models: Path | None
    videos: Sequence[Path]
    seconds: float
    cameras: Sequence[int]
    workers: int
    folder: Path
    """For the servers' logs."""

    @property
    def options(self) -> list[str]:
        return [f"--profile={self.profile}", *([f"--models={self.models}"] if self.models else [])]

    def clips(self, size: tuple[int, int] = (640, 480)) -> list[list[Image]]:
        """The start of each video, stretched to a size, or else a rendered pair of waving hands."""
        if not self.videos:
            return [[cv2.resize(image, size) for image in rendered("wave")]]
        clips = []
        for path in self.videos:
            with Video(path) as video:
                clips.append([cv2.resize(frame.image, size) for frame in islice(video, FRAMES)])
        return clips


def rendered(kind: str) -> list[Image]:
    return [shot.image for shot in make_scene(kind, 7, duration_s=FRAMES / FPS).shots(FPS)]


def to_and_fro(count: int, step: int) -> int:
    """The index at a step of a clip that plays forwards and then backwards, with no jump."""
    return abs((step + count - 1) % max(2 * count - 2, 1) - count + 1)
