"""What each pixel of a display's panel shows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class WarpTable:
    """An inverse map from panel to content, in rows from the top. All 0 where the panel is dark.

    The server's renderer does what this does in WebGL2, with the table read by `texelFetch` and
    the content in a plain 8-bit texture (not an sRGB one) after `generateMipmap`, with
    LINEAR_MIPMAP_LINEAR, LINEAR and CLAMP_TO_EDGE:

        gain * textureLod(content, place, max(0., log2(footprint * content_width))).rgb
    """

    places: NDArray[np.float32]
    """(H, W, 2): x and y, from 0 at the content's top left corner to 1 at its far edges."""
    gains: NDArray[np.float32]
    """(H, W, 3): the factors for the content's encoded red, green and blue, in that order."""
    footprints: NDArray[np.float32]
    """(H, W): the longest extent of a panel pixel on the content, in content widths."""
    aspect: float
    """The content's width over its height."""

    @property
    def nbytes(self) -> int:
        return self.places.nbytes + self.gains.nbytes + self.footprints.nbytes
