"""What the landmark net should answer for a crop, and the loss when it does not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from handloop.detection.neural.landmark_net import PIXELS
from handloop.imaging.arrays import Doubles, Floats, Image
from handloop.imaging.boxes import LANDMARK_PAD
from handloop.training.landmarks import network as net
from handloop.training.landmarks.teacher import Annotation
from handloop.training.nets.photos import Shape, transformed

LEAST_ERROR = 0.012  # hand lengths: the teacher is no more exact
BY_DISTANCE, BY_BOX, BY_DEPTH, BY_WORLD, BY_PRESENCE, BY_SIDE = 8.0, 3.0, 6.0, 80.0, 2.0, 1.0


@dataclass(frozen=True, eq=False)
class Target:
    points: Floats
    """(21, 3) in shares of the crop. For a hand with only a box, points of its outline."""
    world: Floats
    present: float
    rightness: float
    shape_weight: float
    box_weight: float
    presence_weight: float
    side_weight: float

    @classmethod
    def of(cls, hand: Shape, read: Annotation | None, matrix: Doubles, side: int) -> Target:
        """`hand` has been through `matrix`, which does not mirror, and `read` has not."""
        points, world = np.zeros((2, 21, 3), np.float32)
        if read is None:
            corners = hand.box.reshape(2, 2) if hand.has_landmarks else hand.points
            points[:, :2] = np.resize(corners, (21, 2)) / side
            return cls(points, world, 1, hand.side > 0, 0, 1, 1, 0.5 * abs(hand.side))
        scale = math.hypot(*matrix[0, :2])
        points[:, :2], points[:, 2] = (
            transformed(read.points[:, :2], matrix),
            scale * read.points[:, 2],
        )
        world[:, :2], world[:, 2] = read.world[:, :2] @ matrix[:, :2].T / scale, read.world[:, 2]
        return cls(points / np.float32(side), world, 1, read.rightness, read.weight, 0, 1, 1)

    @classmethod
    def absent(cls) -> Target:
        points, world = np.zeros((2, 21, 3), np.float32)
        return cls(points, world, 0, 0.5, 0, 0, 1, 0)

    def mirrored(self) -> Target:
        flip = np.array([-1, 1, 1], np.float32)
        points, world = self.points * flip + (flip < 0), self.world * flip
        return replace(self, points=points, world=world, rightness=1 - self.rightness)

    def hidden(self, mostly: bool, wholly: bool) -> Target:
        if wholly:
            return Target.absent()
        return replace(self, presence_weight=0, side_weight=0) if mostly and self.present else self


def stacked(crops: Sequence[tuple[Image, Target]]) -> list[Tensor]:
    """A batch: the images, and then each field of the targets."""
    columns = [[getattr(target, field.name) for _, target in crops] for field in fields(Target)]
    arrays = [
        np.array([image for image, _ in crops]),
        *(np.array(one, np.float32) for one in columns),
    ]
    return list(map(torch.from_numpy, arrays))


def loss(answers: Tensor, targets: Sequence[Tensor]) -> Tensor:
    """`targets` are what `stacked` gives after the images."""
    points, world, present, rightness, shaped, boxed, judged, sided = targets
    found, points = answers[:, net.POINTS].view(-1, 21, 3), PIXELS * points
    low, high = points[..., :2].aminmax(dim=1)
    length = (high - low).amax(dim=1).clamp(min=0.3 * PIXELS)[:, None]
    distance = (found - points)[..., :2].square().sum(dim=2).add(1e-2).sqrt() / length
    # The likelihood under the net's own estimate of its error discounts wrong labels.
    error = LEAST_ERROR + 0.05 * answers[:, net.LOG_ERROR].clamp(-6, 4).exp()
    shape = distance / error + (error / LEAST_ERROR).log() + BY_DISTANCE * distance
    shape = shape + BY_DEPTH * (found - points)[..., 2].abs() / length
    shape = shape + BY_WORLD * (answers[:, net.WORLD].view(-1, 21, 3) - world).abs().mean(dim=2)
    first, last = found[..., :2].amin(dim=1), found[..., :2].amax(dim=1)
    pad = LANDMARK_PAD * (last - first).amax(dim=1, keepdim=True)
    box = ((first - pad - low).abs() + (last + pad - high).abs()) / length
    entropy = functional.binary_cross_entropy_with_logits
    return (
        (shaped * shape.mean(dim=1) + BY_BOX * boxed * box.mean(dim=1)).mean()
        + BY_PRESENCE * entropy(answers[:, net.PRESENCE], present, judged)
        + BY_SIDE * entropy(answers[:, net.RIGHTNESS], rightness, sided)
    )
