"""Pictures to messages and back."""

import numpy as np

from handloop_client.stills import Image, decode_image, encode_jpeg
from handloop_protos.limits import MAX_FRAME_PIXELS
from handloop_protos.v1 import types_pb2
from handloop_types import BadInputError
from handloop_types.images import check_pixels, checked_image

_FORMATS = {
    1: types_pb2.PIXEL_FORMAT_GREY,
    3: types_pb2.PIXEL_FORMAT_BGR,
    4: types_pb2.PIXEL_FORMAT_BGRA,
}
_CHANNELS = {pixel_format: channels for channels, pixel_format in _FORMATS.items()}
_JPEG_MAX_SIDE = 65500


def image_to_message(image: Image, jpeg_quality: int | None = None) -> types_pb2.Image:
    """Pack a grey, BGR or BGRA picture: raw, unless a JPEG quality is given."""
    pack_image(image, message := types_pb2.Image(), jpeg_quality)
    return message


def pack_image(image: Image, message: types_pb2.Image, jpeg_quality: int | None = None) -> None:
    """The same, in place. A message that is handed to another's constructor is copied."""
    image, channels = checked_image(image, MAX_FRAME_PIXELS)
    height, width = image.shape[:2]
    if jpeg_quality is None:
        raw = message.raw
        raw.width, raw.height, raw.format = width, height, _FORMATS[channels]
        raw.pixels = image.tobytes()
    elif max(width, height) > _JPEG_MAX_SIDE:
        raise BadInputError(f"the image is {width}x{height}; JPEG allows {_JPEG_MAX_SIDE} a side")
    else:
        message.jpeg = encode_jpeg(image, jpeg_quality)


def image_from_message(message: types_pb2.Image) -> Image:
    """Unpack a picture. A raw one keeps its 1, 3 or 4 channels, and is read-only."""
    match message.WhichOneof("content"):
        case "raw":
            return _from_raw(message.raw)
        case "jpeg":
            return decode_image(message.jpeg, ["JPEG"], MAX_FRAME_PIXELS)
        case "png":
            return decode_image(message.png, ["PNG"], MAX_FRAME_PIXELS)
    raise BadInputError("the frame has no image")


def _from_raw(raw: types_pb2.RawImage) -> Image:
    if raw.format not in _CHANNELS:
        raise BadInputError("a raw image needs a format: BGR, BGRA or GREY")
    check_pixels(raw.width, raw.height, MAX_FRAME_PIXELS)
    channels = _CHANNELS[raw.format]
    pixels = np.frombuffer(raw.pixels, np.uint8)
    if pixels.size != (needed := raw.height * raw.width * channels):
        raise BadInputError(
            f"a raw image of {raw.width}x{raw.height}x{channels} needs {needed:,} bytes, "
            f"not {pixels.size:,}"
        )
    return pixels.reshape(raw.height, raw.width, channels)
