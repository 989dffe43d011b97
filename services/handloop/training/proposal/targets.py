"""What the net should answer for a batch of crops, and the loss when it does not."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from handloop.detection.neural.proposal_net import FACE, STRIDE
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import as_boxes, centres, covered, sizes
from handloop.training.nets.canvas import MIN_SHOWN, Canvas, Place
from handloop.training.proposal.crops import Tile
from handloop.training.proposal.network import SHIPPED_CHANNELS, SIDE

# Cells this close to a hand's centre are wholly positive. 5.7 px always reaches one.
CORE_SHARE, MIN_CORE_PX, MAX_CORE_PX = 0.15, 5.7, 14.0
FADE = 0.7  # the further distance, in cores, over which the target falls to nothing
BOX_WEIGHT, ANGLE_WEIGHT, SIDE_WEIGHT, LANDMARK_WEIGHT = 2.0, 0.6, 0.25, 1.5
FACE_WEIGHT = 0.25  # faces are easy, and the net's few weights should go to hands
FALSE_ALARM_LOGIT = -0.9
# Channels of the targets. Faces have the first four kinds only.
NEARNESS, COUNTS, BOX, SHARE = 0, 1, slice(2, 6), 6
CLEAR, DIRECTION, RIGHT, LANDMARKS = 7, slice(8, 10), 10, slice(11, 53)
FACE_CHANNELS, HAND_CHANNELS = 7, 53


@dataclass(frozen=True, eq=False)
class Batch:
    crops: list[list[Tile]]
    images: Tensor
    """(B, H, W, 3) uint8."""
    hands: Tensor
    """(B, H / 8, W / 8, 53): see `hand_targets`."""
    faces: Tensor

    @classmethod
    def of(cls, crops: list[list[Tile]], side: int) -> Batch:
        images = np.empty((len(crops), side, side, 3), np.uint8)
        grid = (len(crops), side // STRIDE, side // STRIDE)
        hands = np.empty((*grid, HAND_CHANNELS), np.float32)
        faces = np.empty((*grid, FACE_CHANNELS), np.float32)
        for index, tiles in enumerate(crops):
            for tile in tiles:
                height, width = tile.canvas.image.shape[:2]
                images[index, tile.top :, tile.left :][:height, :width] = tile.canvas.image
                rows = slice(tile.top // STRIDE, (tile.top + height) // STRIDE)
                columns = slice(tile.left // STRIDE, (tile.left + width) // STRIDE)
                hands[index, rows, columns] = hand_targets(tile.canvas)
                faces[index, rows, columns] = face_targets(tile.canvas)
        return cls(crops, *map(torch.from_numpy, (images, hands, faces)))

    def loss(self, outputs: Tensor) -> Tensor:
        """The sum of all losses, for each hand in the batch."""
        outputs = outputs.permute(0, 2, 3, 1)
        near = self.hands[..., NEARNESS] > 0
        total = _detection_loss(outputs[..., :5], self.hands)
        total = total + FACE_WEIGHT * _detection_loss(outputs[..., FACE : FACE + 5], self.faces)
        total = total + _pose_loss(outputs[near], self.hands[near])
        return total / self.hands[..., SHARE].sum().clamp(min=1)

    def false_alarms(self, outputs: Tensor) -> list[Place]:
        """For each crop, the worst place far from any hand where the net saw one."""
        logits = outputs[:, 0].detach().masked_fill(self.hands[..., CLEAR] == 0, -torch.inf)
        worst, cells = logits.flatten(1).max(dim=1)
        places = []
        for tiles, logit, cell in zip(self.crops, worst.tolist(), cells.tolist(), strict=True):
            if logit > FALSE_ALARM_LOGIT:
                y, x = (STRIDE * (index + 0.5) for index in divmod(cell, logits.shape[2]))
                tile = [tile for tile in tiles if tile.left < x and tile.top < y][-1]
                places.append(tile.place_at(x, y))
        return places


def hand_targets(canvas: Canvas) -> Floats:
    """(H / 8, W / 8, 53), with these channels.

    NEARNESS: 1 at a hand's centre, falling to 0. COUNTS: 0 where the score gives no loss.
    BOX: the whole hand's box from the cell's centre. SHARE: the cell's part in its hand's losses.
    CLEAR: 1 outside every box. DIRECTION, RIGHT (1 or -1) and LANDMARKS: zero if unknown.
    """
    targets = _empty_targets(canvas, HAND_CHANNELS)
    targets[..., COUNTS] = targets[..., CLEAR] = 1
    for region in canvas.ignore:
        _cells_under(region, targets)[..., [COUNTS, CLEAR]] = 0
    boxes = canvas.boxes
    for hand, box, cells in zip(canvas.hands, boxes, _mark_centres(boxes, targets), strict=True):
        _cells_under(box, targets)[..., CLEAR] = 0
        pose = np.zeros(HAND_CHANNELS, np.float32)
        pose[DIRECTION] = 0 if np.isnan(hand.direction[0]) else hand.direction
        pose[RIGHT] = hand.side
        if hand.has_landmarks:
            pose[LANDMARKS] = ((hand.points - centres(box)) / sizes(box)).ravel()
        targets[*cells, CLEAR:] = pose[CLEAR:]
    return targets


def face_targets(canvas: Canvas) -> Floats:
    """The first seven channels of `hand_targets`, for faces."""
    targets = _empty_targets(canvas, FACE_CHANNELS)
    if canvas.faces is None:
        return targets
    targets[..., COUNTS] = 1
    shown = covered(canvas.faces, canvas.bounds)[:, 0] >= MIN_SHOWN
    for box in canvas.faces[~shown]:
        _cells_under(box, targets)[..., COUNTS] = 0
    _mark_centres(as_boxes(canvas.faces[shown]), targets)
    return targets


def _empty_targets(canvas: Canvas, channels: int) -> Floats:
    height, width = canvas.image.shape[:2]
    return np.zeros((height // STRIDE, width // STRIDE, channels), np.float32)


def _cells_under(box: Boxes, targets: Floats) -> Floats:
    x0, y0, x1, y1 = (max(0.0, value / STRIDE) for value in box.tolist())
    return targets[int(y0) : math.ceil(y1), int(x0) : math.ceil(x1)]


def _mark_centres(boxes: Boxes, targets: Floats) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Write NEARNESS, COUNTS, BOX and SHARE, and return each box's rows and columns."""
    if not len(boxes):
        return []
    height, width = STRIDE * targets.shape[0], STRIDE * targets.shape[1]
    xs = np.arange(STRIDE / 2, width, STRIDE, dtype=np.float32)
    ys = np.arange(STRIDE / 2, height, STRIDE, dtype=np.float32)[:, None]
    nearest = np.full(targets.shape[:2], 1 + FADE, np.float32)
    marked = []
    for x0, y0, x1, y1 in boxes.tolist():
        # The centre of what shows, since the true centre may lie outside the picture.
        x, y = (max(x0, 0) + min(x1, width)) / 2, (max(y0, 0) + min(y1, height)) / 2
        core = min(max(CORE_SHARE * math.sqrt((x1 - x0) * (y1 - y0)), MIN_CORE_PX), MAX_CORE_PX)
        distance = np.hypot(xs - x, ys - y) / core
        rows, columns = np.nonzero(distance < nearest)
        nearest[rows, columns] = distance[rows, columns]
        nearness = np.minimum((1 + FADE - distance[rows, columns]) / FADE, 1)
        cells = np.empty((len(rows), FACE_CHANNELS), np.float32)
        cells[:, NEARNESS], cells[:, COUNTS] = nearness, 1
        cells[:, 2:6:2] = (x0, x1) - xs[columns, None]
        cells[:, 3:6:2] = (y0, y1) - ys[rows]
        cells[:, SHARE] = (nearness + 0.2) / (nearness + 0.2).sum()
        targets[rows, columns, :FACE_CHANNELS] = cells
        marked.append((rows, columns))
    return marked


def _detection_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Quality focal loss on the score, and distance IoU on the box."""
    near = targets[..., NEARNESS] > 0
    wanted = targets[near]
    iou, distance = _compare(outputs[near][:, 1:], wanted[:, BOX])
    quality = targets[..., NEARNESS].clone()
    quality[near] *= (iou.detach() / 0.85).clamp(0.2, 1)  # labels agree no better than 0.85
    logits = outputs[..., 0].contiguous()
    entropy = functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
    # A first power, not the usual square, keeps scores close to probabilities.
    score = entropy * (logits.sigmoid() - quality).abs() * targets[..., COUNTS]
    return 0.6 * score.sum() + BOX_WEIGHT * (wanted[:, SHARE] * (1 - iou + distance)).sum()


def _pose_loss(found: Tensor, wanted: Tensor) -> Tensor:
    """The errors in angle, side and landmarks of the cells near a hand, where these are known."""
    direction, right, landmarks = wanted[:, DIRECTION], wanted[:, RIGHT], wanted[:, LANDMARKS]
    turn = (found[:, 5:7] - direction).square().sum(dim=1) * direction.any(dim=1)
    side = functional.softplus(-right * found[:, SIDE]) * right.abs()
    shape = (found[:, SHIPPED_CHANNELS:] - landmarks).abs().mean(dim=1) * landmarks.any(dim=1)
    each = ANGLE_WEIGHT * turn + SIDE_WEIGHT * side + LANDMARK_WEIGHT * shape
    return (wanted[:, SHARE] * each).sum()


def _compare(found: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    """IoU of paired boxes, and the distance of their centres as a share of the hand's size."""
    low, high = found[:, :2].maximum(wanted[:, :2]), found[:, 2:].minimum(wanted[:, 2:])
    shared = (high - low).clamp(min=0).prod(dim=1)
    found_area, area = ((box[:, 2:] - box[:, :2]).prod(dim=1) for box in (found, wanted))
    apart = (found - wanted).view(-1, 2, 2).mean(dim=1).abs().mean(dim=1) / area.sqrt()
    return shared / (found_area + area - shared), apart
