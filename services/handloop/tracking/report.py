"""From a track in working pixels to the hand that the caller is told about."""

from __future__ import annotations

import numpy as np

from handloop.context.learner import Surroundings
from handloop.detection.finder import side_of
from handloop.imaging.boxes import clipped, sizes
from handloop.imaging.frame import Frame
from handloop.tracking.track import State, Track
from handloop_types import Hand, Mask


def report_hand(
    track: Track, frame: Frame, elapsed_s: float, mirror: bool, masks: bool
) -> Hand | None:
    """Call it once a frame, as it moves the track's smoothing on."""
    landmarks = track.readings.pose.fitted_to(track.box).landmarks
    points = track.box.reshape(2, 2)
    if landmarks is not None:
        points = np.concatenate([points, landmarks])
    points = track.smoother.smooth(points, float(sizes(track.box)), elapsed_s) * frame.to_source
    box = clipped(points[:2].ravel(), frame.source.shape[1], frame.source.shape[0])
    if box is None or track.id is None:
        return None
    velocity_x, velocity_y = (track.filter.velocity * frame.to_source).tolist()
    return Hand(
        track.id,
        box,
        track.belief,
        landmarks=None if landmarks is None else points[2:],
        side=None if landmarks is None else side_of(track.readings.rightness, mirror),
        velocity=(velocity_x, velocity_y),
        contour=track.outline.points * frame.to_source,
        arm=track.arm,
        observed=track.state is State.CORRECT and track.sighting is not None,
        context=_mask(track.surroundings, frame) if masks else None,
    )


def _mask(own: Surroundings, frame: Frame) -> Mask | None:
    if own.place is None:
        return None
    x0, y0, x1, y1 = (own.place.box * np.tile(frame.to_source, 2)).tolist()
    return Mask((x0, y0, x1, y1), (255 * own.map).astype(np.uint8))
