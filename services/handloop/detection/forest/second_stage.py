"""The second stage: is this box a hand, and where exactly is it (thesis ch. 2, 3.3)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from handloop.detection.forest import discriminants
from handloop.detection.forest.look import Look
from handloop.detection.forest.perceptron import Perceptron
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import averaged, suppress
from handloop.models.store import Model

THRESHOLD = 0.3  # scores are calibrated so that this one best parts hits from false alarms
FOR_STILLS, FOR_VIDEO = range(2)
UPRIGHT_SHARE = 0.3  # of a margin
CLUES = "support", "size", "head", "mismatch"  # in a photo; in video the temporal tree has such
TERMS = 2 + len(CLUES) + 1  # of a calibration
FEW_VOTES = 0.002  # added to every vote, so that a clear hand can do without the forest


@dataclass(frozen=True, eq=False)
class Candidates:
    """What may be a hand, and the evidence of each stage."""

    boxes: Boxes
    angles: Floats
    margins: Floats
    votes: Floats
    clues: Floats | None = None
    """(N, len(CLUES))"""

    @property
    def evidence(self) -> Floats:
        """(N, TERMS - 1), as a calibration weighs it."""
        unknown = np.zeros((len(self.boxes), len(CLUES)), np.float32)
        clues = unknown if self.clues is None else self.clues
        return np.column_stack([self.margins, np.log(self.votes + FEW_VOTES), clues])


@dataclass(frozen=True, eq=False)
class SecondStage(Model):
    """Two looks at each of the forest's peaks."""

    FILE = "second_stage.npz"
    FORMAT = 2

    upright: Look
    """A cheap one, which drops most peaks and finds the direction of the rest."""
    turned: Look
    """A close one, in which every hand points up."""
    calibration: Floats
    """(2, TERMS): FOR_STILLS and FOR_VIDEO, the factors of the evidence and a constant, which give
    a score's logit."""

    def __post_init__(self) -> None:
        if self.calibration.shape != (2, TERMS) or not np.isfinite(self.calibration).all():
            raise ValueError("its calibration is damaged")

    @property
    def turns(self) -> bool:
        """Whether it finds a hand's direction, which one of format 1 does not."""
        return not isinstance(self.turned.classifier, discriminants.Discriminants)

    def sightings(self, found: Candidates, use: int, min_score: float) -> list[Sighting]:
        """One for each hand, best first. `use` is FOR_STILLS or FOR_VIDEO."""
        logits = found.evidence @ self.calibration[use, :-1] + self.calibration[use, -1]
        boxes, scores = found.boxes, 1 / (1 + np.exp(-logits.clip(-30, 30)))
        kept = suppress(boxes, logits)
        kept = kept[scores[kept] >= min_score]
        angles = found.angles[kept] % math.tau
        if not self.turns:
            angles[:] = math.nan
        merged = averaged(boxes[kept], boxes, scores)
        return list(map(Sighting, merged, scores[kept].tolist(), angles.tolist(), strict=True))

    def arrays(self) -> dict[str, Any]:
        arrays: dict[str, Any] = {"calibration": self.calibration}
        for name, look in (("upright", self.upright), ("turned", self.turned)):
            assert isinstance(look.classifier, Perceptron)
            arrays[f"{name}_spans"] = look.spans
            for depth, layer in enumerate(look.classifier.layers):
                arrays[f"{name}_layer_{depth}"] = layer.astype(np.float16)
        return arrays

    @classmethod
    def from_arrays(cls, file: Mapping[str, Any]) -> Self:
        if file["format"] == 1:
            layer = np.vstack([file["weights"], file["biases"]])
            look = Look(discriminants.SPANS, discriminants.Discriminants(layer, file["experts"]))
            return cls(look, look, without_clues(*file["calibration"]))
        return cls(_look(file, "upright"), _look(file, "turned"), file["calibration"])


def without_clues(by_margin: float, by_votes: float, constant: float) -> Floats:
    """A calibration that is the same for stills and video."""
    return np.array([[by_margin, by_votes, *[0] * len(CLUES), constant]] * 2, np.float32)


def both_margins(upright: Floats, turned: Floats) -> Floats:
    return UPRIGHT_SHARE * upright + (1 - UPRIGHT_SHARE) * turned


def _look(file: Mapping[str, Any], name: str) -> Look:
    keys = sorted(key for key in file if key.startswith(f"{name}_layer_"))
    layers = tuple(np.ascontiguousarray(file[key], np.float32) for key in keys)
    return Look(tuple(map(float, file[f"{name}_spans"].ravel())), Perceptron(layers))
