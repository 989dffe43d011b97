"""Boxes, skeletons and labels over a picture, with no need of OpenCV."""

import functools
from collections.abc import Iterable

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

from handloop_client.stills import MAX_PHOTO_PIXELS, Image
from handloop_types import BONES, BadInputError, Detection, FrameResult, Hand, Points
from handloop_types.images import checked_image
from handloop_types.style import INK, WHITE, Colour, hand_colour, hand_label, thinnest_line


def draw(frame: Image, result: FrameResult | Iterable[Hand | Detection]) -> Image:
    """An annotated BGR copy of a frame. The frame itself is left alone.

    Args:
        result: A tracker's or a detector's. A `FrameResult` is scaled to the frame, which may
            therefore be larger or smaller than the one that was tracked.
    """
    frame, channels = checked_image(frame, MAX_PHOTO_PIXELS)
    height, width = frame.shape[:2]
    scale = np.ones(2, np.float32)
    if isinstance(result, FrameResult):
        scale, result = (
            np.divide((width, height), (result.width, result.height), dtype=np.float32),
            result.hands,
        )
    # Pillow is never told that the channels are BGR, and so the colours given to it are too.
    picture = PIL.Image.fromarray(frame.reshape(height, width) if channels == 1 else frame)
    picture = picture if channels == 3 else picture.convert("RGB")
    pen, unit = PIL.ImageDraw.Draw(picture), thinnest_line(width, height)
    for number, hand in enumerate(result, 1):
        if max(hand.box) <= 1 and hand.landmarks is not None and np.ptp(hand.landmarks) < 2:
            raise BadInputError("draw needs a result in pixels, not a normalised one")
        colour = hand_colour(hand.id if isinstance(hand, Hand) else number)
        x0, y0, x1, y1 = (hand.box * np.tile(scale, 2)).tolist()
        pen.rectangle((x0, y0, x1, y1), outline=colour, width=round(2 * unit))
        if hand.landmarks is not None:
            _draw_skeleton(pen, np.multiply(hand.landmarks, scale), colour)
        font, pad, text = _font(round(14 * unit)), round(3 * unit), hand_label(hand)
        _, _, across, down = font.getbbox(text)
        x, y = max(0, min(x0, width - across - 2 * pad)), max(0, y0 - down - pad)
        pen.rectangle((x, y, x + across + 2 * pad, y + down + pad), colour)
        pen.text((x + pad, y), text, INK, font)
    return np.array(picture)


def _draw_skeleton(pen: PIL.ImageDraw.ImageDraw, landmarks: Points, colour: Colour) -> None:
    """Sized by the hand rather than the frame, so that it does not bury a distant one."""
    radius = max(1.5, float(np.ptp(landmarks, axis=0).max()) / 50)
    points = landmarks.tolist()
    for start, end in BONES:
        pen.line((*points[start], *points[end]), WHITE, max(1, round(radius / 2)))
    for point in points:
        pen.circle(point, radius, colour)


@functools.lru_cache(maxsize=8)
def _font(size: int) -> PIL.ImageFont.FreeTypeFont | PIL.ImageFont.ImageFont:
    return PIL.ImageFont.load_default(size)
