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
FEW_VOTES = 0.002  # added to every vote, so that a clear hand can do without the forest


@dataclass(frozen=True, eq=False)
class Candidates:
    """What may be a hand, and the evidence of each stage."""

    boxes: Boxes
    angles: Floats
    margins: Floats
    votes: Floats

    @property
    def evidence(self) -> Floats:
        """(N, 2), as a calibration weighs it."""
        return np.column_stack([self.margins, np.log(self.votes + FEW_VOTES)])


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
    """(2, 3): FOR_STILLS and FOR_VIDEO, the factors of the evidence and a constant, which give a
    score's logit."""

    def __post_init__(self) -> None:
        if self.calibration.shape != (2, 3) or not np.isfinite(self.calibration).all():
            raise ValueError("its calibration is damaged")

    def sightings(self, found: Candidates, use: int, min_score: float) -> list[Sighting]:
        """One for each hand, best first. `use` is FOR_STILLS or FOR_VIDEO."""
        logits = found.evidence @ self.calibration[use, :2] + self.calibration[use, 2]
        boxes, scores = found.boxes, 1 / (1 + np.exp(-logits.clip(-30, 30)))
        kept = suppress(boxes, logits)
        kept = kept[scores[kept] >= min_score]
        angles = found.angles[kept] % math.tau
        if isinstance(self.turned.classifier, discriminants.Discriminants):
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
            return cls(look, look, np.stack([file["calibration"]] * 2))
        return cls(_look(file, "upright"), _look(file, "turned"), file["calibration"])


def both_margins(upright: Floats, turned: Floats) -> Floats:
    return UPRIGHT_SHARE * upright + (1 - UPRIGHT_SHARE) * turned


def _look(file: Mapping[str, Any], name: str) -> Look:
    keys = sorted(key for key in file if key.startswith(f"{name}_layer_"))
    layers = tuple(np.ascontiguousarray(file[key], np.float32) for key in keys)
    return Look(tuple(map(float, file[f"{name}_spans"].ravel())), Perceptron(layers))
