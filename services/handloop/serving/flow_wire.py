"""The parts of two frames that flow reads for some regions, as a message and back."""

import numpy as np

from handloop.flow.matching import MARGIN_PX, RADIUS_PX
from handloop.imaging.arrays import Boxes, Image
from handloop.imaging.frame import as_bgr
from handloop_client.wire_images import image_from_message, pack_image
from handloop_protos.v1.flow_pb2 import ImagePart, PartialPair
from handloop_types import BadInputError
from handloop_types.images import check_pixels

MAX_UNSCALED_PIXELS = 200_000
_READ_PX = MARGIN_PX + 1  # round a point; the one is for the smoothing


def pack_pair(before: Image, after: Image, regions: Boxes, message: PartialPair) -> None:
    message.height, message.width = before.shape[:2]
    first = np.floor(regions[:, :2].min(axis=0, initial=np.inf))
    last = np.ceil(regions[:, 2:].max(axis=0, initial=0))
    size = np.array([message.width, message.height])
    for image, part, reach in (
        (before, message.before, _READ_PX),
        (after, message.after, _READ_PX + RADIUS_PX),
    ):
        start = (first - reach).clip(0, size - 1).astype(int)
        right, bottom = (last + reach).clip(start + 1, size).astype(int).tolist()
        part.left, part.top = start.tolist()
        pack_image(image[part.top : bottom, part.left : right], part.image)


def pair_from_message(message: PartialPair) -> tuple[Image, Image]:
    check_pixels(message.width, message.height, MAX_UNSCALED_PIXELS)
    size = message.width, message.height
    return _whole(message.before, *size), _whole(message.after, *size)


def _whole(part: ImagePart, width: int, height: int) -> Image:
    pixels, whole = as_bgr(image_from_message(part.image)), np.zeros((height, width, 3), np.uint8)
    right, bottom = part.left + pixels.shape[1], part.top + pixels.shape[0]
    if right > width or bottom > height:
        raise BadInputError(f"a part reaches to {right}, {bottom} in a picture of {width}x{height}")
    whole[part.top : bottom, part.left : right] = pixels
    return whole
