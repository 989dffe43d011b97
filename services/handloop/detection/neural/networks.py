"""The two networks as steps that turn a rough guess into a better one."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from handloop.detection.finder import Sighting
from handloop.detection.forest.trees import Forest
from handloop.detection.neural.landmark_net import LandmarkNet
from handloop.detection.neural.proposal_net import ProposalNet, Proposals
from handloop.imaging.arrays import Boxes, Floats, Image
from handloop.imaging.boxes import around, centres, ious, sizes
from handloop.imaging.crops import crop
from handloop.imaging.light import relit
from handloop.models.landmarks import FULL, LITE, landmark_net_path
from handloop.models.store import model_path
from handloop_types import ModelError

PROPOSAL_FILE = "proposal.onnx"
CLOSE_PIXELS, CLOSE_HAND = 80, 30  # a close look's side, and the hand's size in it
VIEW_PIXELS = 112


class Networks:
    """Make one for each thread."""

    def __init__(self, models: Path | str | None) -> None:
        proposal = model_path(PROPOSAL_FILE, models)
        if model_path(Forest.FILE, models).parent == Path(models or "") != proposal.parent:
            raise ModelError(
                f"{models} holds a forest but no proposal net; use `--profile classic`"
            )
        self.proposal = ProposalNet(proposal)
        self.landmark = LandmarkNet(landmark_net_path(FULL, models))
        self.quick_landmark = LandmarkNet(landmark_net_path(LITE, models))

    def look_closely(
        self, image: Image, guess: Sighting, gains: Floats, mirrored: bool = False
    ) -> Sighting | None:
        """Run the proposal net round a guess, at the scale it knows best. A fifth of a search."""
        step = float(sizes(guess.box)) / CLOSE_HAND
        cut = crop(image, centres(guess.box), step * CLOSE_PIXELS, CLOSE_PIXELS)
        pixels = relit(cut.image, gains)
        found = self.proposal.propose(pixels[:, ::-1] if mirrored else pixels, 0.08)
        boxes, angles = found.boxes, found.angles
        if mirrored:
            boxes, angles = boxes[:, [2, 1, 0, 3]], np.pi - angles
            boxes[:, ::2] = CLOSE_PIXELS - boxes[:, ::2]
        boxes = cut.to_picture(boxes.reshape(-1, 2)).reshape(-1, 4)
        overlaps = ious(boxes, guess.box)[:, 0]
        if not (overlaps > 0.1).any():
            return None
        best = np.argmax(np.where(overlaps > 0.1, found.scores * (overlaps + 0.2), 0))
        return Sighting(boxes[best], float(found.scores[best]), float(angles[best]))

    def score_view(self, image: Image, box: Boxes, gains: Floats, hand: int, up: float) -> float:
        """The proposal net's score for a box, shown `hand` pixels large and with `up` on top."""
        cut = crop(image, centres(box), float(sizes(box)) / hand * VIEW_PIXELS, VIEW_PIXELS, up)
        found = self.proposal.propose(relit(cut.image, gains), 0.05)
        middle = around(np.full(2, VIEW_PIXELS / 2), np.full(2, float(hand)))
        return float(found.scores[ious(found.boxes, middle)[:, 0] > 0.35].max(initial=0))


def sightings_of(found: Proposals) -> list[Sighting]:
    return [
        Sighting(box, score, angle)
        for box, score, angle in zip(
            found.boxes, found.scores.tolist(), found.angles.tolist(), strict=True
        )
    ]


def turn_between(first: float, second: float) -> float:
    """The smaller angle between two directions."""
    return abs(math.remainder(first - second, math.tau))


def logit(score: float) -> float:
    """Log odds, bounded so that a net that is sure and wrong can be outvoted."""
    return math.log((score + 0.02) / (1.02 - score))
