"""Turns a float model's convolutions into 8-bit ones, from the ranges that their inputs take."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handloop.detection.neural.engine import compile_model, openvino

Ranges = list[tuple[float, list[float]]]
"""For each convolution in turn, its lowest input, and its highest in all or in each channel."""

# Seven bits: without VNNI a CPU sums pairs of products in 16 bits, where eight would overflow.
LARGEST_WEIGHT = 63
NARROWEST = 0.05  # a channel that the samples never woke still gets a range


def measure_ranges(model: Any, samples: Iterable[NDArray[Any]]) -> Ranges:
    """Run the float model on typical inputs."""
    convolutions = _convolutions(model)
    inputs = [convolution.input_value(0) for convolution in convolutions]
    probe = compile_model(openvino().Model(inputs, model.get_parameters()), exact=True)
    extremes: list[list[tuple[float, NDArray[Any]]]] = [[] for _ in inputs]
    for sample in samples:
        for seen, values in zip(extremes, probe(sample).to_tuple(), strict=True):
            seen.append((values.min(), values.max(axis=(0, 2, 3))))
    ranges = []
    for convolution, seen in zip(convolutions, extremes, strict=True):
        lows, highs = map(np.array, zip(*seen, strict=True))
        # Only a depthwise convolution can have a scale for each channel of its input.
        high = highs.max(axis=0) if _is_depthwise(convolution) else highs.max().reshape(1)
        ranges.append((round(float(lows.min()), 3), [round(value, 3) for value in high.tolist()]))
    return ranges


def quantise(model: Any, ranges: Ranges) -> None:
    """Change the model in place."""
    ops, convolutions = openvino().opset13, _convolutions(model)
    # A file may store its weights packed or transposed, so they are computed, not read.
    unpacking = openvino().Model([convolution.input_value(1) for convolution in convolutions], [])
    kernels = compile_model(unpacking, exact=True)({}).to_tuple()
    for convolution, weights, (lowest, highest) in zip(convolutions, kernels, ranges, strict=True):
        high = np.maximum(highest, max(NARROWEST, -lowest), dtype=np.float32).reshape(1, -1, 1, 1)
        low = high * np.float32(-128 / 127 if lowest < 0 else 0)
        source = convolution.input_value(0)
        # Shortcuts take the rounded values too, so that the float ones are never written.
        readers = source.get_target_inputs()
        rounded = ops.fake_quantize(source, low, high, low, high, 256).output(0)
        for reader in readers:
            reader.replace_source_output(rounded)

        largest = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True)
        scale = (np.maximum(largest, 1e-8) / LARGEST_WEIGHT).astype(np.float32)
        levels = ops.constant(np.rint(weights / scale).astype(np.int8))
        scaled = ops.multiply(ops.convert(levels, "f32"), scale)
        convolution.input(1).replace_source_output(scaled.output(0))


def _convolutions(model: Any) -> list[Any]:
    return [op for op in model.get_ordered_ops() if op.get_type_name().endswith("Convolution")]


def _is_depthwise(convolution: Any) -> bool:
    return convolution.get_type_name() == "GroupConvolution"
