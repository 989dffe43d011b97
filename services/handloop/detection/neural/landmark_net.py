"""The landmark nets on one crop: hand or not, 21 landmarks, left or right."""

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
from handloop.models.landmarks import RANGES, landmark_net_path
from handloop_types import ModelError

PIXELS, LARGE_PIXELS, OUTPUTS = 160, 224, 128
NEAR_PX = 80  # working pixels: a third of the height of a 4:3 frame
BOX_SIDE = 1.45  # crop side over the box's longer side
# The net was trained on crops of twice the hull of these landmarks, moved towards the fingers.
PALM = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
PALM_SIDE, PALM_SHIFT = 2.0, 0.1
PALM_PLACE = (0.446, 0.714, 0.4, 0.6)  # top, bottom, left and right, as shares of a crop
SKIN_BGR = np.array([115.0, 135.0, 178.0])
TINT_SLACK, LIGHT_SLACK = 0.06, 0.35  # logs of the factors by which real skin may differ from it
_AXIS = np.zeros(21, np.float32)
_AXIS[[0, 5, 9, 13]] = -1, 0.25, 0.5, 0.25
GRAIN = 3.0  # source pixels that are averaged in a noisy picture


class LandmarkNet:
    """The small net, which reads most hands. Any thread may run it."""

    def __init__(self, path: Path) -> None:
        self._runner = Runner(path)
        if self._runner.output_names != [{"answer"}]:
            raise ModelError(f"{path} is a model, but not a landmark net")

    def run(self, pixels: Image) -> Floats:
        """(OUTPUTS,): landmarks in the crop, presence, rightness and landmarks in metres."""
        return self._runner.run(pixels[None])[0][0]


class LargeNet:
    """MediaPipe's full net, for near hands and those in photos. Any thread may run it."""

    def __init__(self, models: Path | str | None) -> None:
        self._runner = Runner(landmark_net_path(models), ranges=RANGES, from_bytes=True)

    def run(self, pixels: Image) -> Floats:
        """The same answer as the small net's, for a crop from `large_crop`."""
        return np.concatenate(self._runner.run(pixels[None]), axis=1)[0]

    def read(self, frame: Frame, guess: Sighting) -> Sighting:
        cut = large_crop(frame, guess)
        return reading_of(self.run(cut.image), cut)


def video_crop(frame: Frame, guess: Sighting) -> Crop:
    """A near hand is left to the large net, since a landmark's error grows with the hand."""
    near = guess.landmarks is not None and extents(guess.box).max() > NEAR_PX
    return (large_crop if near else hand_crop)(frame, guess)


def hand_crop(frame: Frame, guess: Sighting, pixels: int = PIXELS) -> Crop:
    """What the small net should be shown of a guess, which is in working pixels."""
    cut = frame.crop(*framing(guess), pixels, guess.angle)
    return Crop(skin_balanced(cut.image), cut.origin, cut.axes)


def large_crop(frame: Frame, guess: Sighting) -> Crop:
    """The same for the large net, which was not trained on noise."""
    cut = hand_crop(frame, guess, LARGE_PIXELS)
    if not frame.is_noisy:
        return cut
    step = math.hypot(*cut.axes[0]) * float(frame.to_source[0])
    grain = 1 + 2 * min(round(GRAIN / step / 2), 7)
    return Crop(cv2.blur(cut.image, (grain, grain)), cut.origin, cut.axes)


def reading_of(answer: Floats, cut: Crop) -> Sighting:
    """The hand that the net saw in a crop. Its score is the net's belief that there is one."""
    landmarks = cut.to_picture(answer[:63].reshape(21, 3)[:, :2])
    presence, rightness = answer[63:65].tolist()
    solid = np.concatenate([answer[:63], answer[65:]]).reshape(2, 21, 3)
    box, angle = landmark_box(landmarks), hand_angle(landmarks)
    return Sighting(box, presence, angle, landmarks, rightness, solid)


def unmirrored(answer: Floats) -> Floats:
    """The large net's answer for a crop, from that for its mirror image."""
    plain = answer.copy()
    plain[:63:3] = LARGE_PIXELS - answer[:63:3]
    plain[64], plain[65::3] = 1 - answer[64], -answer[65::3]
    return plain


def hand_angle(landmarks: Floats) -> float:
    """From the wrist to the middle of the knuckles."""
    x, y = (_AXIS @ landmarks).tolist()
    return math.atan2(y, x)


def framing(guess: Sighting) -> tuple[Floats, float]:
    """The centre and side of the square to read."""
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


def skin_balanced(pixels: Image) -> Image:
    """A BGR crop as RGB, with the gains that make its middle look like skin in white light.

    The nets lean on colour. This is what lets them see in the dark, in grey and in coloured light.
    """
    top, bottom, left, right = (round(share * len(pixels)) for share in PALM_PLACE)
    logs = np.log(SKIN_BGR / (np.array(cv2.mean(pixels[top:bottom, left:right])[:3]) + 2))
    light = logs.mean()
    tint = logs - light
    tint *= max(0.0, 1 - TINT_SLACK / (np.abs(tint).max() + 1e-6))
    gains = np.exp(tint + light - min(max(light, -LIGHT_SLACK), LIGHT_SLACK))
    return cv2.transform(pixels, np.diag(gains)[::-1])
