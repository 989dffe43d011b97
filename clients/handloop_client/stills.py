"""Photos, as upright 8-bit BGR.

Pillow opens them, because it tells a picture's size before it allocates the pixels. JPEG, which
cameras send, goes straight between libjpeg-turbo and numpy, in little over half of Pillow's time.
"""

import io
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageOps
import simplejpeg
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
_PLAIN_COLOURS = ("YCbCr", "Gray")
_JPEG_INPUTS = {1: ("GRAY", "Gray"), 3: ("BGR", "420"), 4: ("BGRX", "420")}  # by channels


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
    if "JPEG" in formats and (image := _from_camera(data, max_pixels)) is not None:
        return image
    try:
        with PIL.Image.open(io.BytesIO(data), formats=list(formats)) as picture:
            check_pixels(picture.width, picture.height, max_pixels)
            if _is_plain_jpeg(picture):
                with suppress(ValueError):  # Pillow tells a harmless flaw from a missing part
                    return simplejpeg.decode_jpeg(data, "BGR")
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


def encode_jpeg(image: Image, quality: int = 95) -> bytes:
    """A grey, BGR or BGRA picture as the bytes of a JPEG file."""
    pixels = np.ascontiguousarray(np.atleast_3d(image))
    return simplejpeg.encode_jpeg(pixels, quality, *_JPEG_INPUTS[pixels.shape[2]])


def averaged(image: Image, size: tuple[int, int]) -> Image:
    """Shrunk to a width and height, each pixel the mean of those that it covers."""
    whole = image.shape[1] % size[0] == image.shape[0] % size[1] == 0  # which has a quick path
    picture = PIL.Image.fromarray(image)
    return np.array(picture.resize(size, PIL.Image.Resampling.BOX, reducing_gap=whole or None))


def _from_camera(data: bytes, max_pixels: int) -> Image | None:
    """A sound JPEG with no EXIF does without Pillow, whose look at the header takes 0.1 ms."""
    with suppress(ValueError, KeyError):  # the second is for a sampling that it has no name for
        height, width, colours, _ = simplejpeg.decode_jpeg_header(data)
        if height * width <= max_pixels and colours in _PLAIN_COLOURS and b"Exif" not in data:
            return simplejpeg.decode_jpeg(data, "BGR")
    return None


def _is_plain_jpeg(picture: PIL.Image.Image) -> bool:
    if picture.format != "JPEG" or picture.mode == "CMYK":
        return False
    return "exif" not in picture.info or picture.getexif().get(Base.Orientation, 1) == 1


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
