"""Makes the small landmark net: MediaPipe's is pruned, and retrained on smaller, spoiled crops."""

import copy
from collections.abc import Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn
from tqdm import trange

from handloop.detection.neural.landmark_net import LARGE_PIXELS, PIXELS
from handloop.models.landmarks import landmark_net_path
from handloop.training.landmarks import network as net
from handloop.training.landmarks.crops import CropMaker
from handloop.training.landmarks.pruning import pruned
from handloop.training.landmarks.soap import Soap
from handloop.training.landmarks.subjects import Subjects
from handloop.training.landmarks.targets import loss, stacked
from handloop.training.nets.learning_rate import rate_share
from handloop.training.nets.onnx_file import write_onnx

# Of each block's hidden layer; MediaPipe's grow from 24 to 1152. The first cut takes little but
# dead channels. The second takes those that cost most time for the error that they save.
FIRST_WIDTHS = (24, 64, 144, 144, 240, 240, 480, 480, 480, 672, 576, 320, 448, 384, 384, 512)
WIDTHS = (24, 48, 80, 128, 192, 240, 448, 416, 448, 320, 240, 320, 256, 192, 160, 512)
FIRST_SHARE = 0.06  # of the steps, before the second cut
PRUNING_CROPS, RANGE_CROPS = 800, 128
LEARNING_RATE, AVERAGE_OVER_STEPS = 3e-3, 150
PARTS, PART = 4, 8  # of a batch; one part's activations stay in the CPU's cache
SAVE_EVERY_STEPS = 500
# Most training crops hold a hand, and most of a tracker's candidates do not.
PRESENCE_SHIFT, PRESENCE_SLOPE = 1.5, 1.4


def train_landmark_net(subjects: Sequence[Subjects], path: Path, steps: int, seed: int = 0) -> None:
    """The net so far is written to `path` every few minutes."""
    run = Run(CropMaker(subjects), seed)
    for step in trange(steps, desc="landmark net", disable=None):
        if step == int(FIRST_SHARE * steps):
            run.prune()
        run.advance(rate_share(step, steps))
        if run.steps % SAVE_EVERY_STEPS == 0 or run.steps == steps:
            run.export(path)


class Run:
    def __init__(self, crops: CropMaker, seed: int) -> None:
        torch.set_num_threads(1)
        cv2.setNumThreads(1)
        self._crops, self._random, self.steps = crops, Random(seed), 0
        images = [cv2.resize(one, (LARGE_PIXELS,) * 2) for one in self._images(PRUNING_CROPS)]
        large = net.mediapipe_blocks(landmark_net_path())
        blocks = pruned(large, FIRST_WIDTHS, torch.from_numpy(np.array(images)))
        blocks[-1].project = _head(blocks[-1].project)
        self._start(blocks)

    def prune(self) -> None:
        images = torch.from_numpy(np.array(self._images(PRUNING_CROPS)))
        self._start(pruned(list(self.average.blocks), WIDTHS, images))

    def advance(self, rate: float) -> float:
        """Take a step at this share of the learning rate, and return the loss."""
        total = 0.0
        for _ in range(PARTS):
            images, *targets = stacked([self._crops.crop(self._random) for _ in range(PART)])
            part = loss(self.network(images), targets) / PARTS
            part.backward()
            total += part.item()
        self._optimiser.step(LEARNING_RATE * rate)
        self.steps += 1
        average = get_ema_multi_avg_fn(1 - 1 / min(1 + self.steps / 10, AVERAGE_OVER_STEPS))
        average(list(self.average.parameters()), list(self.network.parameters()), None)
        return total

    def export(self, path: Path) -> None:
        samples = map(torch.from_numpy, self._images(RANGE_CROPS))
        write_onnx(_Shipped(self.average), path, samples, "answer", half=True)

    def _start(self, blocks: list[net.Block]) -> None:
        self.network = net.Network(blocks)
        self.average = copy.deepcopy(self.network)
        self._optimiser = Soap(m for m in self.network.modules() if isinstance(m, net.Convolution))

    def _images(self, count: int) -> list[np.ndarray]:
        return [self._crops.crop(self._random)[0] for _ in range(count)]


def _head(large: net.Convolution) -> net.Convolution:
    """It answers in the smaller crop's pixels, and has rows for its own error too."""
    weight, bias = large.weight.detach().clone(), large.bias.detach().clone()
    weight[net.POINTS] *= PIXELS / LARGE_PIXELS
    bias[net.POINTS] *= PIXELS / LARGE_PIXELS
    errors = -0.1 * weight[net.PRESENCE].expand(21, -1, -1, -1)
    return net.Convolution(torch.cat([weight, errors]), torch.cat([bias, torch.zeros(21)]))


class _Shipped(nn.Module):
    """Gives probabilities in place of logits, and leaves out the estimates of its error."""

    def __init__(self, network: net.Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> Tensor:
        planes = net.scaled(image.permute(0, 3, 1, 2))
        for block in self.network.blocks:
            planes = block.on_planes(planes)
        points, presence, rightness, world, _ = planes.split([63, 1, 1, 63, 21], dim=1)
        presence = PRESENCE_SLOPE * (presence - PRESENCE_SHIFT)
        return torch.cat([points, presence.sigmoid(), rightness.sigmoid(), world], dim=1)
