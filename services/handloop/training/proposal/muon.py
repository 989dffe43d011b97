"""Muon (Jordan et al. 2024): momentum whose update is made orthogonal, layer by layer.

PyTorch's own takes only two-dimensional weights and works in bfloat16, which many CPUs lack.
"""

import math

import torch
from torch import Tensor

MOMENTUM = 0.95
WHITEN_EVERY_STEPS = 3  # momentum changes slowly, and finding its axes is a tenth of a step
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
                state.update(momentum=torch.zeros_like(weight), step=0)
            ahead = weight.grad.lerp(state["momentum"].lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
            ahead = ahead.permute(0, 2, 3, 1)  # the order in memory, so that no copy is made
            if state["step"] % WHITEN_EVERY_STEPS == 0:
                state["whitening"] = _whitening(ahead.flatten(1))
            state["step"] += 1
            update = state["whitening"] @ ahead.flatten(1)
            # This factor gives the update the size of AdamW's, so that one rate serves both.
            rate = group["lr"] * 0.2 * math.sqrt(update.numel()) / (update.norm().item() + 1e-12)
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(update.view(ahead.shape).permute(0, 3, 1, 2), alpha=rate)


def _whitening(matrix: Tensor) -> Tensor:
    """What a matrix is multiplied by to set its singular values to 1."""
    gram = matrix @ matrix.T
    energies, axes = torch.linalg.eigh(gram)
    floor = DAMPING * gram.trace() + 1e-24
    whitening: Tensor = (axes * (energies.clamp(min=0) + floor).rsqrt()) @ axes.T
    return whitening
