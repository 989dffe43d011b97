"""Removes a net's least useful hidden channels, and refits the rest by least squares.

This follows He et al., "Channel pruning for accelerating very deep neural networks" (2017). The
channels are chosen as in Hassibi and Stork's optimal brain surgeon.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from handloop.training.landmarks.network import Block, Convolution, scaled

BATCH, CELLS_PER_BATCH = 4, 800
RIDGE, FLOOR = 1e-3, 1e-4  # shares of a channel's own variance, and of the mean one


@torch.no_grad()
def pruned(blocks: Sequence[Block], widths: Sequence[int], images: Tensor) -> list[Block]:
    """Each block is fitted to the original's output, so it makes up for those before it."""
    theirs = ours = [scaled(batch) for batch in images.split(BATCH)]
    kept = []
    for block, width in zip(blocks, widths, strict=True):
        theirs = [block.project(block.hidden(x)) if block.last else block(x) for x in theirs]
        pairs = zip(ours, theirs, strict=True)
        wanted = torch.cat([_cells(y - x if block.residual else y) for x, y in pairs])
        hidden = torch.cat([_cells(block.hidden(x)) for x in ours])
        channels, weights = _fit(hidden, wanted, width)
        bias = wanted.mean(dim=0) - hidden.mean(dim=0)[channels] @ weights
        project = Convolution(weights.T[..., None, None], bias)
        small = Block(block.expand.only(channels), block.mix.only(channels), project, block.last)
        ours = [small(x) for x in ours]
        kept.append(small)
    return kept


def _cells(features: Tensor) -> Tensor:
    cells = features.flatten(0, 2)
    return cells[:: len(cells) // CELLS_PER_BATCH | 1].clone()


def _fit(hidden: Tensor, wanted: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """The channels that best predict `wanted`, and their weights."""
    hidden = hidden - hidden.mean(dim=0)
    gram = (hidden.T @ hidden).double()
    inverse = (gram + (RIDGE * gram.diag() + FLOOR * gram.diag().mean()).diag()).inverse()
    weights = inverse @ (hidden.T @ (wanted - wanted.mean(dim=0))).double()
    alive = torch.ones(len(gram), dtype=torch.bool)
    for _ in range(len(gram) - width):
        harm = weights.square().sum(dim=1) / inverse.diag()
        worst = torch.where(alive, harm, torch.inf).argmin()
        share = inverse[:, worst] / inverse[worst, worst]
        weights -= share.outer(weights[worst])
        inverse -= share.outer(inverse[worst])
        alive[worst] = False
    return alive.nonzero()[:, 0], weights[alive].float()
