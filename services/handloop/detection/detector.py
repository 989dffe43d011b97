"""Find the hands in a still image."""

from __future__ import annotations

from pathlib import Path

from handloop.detection.forest.finder import ForestFinder
from handloop.detection.neural.stills import StillFinder
from handloop.detection.sighting import side_of
from handloop.imaging.arrays import Image
from handloop.imaging.boxes import clipped
from handloop.imaging.frame import as_bgr
from handloop.profiles import DEFAULT_PROFILE, check_profile
from handloop_types import BadInputError, Detection


class Detector:
    """A hand detector for stills. It learns nothing from one image to the next.

    Args:
        models: A folder whose model files replace the shipped ones.
    """

    def __init__(self, profile: str = DEFAULT_PROFILE, *, models: Path | str | None = None) -> None:
        check_profile(profile)
        self._finder = ForestFinder(models) if profile == "classic" else StillFinder(models)

    def detect(self, image_bgr: Image, min_score: float | None = None) -> list[Detection]:
        """The hands in a uint8 image, best first.

        Args:
            min_score: From 0 to 1. The default balances misses against false alarms.
        """
        if min_score is None:
            min_score = self._finder.still_threshold
        if not 0 <= min_score <= 1:
            raise BadInputError(f"min_score must be from 0 to 1, not {min_score}")
        image = as_bgr(image_bgr)
        found = []
        for sighting in self._finder.in_still(image, min_score):
            if box := clipped(sighting.box, image.shape[1], image.shape[0]):
                side = None if sighting.landmarks is None else side_of(sighting.rightness)
                found.append(Detection(box, sighting.score, sighting.landmarks, side))
        return found
