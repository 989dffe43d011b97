"""Photos, as upright 8-bit BGR.

Pillow opens them, because it tells a picture's size before it allocates the pixels. OpenCV decodes
JPEG, which cameras send, in a third of Pillow's time.
"""

from __future__ import annotations

import io
import os
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
from numpy.typing import NDArray
from PIL.ExifTags import Base

from handloop_client.files import check_file
from handloop_types import BadInputError
from handloop_types.images import check_pixels

Image = NDArray[np.uint8]
"""(H, W, 3) BGR."""

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM")
MAX_PHOTO_PIXELS = 64_000_000
_ON_ITS_SIDE = (5, 6, 7, 8)  # EXIF orientations


def read_image(path: str | os.PathLike[str]) -> Image:
    """Read a photo. Grey and 16-bit pictures are converted, and alpha is dropped."""
    path = Path(path)
    check_file(path)
    try:
        return decode_image(path.read_bytes(), FORMATS, MAX_PHOTO_PIXELS)
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}") from error
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from error


def photo_size(path: Path) -> tuple[int, int]:
    """The width and height that `read_image` would give, from the header alone."""
    try:
        with PIL.Image.open(path, formats=list(FORMATS)) as picture:
            # PNG's own `getexif` would decode the pixels, to look for a tag after them.
            turned = PIL.Image.Image.getexif(picture).get(Base.Orientation) in _ON_ITS_SIDE
            width, height = picture.size
            # Pillow gives a TIFF's size upright already.
            return (height, width) if turned and picture.format != "TIFF" else (width, height)
    except Exception:  # Pillow raises many types on damaged data, and `read_image` has the words
        height, width = read_image(path).shape[:2]
        return width, height


def decode_image(data: bytes, formats: Sequence[str], max_pixels: int) -> Image:
    """Decode the bytes of a picture file, unless its header says that it is too large."""
    try:
        with PIL.Image.open(io.BytesIO(data), formats=list(formats)) as picture:
            check_pixels(picture.width, picture.height, max_pixels)
            if picture.format == "JPEG" and picture.mode != "CMYK":
                if (image := cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)) is None:
                    raise BadInputError("the image is truncated or damaged")
                return image
            PIL.ImageOps.exif_transpose(picture, in_place=True)
            return _as_bgr(picture)
    except BadInputError:
        raise
    except PIL.UnidentifiedImageError as error:
        raise BadInputError(f"the data is not a readable image ({', '.join(formats)})") from error
    except PIL.Image.DecompressionBombError as error:
        raise BadInputError(f"the image is over the limit of {max_pixels:,} pixels") from error
    except Exception as error:  # Pillow's decoders raise many types on damaged data
        raise BadInputError(f"the image is truncated or damaged ({error})") from error


def _as_bgr(picture: PIL.Image.Image) -> Image:
    # Pillow's own conversion clips deep grey at 255 instead of scaling it.
    if picture.mode.startswith("I") or picture.mode == "F":
        white = 1 if picture.mode == "F" else 65535
        grey = np.nan_to_num(np.asarray(picture) * (255 / white)).round().clip(0, 255)
        picture = PIL.Image.fromarray(grey.astype(np.uint8))
    if picture.mode != "RGB":
        picture = picture.convert("RGB")
    pixels = np.frombuffer(bytearray(picture.tobytes("raw", "BGR")), np.uint8)
    return pixels.reshape(picture.height, picture.width, 3)
