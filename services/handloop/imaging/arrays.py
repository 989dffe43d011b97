"""Names for the arrays that pass between stages."""

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""(H, W, 3) BGR, or (H, W) where the name says grey."""

FloatImage = NDArray[np.float32]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]

Boxes = NDArray[np.float32]
"""(N, 4) as x0, y0, x1, y1."""
