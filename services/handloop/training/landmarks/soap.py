"""SOAP (Vyas et al. 2024): Adam along the principal axes of each layer's gradients.

The landmark net has no batch norms, so a row's steps are in proportion to its first weights.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

from handloop.training.landmarks.network import Convolution

MOMENTUM, MEMORY = 0.9, 0.98
AXES_EVERY_STEPS, WARM_UP_STEPS, BIAS_SCALE = 20, 30, 2.0


class Soap:
    def __init__(self, layers: Iterable[Convolution]) -> None:
        self._layers, self._steps = list(map(_Layer, layers)), 0

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Descend, and clear the gradients."""
        self._steps += 1
        for layer in self._layers:
            layer.step(rate, self._steps)


class _Layer:
    """Its matrix has a row for each output channel, with the bias last."""

    def __init__(self, layer: Convolution) -> None:
        weights = layer.weight.detach().flatten(1)
        sizes = weights.square().mean(dim=1, keepdim=True).sqrt()
        self._layer, self._sizes = layer, (sizes + 0.3 * sizes.median()) / 1.3
        rows, columns = len(weights), weights.shape[1] + 1
        self._mean, self._power = torch.zeros(2, rows, columns)
        self._across, self._right = torch.zeros(columns, columns), torch.eye(columns)
        self._down, self._left = torch.zeros(rows, rows), torch.eye(rows)

    def step(self, rate: float, steps: int) -> None:
        weight, bias = self._layer.weight, self._layer.bias
        assert weight.grad is not None and bias.grad is not None
        slope = torch.cat([weight.grad.flatten(1), BIAS_SCALE * bias.grad[:, None]], dim=1)
        slope *= self._sizes
        weight.grad = bias.grad = None
        early = steps < AXES_EVERY_STEPS
        if early or steps % 2:
            self._across.addmm_(slope.T, slope, beta=MEMORY)
            if self._layer.groups == 1:  # its channels have nothing to do with each other
                self._down.addmm_(slope, slope.T, beta=MEMORY)
        if steps in (1, 3, 8) or steps % (AXES_EVERY_STEPS * min(1 + steps // 200, 3)) == 0:
            self._find_axes()
        turned = self._along(self._left.T, slope, self._right)
        self._mean.lerp_(turned, 1 - MOMENTUM)
        self._power.lerp_(turned.square(), max(1 - MEMORY, 1 / steps))
        spread = self._power.sqrt() + (1e-3 * self._power.mean().sqrt() + 1e-20)
        move = self._along(self._left, self._mean / spread, self._right.T)
        move *= rate * min(steps / WARM_UP_STEPS, 1) * self._sizes
        weight -= move[:, :-1].reshape(weight.shape)
        bias -= BIAS_SCALE * move[:, -1]

    def _along(self, left: Tensor, matrix: Tensor, right: Tensor) -> Tensor:
        return matrix @ right if self._layer.groups > 1 else left @ matrix @ right

    def _find_axes(self) -> None:
        left = self._left if self._layer.groups > 1 else _axes(self._down)
        right = _axes(self._across)
        down, across = left.T @ self._left, self._right.T @ right
        self._mean = self._along(down, self._mean, across)
        self._power = self._along(down.square(), self._power, across.square())
        self._left, self._right = left, right


def _axes(scatter: Tensor) -> Tensor:
    # Unequal ridges: LAPACK may not converge where many dead channels share an eigenvalue.
    ridge = torch.linspace(1e-5, 2e-5, len(scatter)).diag()
    return torch.linalg.eigh(scatter / (scatter.diag().mean() + 1e-30) + ridge).eigenvectors
