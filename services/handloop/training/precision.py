"""The score by which both detectors are validated."""

import numpy as np

from handloop.imaging.arrays import Flags


def average_precision(hits: Flags, objects: int) -> float:
    """The area under the precision-recall curve, from whether each find, best first, is a hit."""
    precisions = hits.cumsum() / np.arange(1, len(hits) + 1)
    return float(np.maximum.accumulate(precisions[::-1])[::-1][hits].sum() / objects)
