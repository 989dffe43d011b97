"""From tracks in working pixels to the hands that the caller is told about."""

import math
from collections.abc import Sequence

import numpy as np

from handloop.context.learner import Surroundings
from handloop.detection.sighting import side_of
from handloop.gestures.zone import Face
from handloop.imaging.boxes import centre_and_size, clipped
from handloop.imaging.frame import Frame
from handloop.poses.classifier import PoseClassifier
from handloop.poses.details import Describer
from handloop.poses.solid import focal_length
from handloop.tracking.clock import Clock
from handloop.tracking.life.smoothing import OneEuro
from handloop.tracking.track import State, Track
from handloop_types import Hand, Mask


class Reporter:
    def __init__(self, mirror: bool, fov_deg: float, poses: PoseClassifier) -> None:
        self._mirror, self._fov_deg, self._poses = mirror, fov_deg, poses
        self._kept: dict[Track, tuple[OneEuro, Describer]] = {}

    def restart(self) -> None:
        self._kept = {}

    def warm_up(self) -> None:
        solid = np.random.default_rng(0).random((2, 21, 3), np.float32)
        Describer(self._poses).still(solid, solid[0, :, :2].copy(), 1.0, 1.0)

    def hands(self, tracks: Sequence[Track], frame: Frame, clock: Clock, masks: bool) -> list[Hand]:
        """In order of ID. Call it once a frame, as it moves the smoothing on."""
        self._kept = {
            t: self._kept.get(t) or (OneEuro(), Describer(self._poses))
            for t in tracks
            if t.reported
        }
        hands = (self._hand(track, frame, clock, masks) for track in self._kept)
        return sorted(filter(None, hands), key=lambda hand: hand.id)

    def _hand(self, track: Track, frame: Frame, clock: Clock, masks: bool) -> Hand | None:
        points, posed = track.box.reshape(2, 2), track.landmarks is not None
        if track.landmarks is not None:
            points = np.concatenate([points, track.landmarks])
        size = centre_and_size(track.box)[2]
        (smoother, describer), (height, width) = self._kept[track], frame.source.shape[:2]
        points = smoother.smooth(points, size, clock.gap_s) * frame.to_source
        box = clipped(points[:2].ravel(), width, height)
        if box is None or track.id is None:
            return None
        across, down = (track.velocity * frame.to_source).tolist()
        pace = clock.step_s / clock.gap_s
        observed, details = track.state is State.OBSERVED, {}
        if track.solid is not None:
            speed = pace * math.hypot(*track.velocity.tolist()) / size if observed else None
            focal = focal_length(width, height, self._fov_deg)
            details = describer.moving(
                track.solid, points[2:], track.rightness, focal, speed, clock.gap_s
            )
        return Hand(
            track.id,
            box,
            track.belief,
            landmarks=points[2:] if posed else None,
            side=side_of(track.rightness, self._mirror) if posed else None,
            velocity=(pace * across, pace * down),
            contour=None if track.contour is None else track.contour * frame.to_source,
            arm=track.arm,
            observed=observed,
            context=_mask(track.surroundings, frame) if masks else None,
            **details,
        )


def owners(tracks: Sequence[Track], frame: Frame) -> dict[int, Face]:
    """Each hand's face, by the hand's ID."""
    across, down = frame.to_source.tolist()
    return {
        track.id: Face(track.face[0] * across, track.face[1] * down, track.face[2] * down)
        for track in tracks
        if track.id and track.face and track.reported
    }


def _mask(own: Surroundings, frame: Frame) -> Mask | None:
    if own.place is None:
        return None
    x0, y0, x1, y1 = (own.place.box * np.tile(frame.to_source, 2)).tolist()
    return Mask((x0, y0, x1, y1), (255 * own.map).astype(np.uint8))
