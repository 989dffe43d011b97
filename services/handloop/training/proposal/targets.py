"""What the net should answer for a batch of crops, and the loss when it does not."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from handloop.detection.proposal_net import STRIDE
from handloop.imaging.arrays import Floats
from handloop.imaging.boxes import centres, sizes
from handloop.training.proposal.canvas import Canvas, Place
from handloop.training.proposal.crops import Tile

# Cells this close to a hand's centre are wholly positive. 5.7 px always reaches one.
CORE_SHARE, MIN_CORE_PX, MAX_CORE_PX = 0.15, 5.7, 14.0
FADE = 0.7  # the further distance, in cores, over which the target falls to nothing
BOX_WEIGHT, ANGLE_WEIGHT = 2.0, 0.6
FALSE_ALARM_LOGIT = -0.7
NEARNESS, COUNTS, BOX, DIRECTION, SHARE, CLEAR = 0, 1, slice(2, 6), slice(6, 8), 8, 9


@dataclass(frozen=True, eq=False)
class Batch:
    crops: list[list[Tile]]
    images: Tensor
    """(B, H, W, 3) uint8."""
    targets: Tensor
    """(B, H / 8, W / 8, 10): see `cell_targets`."""

    @classmethod
    def of(cls, crops: list[list[Tile]], side: int) -> Batch:
        images = np.empty((len(crops), side, side, 3), np.uint8)
        targets = np.empty((len(crops), side // STRIDE, side // STRIDE, 10), np.float32)
        for image, target, tiles in zip(images, targets, crops, strict=True):
            for tile in tiles:
                height, width = tile.canvas.image.shape[:2]
                image[tile.top :, tile.left :][:height, :width] = tile.canvas.image
                cells = target[tile.top // STRIDE :, tile.left // STRIDE :]
                cells[: height // STRIDE, : width // STRIDE] = cell_targets(tile.canvas)
        return cls(crops, torch.from_numpy(images), torch.from_numpy(targets))

    def loss(self, outputs: Tensor) -> Tensor:
        """Quality focal loss on the score, distance IoU on the box, squared error on the angle."""
        outputs = outputs.permute(0, 2, 3, 1)
        near = self.targets[..., NEARNESS] > 0
        found, wanted = outputs[near], self.targets[near]
        iou, distance = _compare(found[:, 1:5], wanted[:, BOX])
        known = wanted[:, DIRECTION].any(dim=1)
        turn = (found[:, 5:] - wanted[:, DIRECTION]).square().sum(dim=1) * known
        shape = wanted[:, SHARE] * (BOX_WEIGHT * (1 - iou + distance) + ANGLE_WEIGHT * turn)

        quality = self.targets[..., NEARNESS].clone()
        quality[near] *= (iou.detach() / 0.85).clamp(0.2, 1)  # labels agree no better than 0.85
        logits = outputs[..., 0]
        entropy = functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
        # A first power, not the usual square, keeps scores close to probabilities.
        score = entropy * (logits.sigmoid() - quality).abs() * self.targets[..., COUNTS]
        return (0.6 * score.sum() + shape.sum()) / wanted[:, SHARE].sum().clamp(min=1)

    def false_alarms(self, outputs: Tensor) -> list[Place]:
        """For each crop, the worst place far from any hand where the net saw one."""
        logits = outputs[:, 0].detach().masked_fill(self.targets[..., CLEAR] == 0, -torch.inf)
        worst, cells = logits.flatten(1).max(dim=1)
        places = []
        for tiles, logit, cell in zip(self.crops, worst.tolist(), cells.tolist(), strict=True):
            if logit > FALSE_ALARM_LOGIT:
                y, x = (STRIDE * (index + 0.5) for index in divmod(cell, logits.shape[2]))
                tile = [tile for tile in tiles if tile.left < x and tile.top < y][-1]
                places.append(tile.place_at(x, y))
        return places


def cell_targets(canvas: Canvas) -> Floats:
    """(H / 8, W / 8, 10), with these channels.

    NEARNESS: 1 at a hand's centre, falling to 0. COUNTS: 0 where the score gives no loss.
    BOX: the whole hand's box from the cell's centre. DIRECTION: zero if unknown.
    SHARE: the cell's part in its hand's box loss. CLEAR: 1 outside every box.
    """
    height, width = canvas.image.shape[:2]
    xs = np.arange(STRIDE / 2, width, STRIDE, dtype=np.float32)[None, :]
    ys = np.arange(STRIDE / 2, height, STRIDE, dtype=np.float32)[:, None]
    targets = np.zeros((ys.size, xs.size, 10), np.float32)
    targets[..., [COUNTS, CLEAR]] = 1
    boxes = canvas.boxes
    for regions, channels in ((canvas.ignore, [COUNTS, CLEAR]), (list(boxes), [CLEAR])):
        for region in regions:
            x0, y0, x1, y1 = (max(0.0, value / STRIDE) for value in region.tolist())
            targets[int(y0) : int(np.ceil(y1)), int(x0) : int(np.ceil(x1)), channels] = 0
    nearest = np.full(targets.shape[:2], 1 + FADE, np.float32)
    for hand, box in zip(canvas.hands, boxes, strict=True):
        # The centre of what shows, since the true centre may lie outside the picture.
        x, y = centres(box.clip(0, [width, height, width, height]))
        core = min(max(CORE_SHARE * sizes(box), MIN_CORE_PX), MAX_CORE_PX)
        distance = np.hypot(xs - x, ys - y) / core
        rows, columns = np.nonzero(distance < nearest)
        if not len(rows):
            continue
        nearest[rows, columns] = distance[rows, columns]
        nearness = np.minimum((1 + FADE - distance[rows, columns]) / FADE, 1)
        cells = np.zeros((len(rows), 10), np.float32)
        cells[:, NEARNESS], cells[:, COUNTS] = nearness, 1
        cells[:, 2:6:2] = box[::2] - xs[0, columns, None]
        cells[:, 3:6:2] = box[1::2] - ys[rows]
        cells[:, DIRECTION] = 0 if np.isnan(hand.direction[0]) else hand.direction
        cells[:, SHARE] = (nearness + 0.2) / (nearness + 0.2).sum()
        targets[rows, columns] = cells
    return targets


def _compare(found: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    """IoU of paired boxes, and the distance of their centres as a share of the hand's size."""
    low, high = found[:, :2].maximum(wanted[:, :2]), found[:, 2:].minimum(wanted[:, 2:])
    shared = (high - low).clamp(min=0).prod(dim=1)
    found_area, area = ((box[:, 2:] - box[:, :2]).prod(dim=1) for box in (found, wanted))
    apart = (found - wanted).view(-1, 2, 2).mean(dim=1).abs().mean(dim=1) / area.sqrt()
    return shared / (found_area + area - shared), apart
