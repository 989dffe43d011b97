"""A depthwise convolution between two ReLU6s. On a CPU, PyTorch's own takes four times as long."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from handloop.imaging.arrays import Floats
from handloop.imaging.compiler import kernel

TOP = np.float32(6)


class Depthwise(torch.autograd.Function):
    """(B, H, W, C) to (B, H / stride, W / stride, C). It clamps its input in place.

    The weights are (side, side, C). As in TensorFlow, an odd pixel of padding goes last.
    """

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weights: Tensor, bias: Tensor, stride: int) -> Tensor:
        count, height, width, channels = inputs.shape
        outputs = torch.empty(count, height // stride, width // stride, channels)
        given = [one.detach().contiguous().numpy() for one in (inputs, weights, bias)]
        np.clip(given[0], 0, TOP, out=given[0])
        _forward(given[0], given[1], given[2], stride, outputs.numpy())
        ctx.given, ctx.stride = given, stride
        ctx.save_for_backward(outputs)
        return outputs

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weights, _), outputs = ctx.given, ctx.saved_tensors[0].detach().numpy()
        by_inputs, by_weights, by_bias = map(np.zeros_like, ctx.given)
        slope = slopes[0].contiguous().numpy()
        _backward(inputs, weights, outputs, slope, ctx.stride, by_inputs, by_weights, by_bias)
        return *map(torch.from_numpy, (by_inputs, by_weights, by_bias)), None


@kernel
def _forward(inputs: Floats, weights: Floats, bias: Floats, stride: int, outputs: Floats) -> None:
    side, channels = len(weights), len(bias)
    pad = (side - stride) // 2
    for n, y, x in np.ndindex(outputs.shape[:3]):
        top, left = y * stride - pad, x * stride - pad
        for c in range(channels):
            outputs[n, y, x, c] = bias[c]
        for row in range(max(0, -top), min(side, inputs.shape[1] - top)):
            for column in range(max(0, -left), min(side, inputs.shape[2] - left)):
                i, j = np.uintp(top + row), np.uintp(left + column)
                for c in range(channels):
                    outputs[n, y, x, c] += inputs[n, i, j, c] * weights[row, column, c]
        for c in range(channels):
            outputs[n, y, x, c] = min(max(outputs[n, y, x, c], np.float32(0)), TOP)


@kernel
def _backward(
    inputs: Floats,
    weights: Floats,
    outputs: Floats,
    slopes: Floats,
    stride: int,
    by_inputs: Floats,
    by_weights: Floats,
    by_bias: Floats,
) -> None:
    side, channels = len(weights), len(by_bias)
    pad, slope = (side - stride) // 2, np.empty_like(by_bias)
    for n, y, x in np.ndindex(outputs.shape[:3]):
        top, left = y * stride - pad, x * stride - pad
        for c in range(channels):
            slope[c] = slopes[n, y, x, c] * _passes(outputs[n, y, x, c])
            by_bias[c] += slope[c]
        for row in range(max(0, -top), min(side, inputs.shape[1] - top)):
            for column in range(max(0, -left), min(side, inputs.shape[2] - left)):
                i, j = np.uintp(top + row), np.uintp(left + column)
                for c in range(channels):
                    by_weights[row, column, c] += slope[c] * inputs[n, i, j, c]
                    by_inputs[n, i, j, c] += slope[c] * weights[row, column, c]
    flat, by_flat = inputs.ravel(), by_inputs.ravel()
    for index in range(len(flat)):
        by_flat[index] *= _passes(flat[index])


@kernel
def _passes(value: np.float32) -> np.float32:
    return np.float32((value > 0) & (value < TOP))
