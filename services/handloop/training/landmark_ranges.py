"""Measure the ranges with which MediaPipe's landmark net runs in 8 bits.

`python -m handloop.training.landmark_ranges DATA` rewrites the shipped ones.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from handloop.detection.neural.engine import core
from handloop.detection.neural.landmark_net import hand_angle, large_crop
from handloop.detection.neural.quantise import measure_ranges
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Floats
from handloop.imaging.boxes import landmark_box
from handloop.imaging.frame import Frame
from handloop.models.landmarks import RANGES, landmark_net_path
from handloop.training.dataset import Example, load_examples

CROPS = 96


def _crops(examples: Sequence[Example]) -> Iterator[Floats]:
    for example in Random(0).sample([one for one in examples if one.landmarks], CROPS):
        frame, points = Frame(example.read(), 1.0, relight=True), example.landmarks[0]
        cut = large_crop(frame, Sighting(landmark_box(points), 1, hand_angle(points), points))
        yield np.divide(cut.image[None], 255, dtype=np.float32)


if __name__ == "__main__":
    net, examples = core().read_model(landmark_net_path()), load_examples(Path(sys.argv[1]))
    RANGES.write_text(json.dumps(measure_ranges(net, _crops(examples)), separators=(",", ":")))
