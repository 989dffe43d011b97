"""Where in a frame to spend the nets' time: on what moves, and on where far hands are."""

from __future__ import annotations

import cv2
import numpy as np

from handloop.detection.finder import Sighting
from handloop.detection.neural.networks import sightings_of
from handloop.detection.neural.proposal_net import ProposalNet
from handloop.imaging.arrays import Boxes, FloatImage, Floats
from handloop.imaging.boxes import centres
from handloop.imaging.frame import Frame
from handloop.imaging.light import relit

ZOOM = 2


def stir(frame: Frame, motion: FloatImage, box: Boxes) -> float:
    """The mean of a coarse motion map within a box."""
    x0, y0, x1, y1 = (box * (motion.shape[1] / frame.width)).clip(0).astype(int).tolist()
    own = motion[y0 : y1 + 1, x0 : x1 + 1]
    return cv2.mean(own)[0] if own.size else 0.0


def focus(frame: Frame, motion: FloatImage, hands: Boxes) -> Floats:
    """The middle of the hands or, with none, of the motion; in a still scene, of the frame."""
    if len(hands):
        return centres(hands).mean(axis=0)
    moments = cv2.moments(motion**3 + 1e-4)
    cell = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    return (cell * (frame.width, frame.height) / motion.shape[::-1]).astype(np.float32)


def propose_zoomed(net: ProposalNet, frame: Frame, at: Floats, min_score: float) -> list[Sighting]:
    """Search the part of a frame round a point, enlarged to the whole frame's working size."""
    whole = np.array(frame.source.shape[1::-1])
    size = np.maximum(whole // ZOOM, 1)
    corner = (at * frame.to_source - size / 2).clip(0, whole - size).astype(int)
    part = frame.source[corner[1] : corner[1] + size[1], corner[0] : corner[0] + size[0]]
    tile = relit(cv2.resize(part, (frame.width, frame.height)), frame.gains)
    shrink, shift = (size / whole).astype(np.float32), corner.astype(np.float32) / frame.to_source
    return [one.scaled(shrink).shifted(shift) for one in sightings_of(net.propose(tile, min_score))]
