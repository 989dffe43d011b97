"""Train the third stage on what the tracker's own tracks did in labelled clips."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

import numpy as np
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.tree import DecisionTreeClassifier
from tqdm import tqdm

from handloop.imaging.arrays import Floats
from handloop.imaging.frame import Frame
from handloop.tracking.classic.follower import ClassicFollower
from handloop.tracking.classic.history import FEATURES, TemporalTree
from handloop.tracking.classic.verdict import Thresholds
from handloop.tracking.tracker import Tracker
from handloop.training.clips import has_hands, labelled_frames

FOLDS = 10
# By feature: more motion or consistency may never count against a hand, nor more spread for it.
TRENDS = (0, -1, 1, 1, 0)
FALSE_ALARM_WEIGHT = 2.0  # of a track in a clip without hands: there, any report is a fault


def train_temporal_tree(clips: Sequence[Path], models: Path, seed: int) -> TemporalTree:
    """The tracks come from a tracker with a stand-in tree, which is put in `models` for it."""
    _first_guess().save(models)
    rows = [
        (*row, group)
        for group, clip in enumerate(tqdm(clips, "tracks", unit="clip", disable=None))
        for row in _labelled_tracks(clip, models, seed)
    ]
    features, on_hand, weights, groups = map(np.array, zip(*rows, strict=True))
    search = GridSearchCV(
        DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=200, monotonic_cst=TRENDS, random_state=seed
        ),
        {"ccp_alpha": [0.0003, 0.0006, 0.0012]},
        scoring="neg_brier_score",
        cv=GroupKFold(min(FOLDS, len(set(groups)))),
    )
    nodes = search.fit(
        features, on_hand, groups=groups, sample_weight=weights
    ).best_estimator_.tree_
    return TemporalTree(
        nodes.feature.astype(np.int32),
        nodes.threshold.astype(np.float32),
        np.column_stack([nodes.children_left, nodes.children_right]).astype(np.int32),
        nodes.value[:, 0, -1].astype(np.float32),
    )


def _first_guess() -> TemporalTree:
    """Believe whatever the detector keeps finding."""
    return TemporalTree(
        np.full(3, FEATURES.index("consistency"), np.int32),
        np.full(3, 0.18, np.float32),
        np.array([[1, 2], [-1, -1], [-1, -1]], np.int32),
        np.array([0.5, 0.1, 0.9], np.float32),
    )


def _labelled_tracks(clip: Path, models: Path, seed: int) -> Iterator[tuple[Floats, bool, float]]:
    """Features, label and weight of every track in every frame."""
    # Quick to confirm, so that the tree sees doubtful tracks through their whole lives.
    tracker = Tracker("classic", models=models, seed=seed)
    follower = cast(ClassicFollower, tracker.follower)
    follower.thresholds = Thresholds(0.4, still_margin=0.0, confirm_after_s=0.03, doubt=0.22)
    for image, time_s, truth in labelled_frames(clip):
        tracker.update(image, time_s)
        scale = np.tile(Frame(image).to_source, 2)
        if truth is None:
            continue
        for one in follower.filtered:
            if (on_hand := truth.is_on_hand(one.track.box * scale)) is not None:
                yield one.history.features(), on_hand, 1 if has_hands(clip) else FALSE_ALARM_WEIGHT
