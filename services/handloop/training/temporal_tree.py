"""Train the third stage on what the tracker's own tracks did in labelled clips."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeRegressor
from tqdm import tqdm

from handloop.detection.forest.second_stage import THRESHOLD
from handloop.imaging.arrays import Doubles, Flags, Floats
from handloop.imaging.frame import Frame
from handloop.tracking.classic.follower import ClassicFollower
from handloop.tracking.classic.history import FEATURES, TemporalTree
from handloop.tracking.classic.verdict import Thresholds
from handloop.tracking.tracker import Tracker
from handloop.training.clips import has_hands, labelled_frames

ROUNDS = 2
SAMPLES, JITTER = 60_000, 0.4  # the jitter is in each feature's standard deviations
LEAVES, SMALLEST_LEAF = 1000, 20
FALSE_ALARM_WEIGHT = 2.0  # of a track in a clip without hands: there, any report is a fault


def train_temporal_tree(clips: Sequence[Path], models: Path, seed: int) -> TemporalTree:
    """Each round's tracks come from the tree before it, which is put in `models` for that."""
    tree, rows = tree_by_score(), list[tuple[Floats, bool, float]]()
    for round_ in range(ROUNDS):
        tree.save(models)
        for clip in tqdm(clips, "tracks", unit="clip", disable=None):
            rows += _labelled_tracks(clip, models, seed + round_)
        features, on_hand, weights = map(np.array, zip(*rows, strict=True))
        tree = fit_temporal_tree(features, on_hand, weights, seed)
    return tree


def fit_temporal_tree(features: Floats, on_hand: Flags, weights: Floats, seed: int) -> TemporalTree:
    """A tree that copies a logistic model, as Breiman and Shang's born-again trees do.

    Grown on the tracks themselves, a tree learns the few people in the clips by heart.
    """
    teacher = make_pipeline(FunctionTransformer(_terms), LogisticRegression(max_iter=1000))
    teacher.fit(features, on_hand, logisticregression__sample_weight=weights)
    rng = np.random.default_rng(seed)
    noise = JITTER * features.std(axis=0) * rng.standard_normal((SAMPLES, features.shape[1]))
    samples = rng.choice(features, SAMPLES) + noise
    return _copying(samples, teacher.predict_proba(samples)[:, 1], seed)


def tree_by_score() -> TemporalTree:
    """A tree that believes whatever the detector keeps finding, with even odds at its threshold.

    It suits any object, since it expects no colour, movement or size.
    """
    scores = np.linspace(0.001, 0.999, 100 * SMALLEST_LEAF)
    samples = np.outer(scores, np.array(FEATURES) == "consistency")
    return _copying(samples, expit(logit(scores) - logit(THRESHOLD)), 0)


def _copying(samples: Floats | Doubles, beliefs: Doubles, seed: int) -> TemporalTree:
    tree = DecisionTreeRegressor(
        max_leaf_nodes=LEAVES, min_samples_leaf=SMALLEST_LEAF, random_state=seed
    )
    nodes = tree.fit(samples, beliefs).tree_
    return TemporalTree(
        nodes.feature.astype(np.int32),
        nodes.threshold.astype(np.float32),
        np.column_stack([nodes.children_left, nodes.children_right]).astype(np.int32),
        nodes.value[:, 0, -1].astype(np.float32),
    )


def _terms(features: Floats) -> Floats:
    """The first four features count by their ratios."""
    logs = np.log(features[:, :4].clip(0) + np.array([0.01, 0.002, 0.05, 0.03]))
    return np.column_stack([logs, features[:, 4:]])


def _labelled_tracks(clip: Path, models: Path, seed: int) -> Iterator[tuple[Floats, bool, float]]:
    """Features, label and weight of every track in every frame."""
    # Quick to confirm, so that the tree sees doubtful tracks through their whole lives.
    tracker = Tracker("classic", models=models, seed=seed)
    follower = cast(ClassicFollower, tracker.follower)
    follower.thresholds = Thresholds(0.4, still_margin=0.0, doubt=0.22)
    for image, time_s, truth in labelled_frames(clip):
        tracker.update(image, time_s)
        scale = np.tile(Frame(image).to_source, 2)
        if truth is None:
            continue
        for one in follower.filtered:
            if (on_hand := truth.is_on_hand(one.track.box * scale)) is not None:
                yield one.history.features(), on_hand, 1 if has_hands(clip) else FALSE_ALARM_WEIGHT
