"""Writes a trained network as the ONNX file that `ProposalNet` runs."""

import copy
import io
import json
import warnings
from collections.abc import Iterable
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from handloop.detection.neural.engine import core
from handloop.detection.neural.quantise import measure_ranges
from handloop.detection.neural.runtime import RANGES_KEY
from handloop.models.store import write_atomically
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
    """The exporter folds each batch norm into its convolution.

    Args:
        samples: typical (H, W, 3) pictures, which give the ranges for running in 8 bits.
    """
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # The newer exporter needs one more package, and writes source paths into the file.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            _Shipped(network).eval(),
            (torch.zeros((1, 96, 96, 3), dtype=torch.uint8),),
            buffer,
            input_names=["image"],
            output_names=["cells"],
            dynamic_axes={"image": {1: "height", 2: "width"}, "cells": {2: "rows", 3: "columns"}},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    ranges = measure_ranges(core().read_model(buffer), (one[None].numpy() for one in samples))
    onnx.helper.set_model_props(model, {RANGES_KEY: json.dumps(ranges)})
    write_atomically(path, model.SerializeToString())
