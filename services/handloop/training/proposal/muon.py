"""Muon (Jordan et al. 2024): momentum whose update is made orthogonal, layer by layer.

PyTorch's own takes only two-dimensional weights and works in bfloat16, which many CPUs lack.
"""

from __future__ import annotations

import math

import torch
from torch import Tensor

MOMENTUM = 0.95
DAMPING = 1e-5  # of the gradient's energy: weaker directions than this are mostly noise


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: list[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            state = self.state[weight]
            if not state:
                state["momentum"] = torch.zeros_like(weight)
            ahead = weight.grad.lerp(state["momentum"].lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
            ahead = ahead.permute(0, 2, 3, 1)  # the order in memory, so that no copy is made
            update = orthogonalised(ahead.flatten(1))
            # This factor gives the update the size of AdamW's, so that one rate serves both.
            rate = group["lr"] * 0.2 * math.sqrt(max(update.shape))
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(update.view(ahead.shape).permute(0, 3, 1, 2), alpha=rate)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values set to 1. At these sizes `eigh` beats iterating."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T.contiguous()
    matrix = matrix / (matrix.norm() + 1e-12)
    energies, axes = torch.linalg.eigh(matrix @ matrix.T)
    whitened: Tensor = (axes * (energies.clamp(min=0) + DAMPING).rsqrt()) @ axes.T @ matrix
    return whitened
