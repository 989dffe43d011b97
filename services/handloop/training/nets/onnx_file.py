"""Writes a trained network as an ONNX file that holds its ranges for running in 8 bits."""

import io
import json
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from handloop.detection.neural.engine import core
from handloop.detection.neural.quantise import measure_ranges
from handloop.detection.neural.runtime import RANGES_KEY
from handloop.models.store import write_atomically


def write_onnx(
    network: nn.Module,
    path: Path,
    samples: Iterable[Tensor],
    output: str,
    free_axes: Mapping[str, Mapping[int, str]] | None = None,
    half: bool = False,
) -> None:
    """The exporter folds each batch norm into its convolution.

    Args:
        samples: Typical (H, W, 3) pictures, which give the ranges.
        half: Store the convolutions' weights in 16 bits.
    """
    pictures, buffer = [one[None].cpu().to(torch.uint8) for one in samples], io.BytesIO()
    with warnings.catch_warnings():
        # The newer exporter needs one more package, and writes source paths into the file.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            network.cpu().eval(),
            (pictures[0],),
            buffer,
            input_names=["image"],
            output_names=[output],
            dynamic_axes=free_axes,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    ranges = measure_ranges(core().read_model(buffer), (one.numpy() for one in pictures))
    onnx.helper.set_model_props(model, {RANGES_KEY: json.dumps(ranges)})
    if half:
        _halve(model.graph)
    write_atomically(path, model.SerializeToString())


def _halve(graph: onnx.GraphProto) -> None:
    for weights in graph.initializer:
        if len(weights.dims) == 4 and weights.data_type == onnx.TensorProto.FLOAT:
            name, values = weights.name, onnx.numpy_helper.to_array(weights)
            weights.CopyFrom(onnx.numpy_helper.from_array(values.astype("f2"), f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
