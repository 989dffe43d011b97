"""MediaPipe's landmark net on one crop: hand or not, 21 landmarks, left or right."""

import math
from pathlib import Path

import cv2
import numpy as np

from handloop.detection.neural.runtime import Runner
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Floats, Image
from handloop.imaging.boxes import centres, extents, landmark_box
from handloop.imaging.crops import Crop
from handloop.imaging.frame import Frame
from handloop.models.landmarks import RANGES

PIXELS, OUTPUTS = 224, 128
BOX_SIDE = 1.45  # crop side over the box's longer side
# The net was trained on crops of twice the hull of these landmarks, moved towards the fingers.
PALM = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
PALM_SIDE, PALM_SHIFT = 2.0, 0.1
SKIN_BGR = np.array([115.0, 135.0, 178.0])
TINT_SLACK, LIGHT_SLACK = 0.06, 0.35  # logs of the factors by which real skin may differ from it
_AXIS = np.zeros(21, np.float32)
_AXIS[[0, 5, 9, 13]] = -1, 0.25, 0.5, 0.25
GRAIN = 3.0  # source pixels that are averaged in a noisy picture


class LandmarkNet:
    """Any thread may run it."""

    def __init__(self, path: Path) -> None:
        self._runner = Runner(path, ranges=RANGES, from_bytes=True)

    def run(self, pixels: Image) -> Floats:
        """(OUTPUTS,): landmarks in the crop, presence, rightness and landmarks in metres."""
        return np.concatenate(self._runner.run(pixels[None]), axis=1)[0]


def hand_crop(frame: Frame, guess: Sighting) -> Crop:
    """What the net should be shown of a guess, which is in working pixels."""
    centre, side = _framing(guess)
    cut = frame.crop(centre, side, PIXELS, guess.angle)
    pixels = cv2.transform(cut.image, np.diag(_to_skin(cut.image))[::-1])
    if frame.is_noisy:
        grain = 1 + 2 * min(round(GRAIN * PIXELS / (side * float(frame.to_source[0])) / 2), 7)
        pixels = cv2.blur(pixels, (grain, grain))
    return Crop(pixels, cut.origin, cut.axes)


def reading_of(answer: Floats, cut: Crop) -> Sighting:
    """The hand that the net saw in a crop. Its score is the net's belief that there is one."""
    landmarks = cut.to_picture(answer[:63].reshape(21, 3)[:, :2])
    presence, rightness = answer[63:65].tolist()
    solid = np.concatenate([answer[:63], answer[65:]]).reshape(2, 21, 3)
    box, angle = landmark_box(landmarks), hand_angle(landmarks)
    return Sighting(box, presence, angle, landmarks, rightness, solid)


def unmirrored(answer: Floats) -> Floats:
    """The answer for a crop, from that for its mirror image."""
    plain = answer.copy()
    plain[:63:3], plain[64], plain[65::3] = PIXELS - answer[:63:3], 1 - answer[64], -answer[65::3]
    return plain


def hand_angle(landmarks: Floats) -> float:
    """From the wrist to the middle of the knuckles."""
    x, y = (_AXIS @ landmarks).tolist()
    return math.atan2(y, x)


def _framing(guess: Sighting) -> tuple[Floats, float]:
    longer = float(extents(guess.box).max())
    if guess.landmarks is None:
        return centres(guess.box), BOX_SIDE * longer
    cos, sin = math.cos(guess.angle), math.sin(guess.angle)
    axes = np.array([[cos, sin], [-sin, cos]], np.float32)
    palm: Floats = guess.landmarks[PALM] @ axes.T
    low, high = palm.min(axis=0), palm.max(axis=0)
    middle = (low + high) / 2
    middle[0] += PALM_SHIFT * (high[0] - low[0])
    return middle @ axes, max(PALM_SIDE * float((high - low).max()), longer)


def _to_skin(pixels: Image) -> Floats:
    """Channel gains that make the middle of a crop look like skin in white light.

    The net leans on colour. This is what lets it see in the dark, in grey and in coloured light.
    """
    logs = np.log(SKIN_BGR / (np.array(cv2.mean(pixels[100:160, 90:134])[:3]) + 2))
    light = logs.mean()
    tint = logs - light
    tint *= max(0.0, 1 - TINT_SLACK / (np.abs(tint).max() + 1e-6))
    return np.exp(tint + light - min(max(light, -LIGHT_SLACK), LIGHT_SLACK))
