"""The layers of MediaPipe's landmark net, and of the small one that is cut from it."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from handloop.detection.neural.engine import compile_model, core, openvino
from handloop.training.landmarks.depthwise import Depthwise

# Of an answer. MediaPipe's net has no estimate of its error.
POINTS, PRESENCE, RIGHTNESS, WORLD = slice(0, 63), 63, 64, slice(65, 128)
LOG_ERROR = slice(128, 149)


class Convolution(nn.Module):
    """Pads as TensorFlow does. It is depthwise if its weights have one input channel."""

    def __init__(self, weight: Tensor, bias: Tensor, stride: int = 1) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight.detach().float().contiguous().clone())
        self.bias = nn.Parameter(bias.detach().float().flatten().clone())
        self.stride, self.side = stride, weight.shape[-1]
        self.groups = len(weight) if weight.shape[1] == 1 else 1

    def forward(self, features: Tensor) -> Tensor:
        """(B, H, W, C) in and out."""
        if self.side == 1:  # as a product it trains quicker
            return functional.linear(features, self.weight.flatten(1), self.bias)
        return self.on_planes(features.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)

    def on_planes(self, planes: Tensor) -> Tensor:
        """(B, C, H, W) in and out."""
        given = planes, self.weight, self.bias, self.side, self.stride, self.groups
        return _Exported.apply(*given) if torch.jit.is_tracing() else _padded_convolution(*given)

    def only(self, channels: Tensor) -> Convolution:
        return Convolution(self.weight[channels], self.bias[channels], self.stride)


def _padded_convolution(
    planes: Tensor, weight: Tensor, bias: Tensor, side: int, stride: int, groups: int
) -> Tensor:
    planes = functional.pad(planes, ((side - stride) // 2, (side - stride + 1) // 2) * 2)
    return functional.conv2d(planes, weight, bias, stride, groups=groups)


class _Exported(torch.autograd.Function):
    """As one ONNX node, since padding apart from the convolution would not run in 8 bits."""

    @staticmethod
    def forward(ctx: Any, *given: Any) -> Tensor:
        return _padded_convolution(*given)

    @staticmethod
    def symbolic(graph: Any, *given: Any) -> Any:
        *inputs, side, stride, groups = given
        pads = [(side - stride) // 2] * 2 + [(side - stride + 1) // 2] * 2
        return graph.op("Conv", *inputs, pads_i=pads, strides_i=[stride] * 2, group_i=groups)


class Block(nn.Module):
    """MobileNetV2's inverted residual. In the last one, the projection gives the answer."""

    def __init__(
        self, expand: Convolution, mix: Convolution, project: Convolution, last: bool
    ) -> None:
        super().__init__()
        self.expand, self.mix, self.project, self.last = expand, mix, project, last
        self.residual = expand.weight.shape[1] == len(project.bias) and mix.stride == 1

    def hidden(self, features: Tensor) -> Tensor:
        weights = self.mix.weight[:, 0].permute(1, 2, 0)
        return Depthwise.apply(self.expand(features), weights, self.mix.bias, self.mix.stride)

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.hidden(features)
        outputs = self.project(hidden.mean(dim=(1, 2)) if self.last else hidden)
        return outputs + features if self.residual else outputs

    def on_planes(self, planes: Tensor) -> Tensor:
        """The same for (B, C, H, W), in operations that can be exported."""
        hidden = functional.relu6(self.expand.on_planes(planes))
        hidden = functional.relu6(self.mix.on_planes(hidden))
        if self.last:
            return self.project(hidden.mean(dim=(2, 3)))
        outputs = self.project.on_planes(hidden)
        return outputs + planes if self.residual else outputs


class Network(nn.Module):
    """(B, H, W, 3) RGB bytes to answers, with logits for presence and rightness."""

    def __init__(self, blocks: list[Block]) -> None:
        super().__init__()
        self.blocks = nn.Sequential(*blocks)

    def forward(self, images: Tensor) -> Tensor:
        return self.blocks(scaled(images))


def scaled(images: Tensor) -> Tensor:
    return images.float() * (1 / 255)


def mediapipe_blocks(path: Path) -> list[Block]:
    model = core().read_model(path)
    layers = [op for op in model.get_ordered_ops() if op.get_type_name().endswith("Convolution")]
    heads = [_product_before(result) for result in model.get_results()]
    sums = [next(iter(op.output(0).get_target_inputs())).get_node() for op in layers + heads]
    unpacking = openvino().Model([op.input_value(1) for op in layers + heads + sums], [])
    values = list(map(torch.tensor, compile_model(unpacking, exact=True)({}).to_tuple()))
    weights, biases = values[: len(sums)], values[len(sums) :]
    parts = [
        Convolution(weight.flatten(0, -4), bias, op.get_attributes()["strides"][0])
        for op, weight, bias in zip(layers, weights, biases, strict=False)
    ]
    head = torch.cat(weights[len(layers) :])[..., None, None]
    parts.append(Convolution(head, torch.cat(biases[len(layers) :])))
    triples = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [Block(*triple, last=triple[2] is parts[-1]) for triple in triples]


def _product_before(node: Any) -> Any:
    while node.get_type_name() != "MatMul":
        node = node.input_value(0).get_node()
    return node
