"""Hands drawn over their frame: box, label, trail, contour, landmarks, arm and context."""

import math
from collections import deque
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handloop.imaging.arrays import Image, Ints
from handloop_types import BONES, FrameResult, Hand, Mask, Points
from handloop_types.style import INK, PALETTE, WHITE, Colour, hand_colour, hand_label, thinnest_line

TRAIL_S = 0.8
_SHIFT = 4  # OpenCV draws between pixels when given this many fractional bits
_FONT = cv2.FontFace("sans")


class Annotator:
    """Draws one session's frames in order, and remembers where the hands have been."""

    def __init__(self) -> None:
        self._recent: deque[FrameResult] = deque(maxlen=240)  # bounded even if time stands still

    def draw(self, image: Image, result: FrameResult) -> Image:
        """An annotated copy of the (H, W, 3) BGR picture that gave this result."""
        self._remember(result)
        canvas = image.copy()
        unit = thinnest_line(result.width, result.height)
        for hand in result.hands:
            if hand.context is not None:
                draw_mask(canvas, hand.context, hand_colour(hand.id))
            _draw_trail(canvas, self._trail(hand.id), hand_colour(hand.id), unit)
        for hand in result.hands:
            _draw_hand(canvas, hand, unit)
        return canvas

    def _remember(self, result: FrameResult) -> None:
        recent = self._recent
        if recent and (
            (recent[-1].width, recent[-1].height) != (result.width, result.height)
            or result.time_s < recent[-1].time_s
        ):
            recent.clear()
        recent.append(result)
        while result.time_s - recent[0].time_s > TRAIL_S:
            recent.popleft()

    def _trail(self, hand_id: int) -> Points:
        boxes = np.array(
            [hand.box for past in self._recent for hand in past.hands if hand.id == hand_id],
            np.float32,
        )
        return (boxes[:, :2] + boxes[:, 2:]) / 2


def _draw_hand(canvas: Image, hand: Hand, unit: float) -> None:
    colour = hand_colour(hand.id)
    if hand.contour is not None and len(hand.contour) > 2:
        _tint(canvas, hand.contour, colour)
        _line(canvas, hand.contour, colour, unit, closed=True)
    if hand.arm is not None:
        _draw_arm(canvas, hand, hand.arm, colour, unit)
    _draw_box(canvas, hand, colour, unit)
    if hand.landmarks is not None:
        _draw_landmarks(canvas, hand.landmarks, colour)
    _draw_label(canvas, hand, colour, unit)


def draw_mask(canvas: Image, mask: Mask, colour: Colour) -> None:
    """Tint the canvas in proportion to the mask."""
    x0, y0 = (max(0, math.floor(edge)) for edge in mask.box[:2])
    region = canvas[y0 : max(0, int(mask.box[3])), x0 : max(0, int(mask.box[2]))]
    if region.size:
        cell = np.subtract(mask.box[2:], mask.box[:2]) / mask.values.shape[::-1]
        warp = np.column_stack([np.diag(cell), np.subtract(mask.box[:2], (x0, y0)) + cell / 2])
        alpha = cv2.warpAffine(mask.values, warp, region.shape[1::-1]) * np.float32(0.7 / 255)
        region[:] = cv2.blendLinear(region, np.full_like(region, colour), 1 - alpha, alpha)


def _draw_arm(canvas: Image, hand: Hand, angle: float, colour: Colour, unit: float) -> None:
    corners = np.reshape(hand.box, (2, 2))
    along = np.ptp(corners, axis=0).max() * np.array([math.cos(angle), math.sin(angle)])
    wrist = corners.mean(axis=0) + 0.4 * along if hand.landmarks is None else hand.landmarks[0]
    _line(canvas, [wrist, wrist + along], colour, 3 * unit)


def _draw_landmarks(canvas: Image, landmarks: Points, colour: Colour) -> None:
    """Sized by the hand rather than the frame, so that they do not bury a distant one."""
    radius = max(1.0, float(np.ptp(landmarks, axis=0).max()) / 60)
    for bone in BONES:
        _line(canvas, landmarks[list(bone)], WHITE, radius / 2)
    for point in landmarks:
        _dot(canvas, point, colour, radius)


def _draw_box(canvas: Image, hand: Hand, colour: Colour, unit: float) -> None:
    """A box that is only a prediction has its corners and no sides."""
    x0, y0, x1, y1 = hand.box
    if hand.observed:
        _line(canvas, [(x0, y0), (x1, y0), (x1, y1), (x0, y1)], colour, unit, closed=True)
    reach = 0.18 * min(x1 - x0, y1 - y0)
    for x, dx in ((x0, reach), (x1, -reach)):
        for y, dy in ((y0, reach), (y1, -reach)):
            _line(canvas, [(x + dx, y), (x, y), (x, y + dy)], colour, 2.2 * unit)


def _draw_label(canvas: Image, hand: Hand, colour: Colour, unit: float) -> None:
    text = hand_label(hand)
    size, pad = round(14 * unit), round(4 * unit)
    width = cv2.getTextSize((0, 0), text, (0, 0), _FONT, size, 600)[2] + 2 * pad
    height = size + pad
    x = max(0, min(round(hand.box[0] - unit), canvas.shape[1] - width))
    y = max(0, min(round(hand.box[1]), canvas.shape[0]) - height)
    cv2.rectangle(canvas, (x, y), (x + width, y + height), colour, cv2.FILLED)
    cv2.putText(canvas, text, (x + pad, y + height - pad), INK, _FONT, size, 600)


def draw_title(canvas: Image, text: str) -> None:
    size = max(9, canvas.shape[0] // 13)
    width = cv2.getTextSize((0, 0), text, (0, 0), _FONT, size, 600)[2]
    cv2.rectangle(canvas, (0, 0), (width + size, size * 3 // 2), INK, cv2.FILLED)
    cv2.putText(canvas, text, (size // 2, size * 9 // 8), WHITE, _FONT, size, 600)


def draw_vectors(canvas: Image, starts: Points, ends: Points, unit: float) -> None:
    for start, end in zip(starts, ends, strict=True):
        _line(canvas, [start, end], PALETTE[3], unit)
        _dot(canvas, start, WHITE, 1.2 * unit)


def _draw_trail(canvas: Image, trail: Points, colour: Colour, unit: float) -> None:
    for index, segment in enumerate(pairwise(trail), 2):
        _line(canvas, segment, colour, 3 * unit * index / len(trail))


def _tint(canvas: Image, outline: Points, colour: Colour) -> None:
    x0, y0 = np.floor(outline.min(axis=0)).clip(0).astype(int)
    x1, y1 = np.ceil(outline.max(axis=0)).clip(0).astype(int)
    region = canvas[y0:y1, x0:x1]
    if region.size:
        filled = region.copy()
        cv2.fillPoly(filled, [_fixed(outline - (x0, y0))], colour, cv2.LINE_AA, _SHIFT)
        region[:] = cv2.addWeighted(region, 0.8, filled, 0.2, 0)


def _line(
    canvas: Image, points: ArrayLike, colour: Colour, width: float, closed: bool = False
) -> None:
    thickness = max(1, round(width))
    cv2.polylines(canvas, [_fixed(points)], closed, colour, thickness, cv2.LINE_AA, _SHIFT)


def _dot(canvas: Image, point: ArrayLike, colour: Colour, radius: float) -> None:
    centre = _fixed(point).tolist()
    cv2.circle(canvas, centre, round(radius * 2**_SHIFT), colour, cv2.FILLED, cv2.LINE_AA, _SHIFT)


def _fixed(points: ArrayLike) -> Ints:
    return (np.asarray(points) * 2**_SHIFT).round().astype(np.int32)
