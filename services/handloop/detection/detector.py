"""Find the hands in a still image."""

from pathlib import Path

from handloop.detection.forest.finder import ForestFinder
from handloop.detection.neural.stills import StillFinder
from handloop.detection.sighting import side_of
from handloop.imaging.arrays import Image
from handloop.imaging.boxes import clipped
from handloop.imaging.frame import as_bgr
from handloop.poses.classifier import PoseClassifier
from handloop.poses.details import Describer
from handloop.poses.solid import focal_length
from handloop.profiles import DEFAULT_PROFILE, check_profile
from handloop_types import BadInputError, Detection
from handloop_types.selection import USUAL_FOV_DEG, checked_fov


class Detector:
    """A hand detector for stills. It learns nothing from one image to the next.

    Args:
        models: A folder whose model files replace the shipped ones.
    """

    def __init__(self, profile: str = DEFAULT_PROFILE, *, models: Path | str | None = None) -> None:
        check_profile(profile)
        self._finder = ForestFinder(models) if profile == "classic" else StillFinder(models)
        self._poses = PoseClassifier.load(models)

    def detect(
        self, image_bgr: Image, min_score: float | None = None, *, fov_deg: float = USUAL_FOV_DEG
    ) -> list[Detection]:
        """The hands in a uint8 image, best first.

        Args:
            min_score: From 0 to 1. The default balances misses against false alarms.
            fov_deg: The field of view across the image's longer side, for `distance_m`.
        """
        if min_score is None:
            min_score = self._finder.still_threshold
        if not 0 <= min_score <= 1:
            raise BadInputError(f"min_score must be from 0 to 1, not {min_score}")
        image = as_bgr(image_bgr)
        height, width = image.shape[:2]
        focal, found = focal_length(width, height, checked_fov(fov_deg)), []
        for sighting in self._finder.in_still(image, min_score):
            if box := clipped(sighting.box, width, height):
                landmarks, rightness, side, details = (
                    sighting.landmarks,
                    sighting.rightness,
                    None,
                    {},
                )
                if landmarks is not None and sighting.solid is not None:
                    side = side_of(rightness)
                    details = Describer(self._poses).still(
                        sighting.solid, landmarks, rightness, focal
                    )
                found.append(Detection(box, sighting.score, landmarks, side, **details))
        return found
