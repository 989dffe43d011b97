"""A classifier for a user's own poses, from a few examples of each."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handloop.detection.detector import Detector
from handloop.imaging.arrays import Floats
from handloop.poses.classifier import PoseClassifier
from handloop.training.poses.fitting import Examples, fit_classifier
from handloop.training.poses.folders import NO_POSE, hands_in, pose_folders
from handloop.training.poses.shapes import HandShapes
from handloop_types import BadInputError

FOLDS, EPOCHS = 3, 16
EACH, OTHERS = 2500, 3000  # variations of each pose, and hands of any shape
VARIETY = 1.1  # of what like hands differ by


@dataclass(frozen=True)
class Tally:
    """How the examples of one pose were named by classifiers that had not seen them."""

    pose: str
    answers: Counter[str]

    @property
    def right(self) -> int:
        return self.answers[self.pose]


def train_poses(data: Path, out: Path, seed: int = 0, overwrite: bool = False) -> list[Tally]:
    if (path := out / PoseClassifier.FILE).exists() and not overwrite:
        raise BadInputError(f"{path} exists; pass --overwrite, or choose another --out")
    if out.exists() and not out.is_dir():
        raise BadInputError(f"--out must be a folder, and {out} is a file")
    folders = {name: p for name, p in pose_folders(data).items() if p.resolve() != out.resolve()}
    # A folder from `models fetch` has the landmark net, for a machine with no network.
    detector = Detector(models=out if any(out.glob("*.tflite")) else None)
    examples = {name: hands_in(path, detector, name is None) for name, path in folders.items()}
    rng = np.random.default_rng(seed)
    tallies = cross_validate(examples, rng)
    fit_few(examples, rng).save(out)
    return tallies


def fit_few(examples: Examples, rng: np.random.Generator) -> PoseClassifier:
    """Hands of every shape stand for no pose. Where a pose lies among them, it outweighs them."""
    shapes = HandShapes.load()
    grown: dict[str | None, Floats] = {
        name: shapes.varied(hands[rng.integers(len(hands), size=EACH)], VARIETY, rng)
        for name, hands in examples.items()
    }
    grown[None] = np.concatenate([shapes.sample(OTHERS, rng), *(grown[n] for n in grown if not n)])
    return fit_classifier(grown, EACH, len(grown[None]), EPOCHS, rng, flat=True)


def cross_validate(examples: Examples, rng: np.random.Generator) -> list[Tally]:
    """Each fold is a run of examples, since frames that follow each other are nearly the same."""
    folds = {name: np.arange(len(hands)) * FOLDS // len(hands) for name, hands in examples.items()}
    tallies = {name: Tally(name or NO_POSE, Counter()) for name in examples}
    for fold in range(FOLDS):
        classifier = fit_few({n: hands[folds[n] != fold] for n, hands in examples.items()}, rng)
        for name, hands in examples.items():
            answers = (classifier.classify(points)[0] for points in hands[folds[name] == fold])
            tallies[name].answers.update(answer or NO_POSE for answer in answers)
    return list(tallies.values())
