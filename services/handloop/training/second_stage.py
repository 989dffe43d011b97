"""Train the linear second stage on the forest's own false alarms, and then on its own."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import softmax
from sklearn.cluster import MiniBatchKMeans
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge

from handloop.detection.forest.patches import PatchSet
from handloop.detection.forest.second_stage import (
    COMPONENTS,
    SOFTNESS,
    SecondStage,
    corrections_between,
)
from handloop.detection.forest.trees import Forest
from handloop.detection.forest.window import window_features
from handloop.imaging.arrays import Boxes, Flags, Floats, Ints
from handloop.imaging.boxes import around, centres, covered, ious, sizes
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel
from handloop.training.dataset import Example
from handloop.training.views import FOR_WINDOWS, View, views
from handloop_types import BadInputError

HAND_KINDS, OTHER_KINDS = 48, 80
WINDOWS_PER_KIND = 150  # a small data set gets fewer kinds
PATCHES, PEAKS = 200, 12  # for each view
HARD = 5  # false alarms kept from each view
RIDGE = 30.0


@dataclass
class _Windows:
    hands: list[Floats] = field(default_factory=list)
    others: list[Floats] = field(default_factory=list)
    misplaced: list[Floats] = field(default_factory=list)
    corrections: list[Floats] = field(default_factory=list)


def train_second_stage(
    examples: Sequence[Example],
    held_out: Sequence[Example],
    skin: SkinModel,
    forest: Forest,
    views_per_round: int,
    rng: np.random.Generator,
) -> SecondStage:
    windows, stage = _Windows(), None
    for task in ("windows", "hard windows"):
        for view in views(examples, views_per_round, FOR_WINDOWS, rng, task):
            _collect(view, Pyramid(view.image, skin), forest, stage, windows, rng)
        stage = _fit(windows, int(rng.integers(2**31)))
    assert stage is not None
    shown = views(held_out, max(views_per_round // 8, 60), FOR_WINDOWS, rng, "calibration")
    return _calibrated(stage, shown, skin, forest)


def _collect(
    view: View,
    pyramid: Pyramid,
    forest: Forest,
    stage: SecondStage | None,
    windows: _Windows,
    rng: np.random.Generator,
) -> None:
    hands = np.repeat(view.boxes[sizes(view.boxes) > 16], 2, axis=0)
    windows.hands.append(window_features(pyramid, _jittered(hands, 0.04, rng)))
    misplaced = _jittered(hands, rng.choice(np.array([0.06, 0.12, 0.18]), (len(hands), 1)), rng)
    windows.misplaced.append(window_features(pyramid, misplaced))
    windows.corrections.append(corrections_between(misplaced, hands))

    boxes, _ = PatchSet(forest, pyramid, PATCHES).vote().peaks(2 * PEAKS)
    if stage is None:
        # Weak peaks too: LDA takes whatever is unlike all of its background for a hand.
        boxes = rng.permutation(boxes[_false(view, boxes)])[:6]
    else:
        margins, boxes = stage.settle(pyramid, rng.permutation(boxes)[:PEAKS], 3)
        boxes = boxes[np.argsort(-margins)]
        boxes = boxes[_false(view, boxes)][:HARD]
    windows.others.append(window_features(pyramid, boxes))


def _jittered(boxes: Boxes, spread: float | Floats, rng: np.random.Generator) -> Boxes:
    noise = spread * rng.standard_normal((len(boxes), 3))
    size = sizes(boxes)[:, None]
    return around(centres(boxes) + size * noise[:, :2], size * np.exp(1.6 * noise[:, [2, 2]]))


def _false(view: View, boxes: Boxes) -> Flags:
    off_hands = ious(boxes, view.boxes).max(axis=1, initial=0) < 0.25
    return off_hands & (covered(boxes, view.ignore).max(axis=1, initial=0) < 0.3)


class _Shrunk:
    """A covariance estimator for LDA that keeps to single precision, which halves its time."""

    def fit(self, features: Floats) -> _Shrunk:
        centred = features - features.mean(axis=0)
        self.covariance_ = centred.T @ centred / len(features)
        self.covariance_ += (0.1 * self.covariance_.diagonal().mean() + 1e-6) * np.eye(
            len(centred.T)
        )
        return self


def _fit(windows: _Windows, seed: int) -> SecondStage:
    hands, others, misplaced, corrections = map(np.concatenate, vars(windows).values())
    if min(len(hands), len(others)) <= COMPONENTS:
        raise BadInputError("too few examples: label more objects, each at least 16 px across")
    features = np.concatenate([hands, others])
    pca = PCA(COMPONENTS, svd_solver="covariance_eigh").fit(features[:: 1 + len(features) // 60000])
    # Half-way to white, so that colour, which varies most, does not decide the kinds alone.
    basis = (pca.components_.T / (pca.explained_variance_ + 1e-6) ** 0.25).astype(np.float32)
    origin = pca.mean_ @ basis

    hand_kinds = _kinds(hands @ basis, HAND_KINDS, seed)
    count = hand_kinds.max() + 1
    kinds = np.concatenate([hand_kinds, count + _kinds(others @ basis, OTHER_KINDS, seed)])
    lda = LinearDiscriminantAnalysis("lsqr", covariance_estimator=_Shrunk()).fit(features, kinds)

    shared = Ridge(RIDGE).fit(misplaced, corrections)
    left = corrections - shared.predict(misplaced)
    say = softmax(SOFTNESS * lda.decision_function(misplaced)[:, :count], axis=1)
    components = misplaced @ basis - origin
    experts = np.zeros((COMPONENTS + 1, count, 4), np.float32)
    for kind in range(count):
        if (own := say[:, kind] > 0.02).any():
            expert = Ridge(RIDGE).fit(components[own], left[own], say[own, kind])
            experts[:, kind] = np.vstack([expert.coef_.T, expert.intercept_])
    return SecondStage(
        np.ascontiguousarray(np.hstack([lda.coef_.T, shared.coef_.T, basis]), np.float32),
        np.concatenate([lda.intercept_, shared.intercept_, -origin], dtype=np.float32),
        experts,
        np.zeros(3, np.float32),
    )


def _kinds(components: Floats, most: int, seed: int) -> Ints:
    count = int(np.clip(len(components) // WINDOWS_PER_KIND, 2, most))
    labels = MiniBatchKMeans(count, n_init=1, random_state=seed).fit_predict(components)
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


def _calibrated(
    stage: SecondStage, shown: Iterable[View], skin: SkinModel, forest: Forest
) -> SecondStage:
    evidence, right = [], []
    for view in shown:
        pyramid = Pyramid(view.image, skin)
        boxes, votes = PatchSet(forest, pyramid, PATCHES).vote().peaks(PEAKS)
        margins, boxes = stage.settle(pyramid, boxes, 3)
        hit = ious(boxes, view.boxes).max(axis=1, initial=0) > 0.5
        known = hit | (covered(boxes, view.ignore).max(axis=1, initial=0) < 0.3)
        evidence.append(np.column_stack([margins, np.log(votes + 1e-6)])[known])
        right.append(hit[known])
    # One made-up case of each kind lets a perfect or a hopeless detector be calibrated too.
    evidence.append(np.array([[5, -2], [-5, -2]]))
    right.append(np.array([True, False]))
    fit = LogisticRegression().fit(np.concatenate(evidence), np.concatenate(right))
    calibration = np.append(fit.coef_[0], fit.intercept_).astype(np.float32)
    return dataclasses.replace(stage, calibration=calibration)
