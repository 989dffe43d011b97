"""The tracker's cues, as four labelled panels beside the annotated picture."""

import cv2
import numpy as np

from handloop.imaging.arrays import FloatImage, Image
from handloop.output.drawing import draw_mask, draw_title, draw_vectors
from handloop_types import FrameResult
from handloop_types.style import hand_colour
lazy from handloop.tracking.cues.maps import CueMaps

FLOW_GAIN = 3  # one frame's motion is too short to see


def with_panels(picture: Image, image: Image, result: FrameResult, cues: CueMaps) -> Image:
    """Twice as wide as `picture`, which is `image` annotated."""
    height, width = picture.shape[:2]
    size = (width + 1) // 2, (height + 1) // 2
    dim = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) // 3, cv2.COLOR_GRAY2BGR)
    flow = cv2.resize(dim, size)
    if cues.flow is not None:
        scale = np.divide(size, cues.skin.shape[::-1], dtype=np.float32)
        starts = cues.flow.points * scale
        draw_vectors(flow, starts, starts + FLOW_GAIN * cues.flow.vectors * scale, size[1] / 240)
    for hand in result.hands:
        if hand.context is not None:
            draw_mask(dim, hand.context, hand_colour(hand.id))
    panels = {
        "votes": _heat(cues.votes, size),
        "skin": _heat(cues.skin, size),
        f"flow x{FLOW_GAIN}": flow,
        "context": cv2.resize(dim, size),
    }
    for title, panel in panels.items():
        draw_title(panel, title)
    tiles = list(panels.values())
    grid = np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])])
    return np.hstack([picture, grid[:height, :width]])


def _heat(values: FloatImage | None, size: tuple[int, int]) -> Image:
    if values is None:
        values = np.zeros((1, 1), np.float32)
    levels = cv2.convertScaleAbs(cv2.resize(values, size), alpha=255)
    return cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)
