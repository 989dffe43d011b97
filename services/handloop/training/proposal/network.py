"""The proposal net's layers.

Plain 3x3 convolutions, because depthwise ones train several times slower on a CPU. The fine
strides are thin, since a channel costs most there; the coarse ones hold the weights.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from handloop.detection.neural.proposal_net import FACE, MID_GREY, STRIDE

WIDTHS = (32, 48, 96, 160, 64)
SIDE, SHIPPED_CHANNELS = 7, 13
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
    """(B, H, W, 3) uint8 BGR, with sides that are multiples of 8, to (B, 55, H / 8, W / 8).

    The first 13 channels are those that `ProposalNet` reads, with logits for its scores. The rest
    are the 21 landmarks, from the box's centre in units of the hand's size. They are not shipped:
    asking for them teaches the net more from each hand that it sees.
    """

    def __init__(self) -> None:
        super().__init__()
        stem, fine, middle, coarse, last = WIDTHS
        self.to_8 = nn.Sequential(Layer(3, stem, 6, 4), Layer(stem, fine, 3, 2), Layer(fine, fine))
        self.to_16, self.to_32 = _stage(fine, middle), _stage(middle, coarse)
        self.from_32 = Layer(coarse, middle, 1)
        self.from_16 = nn.Sequential(Layer(middle, middle), Layer(middle, fine, 1))
        self.from_8 = nn.Sequential(Layer(fine, fine), Layer(fine, last, 1))
        self.head = nn.Conv2d(last, SHIPPED_CHANNELS + 42, 1)
        with torch.no_grad():
            self.head.weight *= 0.1
            self.head.bias.zero_()
            self.head.bias[[0, FACE]] = PRIOR_LOGIT

    def forward(self, images: Tensor) -> Tensor:
        # Channels stay last in memory throughout, which is what CPU convolutions want.
        fine = self.to_8(images.float().sub_(MID_GREY).mul_(1 / 64).permute(0, 3, 1, 2))
        middle = self.to_16(fine)
        middle = _merged(middle, self.from_32(self.to_32(middle)))
        fine = _merged(fine, self.from_16(middle))
        cells = self.head(self.from_8(fine)).float()
        # An exported net has no landmarks. `tensor_split` would export as a loop.
        landmarks = self.head.out_channels - SHIPPED_CHANNELS
        parts = list(cells.split([1, 4, 4, 4, landmarks][: 5 if landmarks else 4], dim=1))
        parts[1], parts[3] = _corners(parts[1]), _corners(parts[3])
        return torch.cat(parts, dim=1)


def _stage(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(Layer(inputs, width, stride=2), Layer(width, width), Layer(width, width))


def _corners(box: Tensor) -> Tensor:
    offset, log_size = box.split(2, dim=1)
    half = log_size.clamp(max=MAX_LOG_SIZE).exp() * (TYPICAL_SIZE_PX / 2)
    centre = offset * (2 * STRIDE)
    return torch.cat([centre - half, centre + half], dim=1)


def _merged(fine: Tensor, coarse: Tensor) -> Tensor:
    enlarged = functional.interpolate(coarse, scale_factor=2.0)
    return fine + enlarged[:, :, : fine.shape[2], : fine.shape[3]]
