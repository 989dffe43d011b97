"""Train the second stage's two looks in rounds, each on the mistakes of the round before."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from handloop.detection.forest.look import HAND, OUTPUTS, Findings, Look
from handloop.detection.forest.patches import PatchSet
from handloop.detection.forest.perceptron import Packed, packed
from handloop.detection.forest.rotated import Rotated, enclosing, rotated_sizes, upright
from handloop.detection.forest.second_stage import SecondStage, without_clues
from handloop.detection.forest.trees import Forest
from handloop.detection.forest.window import LENGTH, window_features
from handloop.imaging.arrays import Floats
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel
from handloop.training.dataset import Example
from handloop.training.perceptron import BATCH, Trainer
from handloop.training.views import FOR_WINDOWS, View, views
from handloop.training.windows import jittered, slopes, targets
from handloop_types import BadInputError

# For each round: its share of the views, and how often the fit then goes through all windows.
ROUNDS = ((0.4, 3), (1.0, 2), (1.2, 1), (1.4, 5), (1.0, 4))
FEWEST_STEPS = 150
PATCHES, PEAKS, SHORTLIST = 200, 26, 7  # for each view
SMALLEST_PX = 16


class _LookTrainer:
    """One look's windows so far, and its classifier."""

    def __init__(
        self,
        spans: tuple[float, ...],
        hidden: Sequence[int],
        overlaps: tuple[float, float],
        rng: np.random.Generator,
    ) -> None:
        self._spans, self._overlaps, self._rng = spans, overlaps, rng
        self._trainer = Trainer((len(spans) * LENGTH, *hidden, OUTPUTS), slopes, rng)
        self._features: list[Packed] = []
        self._targets: list[Floats] = []
        self.look: Look | None = None

    def add(self, view: View, pyramid: Pyramid, boxes: Rotated) -> None:
        self._keep(window_features(pyramid, boxes, self._spans), self._wanted(view, boxes))

    def mine(self, view: View, pyramid: Pyramid, boxes: Rotated, hardest: int) -> Findings:
        """Keep the boxes that the look gets most wrong, and one other. Returns the best first."""
        features, wanted = window_features(pyramid, boxes, self._spans), self._wanted(view, boxes)
        if self.look:
            outputs = self.look.classifier.outputs(features)
        else:
            outputs = self._rng.normal(0, 0.1, (len(boxes), OUTPUTS)).astype(np.float32)
        order = np.argsort((2 * wanted[:, HAND] - 1) * outputs[:, HAND])
        kept = np.concatenate([order[:hardest], self._rng.permutation(order[hardest:])[:1]])
        self._keep(features[kept], wanted[kept])
        return Findings(boxes, outputs).best(len(boxes))

    def fit(self, passes: int, task: str) -> Look:
        self._features = [np.concatenate(self._features)]
        self._targets = [np.concatenate(self._targets)]
        features, wanted = self._features[0], self._targets[0]
        if not ((wanted[:, HAND] == 1).any() and (wanted[:, HAND] == 0).any()):
            raise BadInputError(
                f"too few examples: label more objects, each at least {SMALLEST_PX} px across"
            )
        steps = max(passes * len(features) // BATCH, FEWEST_STEPS)
        self.look = Look(self._spans, self._trainer.fit(features, wanted, steps, task))
        return self.look

    def _wanted(self, view: View, boxes: Rotated) -> Floats:
        return targets(view, boxes, self._overlaps)

    def _keep(self, features: Floats, wanted: Floats) -> None:
        self._features.append(packed(features))
        self._targets.append(wanted)


def train_second_stage(
    examples: Sequence[Example],
    skin: SkinModel,
    forest: Forest,
    views_per_round: int,
    linear: bool,
    rng: np.random.Generator,
) -> SecondStage:
    """Its scores are the turned look's own, until it is calibrated."""
    first = _LookTrainer((2.3,), () if linear else (192, 96), (0.2, 0.4), rng)
    second = _LookTrainer((1.3, 3.0), () if linear else (256, 128), (0.25, 0.55), rng)
    any_directed = any(np.isfinite(example.angles).any() for example in examples)
    any_faces = any(example.face is not None for example in examples)
    for number, (share, passes) in enumerate(ROUNDS, 1):
        count, of_all = max(round(share * views_per_round), 8), f"{number}/{len(ROUNDS)}"
        for view in views(examples, count, FOR_WINDOWS, rng, f"windows {of_all}"):
            if not any_faces:
                view = dataclasses.replace(view, faces=view.objects[:0])
            if not any_directed:  # then an object's own up is that of its photo
                view = dataclasses.replace(view, directed=~view.directed)
            _learn_from(view, Pyramid(view.image, skin), forest, first, second, rng)
        looks = first.fit(passes, f"upright {of_all}"), second.fit(passes, f"turned {of_all}")
    return SecondStage(*looks, without_clues(1, 0, 0))


def _learn_from(
    view: View,
    pyramid: Pyramid,
    forest: Forest,
    first: _LookTrainer,
    second: _LookTrainer,
    rng: np.random.Generator,
) -> None:
    if first.look and not view.directed.all():
        view = _with_guessed_directions(view, pyramid, first.look)
    peaks = upright(PatchSet(forest, pyramid, PATCHES).vote().peaks(PEAKS)[0])
    found = first.mine(view, pyramid, peaks, 4)
    found = second.mine(view, pyramid, found.best(SHORTLIST).hands(), 4)
    if second.look:  # a false alarm grows more like a hand as it is corrected
        second.mine(view, pyramid, found.best(3).hands(), 2)
    _add_labelled(view, pyramid, first, second, rng)


def _add_labelled(
    view: View,
    pyramid: Pyramid,
    first: _LookTrainer,
    second: _LookTrainer,
    rng: np.random.Generator,
) -> None:
    hands = view.objects[rotated_sizes(view.objects) > SMALLEST_PX]
    twice = np.repeat(hands, 2, axis=0)
    # The last of these falls on wrists and sleeves, where a track that slips would.
    boxes = [jittered(twice, 0.18, 0, rng), jittered(hands, 0.07, 0, rng)]
    boxes.append(jittered(hands, 0.5, 0, rng))
    if view.faces is not None and rng.random() < 0.5:
        shown = (view.faces[:, :2] > 0) & (view.faces[:, :2] < len(view.image))
        boxes.append(jittered(view.faces[shown.all(axis=1)], 0.17, 0, rng))
    first.add(view, pyramid, upright(enclosing(np.concatenate(boxes))))
    boxes = [jittered(twice, 0.07, 0.25, rng), jittered(hands, 0.2, 0.9, rng)]
    # Part of a large hand looks much like a small fist.
    parts = jittered(hands[rotated_sizes(hands) > 2 * SMALLEST_PX], 0.15, 0.6, rng)
    parts[:, 2:4] *= 0.6
    boxes.append(parts)
    second.add(view, pyramid, np.concatenate(boxes))


def _with_guessed_directions(view: View, pyramid: Pyramid, look: Look) -> View:
    objects, unknown = view.objects.copy(), ~view.directed
    guess = look.at(pyramid, upright(view.boxes[unknown])).hands()
    guess[:, 2:4] *= (rotated_sizes(objects[unknown]) / rotated_sizes(guess))[:, None]
    objects[unknown, 2:] = guess[:, 2:]
    return dataclasses.replace(view, objects=objects)
