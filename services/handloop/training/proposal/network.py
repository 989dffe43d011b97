"""The proposal net's layers.

Plain 3x3 convolutions, because depthwise ones train several times slower on a CPU. The fine
strides are thin, since a channel costs most there; the coarse ones hold the weights.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from handloop.detection.proposal_net import MID_GREY, STRIDE

TYPICAL_SIZE_PX = 32.0
MAX_LOG_SIZE = 3.0
PRIOR_LOGIT = -4.0  # about one cell in fifty is a hand's centre


class Layer(nn.Module):
    """Convolution, batch norm and ReLU; residual where the shapes allow."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(
            inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, bias=False
        )
        self.norm: nn.Module = nn.BatchNorm2d(outputs)
        self.residual = inputs == outputs and stride == 1

    def forward(self, features: Tensor) -> Tensor:
        mixed = self.norm(self.conv(features))
        return functional.relu(mixed + features if self.residual else mixed, inplace=True)


class Network(nn.Module):
    """(B, H, W, 3) uint8 BGR, with sides that are multiples of 8, to (B, 7, H / 8, W / 8).

    The channels are the centre logit; the box's x0, y0, x1, y1 in pixels from the cell's centre;
    and the cosine and sine of the hand's angle, which are shorter the less sure they are.
    """

    def __init__(self) -> None:
        super().__init__()
        self.to_8 = nn.Sequential(Layer(3, 24, 6, stride=4), Layer(24, 32, stride=2), Layer(32, 32))
        self.to_16 = nn.Sequential(Layer(32, 64, stride=2), Layer(64, 64), Layer(64, 64))
        self.to_32 = nn.Sequential(Layer(64, 96, stride=2), Layer(96, 96), Layer(96, 96))
        self.from_32 = Layer(96, 64, 1)
        self.from_16 = nn.Sequential(Layer(64, 64), Layer(64, 32, 1))
        self.from_8 = nn.Sequential(Layer(32, 32), Layer(32, 48, 1))
        self.head = nn.Conv2d(48, 7, 1)
        with torch.no_grad():
            self.head.weight *= 0.1
            self.head.bias = nn.Parameter(torch.tensor([PRIOR_LOGIT, 0, 0, 0, 0, 0, 0]))

    def forward(self, images: Tensor) -> Tensor:
        # Channels stay last in memory throughout, which is what CPU convolutions want.
        fine = self.to_8(((images.float() - MID_GREY) * (1 / 64)).permute(0, 3, 1, 2))
        middle = self.to_16(fine)
        middle = _merged(middle, self.from_32(self.to_32(middle)))
        fine = _merged(fine, self.from_16(middle))
        logit, offset, log_size, direction = self.head(self.from_8(fine)).split([1, 2, 2, 2], dim=1)
        half = log_size.clamp(max=MAX_LOG_SIZE).exp() * (TYPICAL_SIZE_PX / 2)
        centre = offset * (2 * STRIDE)
        return torch.cat([logit, centre - half, centre + half, direction], dim=1)


def _merged(fine: Tensor, coarse: Tensor) -> Tensor:
    enlarged = functional.interpolate(coarse, scale_factor=2.0)
    return fine + enlarged[:, :, : fine.shape[2], : fine.shape[3]]
