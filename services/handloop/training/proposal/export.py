"""Writes a trained network as the ONNX file that `ProposalNet` runs."""

import copy
from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor, nn

from handloop.training.nets.onnx_file import write_onnx
from handloop.training.proposal.network import SHIPPED_CHANNELS, Network


class _Shipped(nn.Module):
    """Gives scores in place of logits, leaving Python less to do."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = copy.deepcopy(network)
        head = self.network.head
        head.out_channels = SHIPPED_CHANNELS
        head.weight = nn.Parameter(head.weight[:SHIPPED_CHANNELS])
        head.bias = nn.Parameter(head.bias[:SHIPPED_CHANNELS])

    def forward(self, image: Tensor) -> Tensor:
        cells = self.network(image)
        hand, shape, side_face, face_box = cells.split([1, 6, 2, 4], dim=1)
        return torch.cat([hand.sigmoid(), shape, side_face.sigmoid(), face_box], dim=1)


def export(network: Network, path: Path, samples: Iterable[Tensor]) -> None:
    """`samples` are typical (H, W, 3) pictures."""
    free_axes = {"image": {1: "height", 2: "width"}, "cells": {2: "rows", 3: "columns"}}
    write_onnx(_Shipped(network), path, samples, "cells", free_axes)
