"""Sets a network up to give the answers of an exported one, which may be narrower."""

from functools import partial
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from handloop.training.proposal.network import Layer, Network
from handloop_types import ModelError

TRAINED_WEIGHT_SIZE = 0.1  # the root mean square at which updates and weight decay balance


@torch.no_grad()
def warm_start(network: Network, path: Path, images: Tensor) -> None:
    """Copy the file's weights into the first channels of each layer.

    The export folded each batch norm into its convolution. `images` are a batch whose statistics
    let them be taken apart again.
    """
    saved = _convolutions(path)
    layers = [module for module in network.modules() if isinstance(module, Layer)]
    convolutions = [layer.conv for layer in layers] + [network.head]
    if len(saved) != len(convolutions) or any(
        old > new
        for (weight, _), convolution in zip(saved, convolutions, strict=True)
        for old, new in zip(weight.shape, convolution.weight.shape, strict=True)
    ):
        raise ModelError(f"{path} does not have the layers of a proposal net")
    for (weight, _), convolution in zip(saved, convolutions, strict=True):
        outputs, inputs = weight.shape[:2]
        convolution.weight[:outputs] = 0
        convolution.weight[:outputs, :inputs] = weight
    *biases, last = (bias for _, bias in saved)
    network.head.bias[: len(last)] = last
    hooks = [
        layer.norm.register_forward_pre_hook(partial(_undo_normalising, bias))
        for layer, bias in zip(layers, biases, strict=True)
    ]
    network(images)
    for hook in hooks:
        hook.remove()
    for layer in layers:  # the batch norm that follows makes the scale a free choice
        weight = layer.conv.weight
        weight *= TRAINED_WEIGHT_SIZE / (weight.square().mean((1, 2, 3), True).sqrt() + 1e-9)


def _undo_normalising(bias: Tensor, norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
    deviation, mean = torch.std_mean(inputs[0][:, : len(bias)], (0, 2, 3), correction=0)
    norm.weight[: len(bias)] = (deviation.square() + norm.eps).sqrt()
    norm.bias[: len(bias)] = mean + bias


def _convolutions(path: Path) -> list[list[Tensor]]:
    """The weight and bias of each convolution, in the order in which they run."""
    graph = onnx.load(path).graph
    arrays = {array.name: onnx.numpy_helper.to_array(array) for array in graph.initializer}
    nodes = [node for node in graph.node if node.op_type == "Conv"]
    return [[torch.tensor(arrays[name]) for name in node.input[1:]] for node in nodes]
