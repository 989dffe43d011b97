"""What the library and the SDK both take for a picture."""

import numpy as np
from numpy.typing import NDArray

from handloop_types.errors import BadInputError


def checked_image(image: object, most_pixels: int) -> tuple[NDArray[np.uint8], int]:
    """A caller's grey, BGR or BGRA picture, and how many channels it has."""
    if not isinstance(image, np.ndarray):
        raise BadInputError(f"an image must be a numpy array, not {type(image).__name__}")
    if image.dtype != np.uint8:
        raise BadInputError(f"an image must be uint8 (0 to 255), not {image.dtype}")
    channels = image.shape[2] if image.ndim == 3 else 1
    if image.ndim not in (2, 3) or channels not in (1, 3, 4):
        raise BadInputError(f"an image must be (H, W) or (H, W, 1, 3 or 4), not {image.shape}")
    check_pixels(image.shape[1], image.shape[0], most_pixels)
    return image, channels


def check_pixels(width: int, height: int, most: int) -> None:
    if width * height == 0:
        raise BadInputError(f"the image is empty ({width}x{height})")
    if width * height > most:
        raise BadInputError(f"the image is {width}x{height}; the limit is {most:,} pixels")
