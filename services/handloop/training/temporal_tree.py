"""Train the third stage on what the tracker's own tracks did in labelled clips."""

from __future__ import annotations

import gzip
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.tree import DecisionTreeClassifier
from tqdm import tqdm

from handloop.imaging.arrays import Floats
from handloop.imaging.boxes import as_boxes, covered, ious
from handloop.imaging.frame import Frame
from handloop.tracking.history import FEATURES, TemporalTree
from handloop.tracking.settings import SETTINGS
from handloop.tracking.tracker import Tracker
from handloop_client.video import Video

ON_HAND_IOU = 0.5
FOLDS = 10
# By feature: more motion or consistency may never count against a hand, nor more spread for it.
TRENDS = (0, -1, 1, 1, 0)
FALSE_ALARM_WEIGHT = 2.0  # of a track in a clip without hands: there, any report is a fault


def training_clips(data: Path) -> list[Path]:
    """The even-numbered clips of `video/` and `nohands/`. The odd ones are kept for measuring."""
    clips = [*sorted(data.glob("video/*.mp4")), *sorted(data.glob("nohands/*.mp4"))]
    return [clip for clip in clips if re.search(r"[02468]$", clip.stem)]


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
    """Features, label and weight of every track in every frame. No label file means no hands."""
    label_file = clip.with_suffix(".json.gz")
    labels = json.loads(gzip.decompress(label_file.read_bytes())) if label_file.exists() else None
    # Quick to confirm, so that the tree sees doubtful tracks through their whole lives.
    hasty = replace(
        SETTINGS["classic"],
        confirm_belief=0.4,
        still_margin=0.0,
        confirm_after_s=0.03,
        doubt_belief=0.22,
    )
    tracker = Tracker("classic", models=models, seed=seed, settings=hasty)
    for index, shot in enumerate(Video(clip)):
        tracker.update(shot.image, shot.time_s)
        truth = labels[index] if labels else {"hands": [], "ignore": []}
        if truth is None:
            continue
        scale = np.tile(Frame(shot.image).to_source, 2)
        hands = as_boxes([hand["box"] for hand in truth["hands"]]) / scale
        ignore = as_boxes(truth["ignore"]) / scale
        for track in tracker.tracks:
            on_hand = ious(track.box, hands).max(initial=0) >= ON_HAND_IOU
            if on_hand or covered(track.box, ignore).max(initial=0) < 0.4:
                yield track.history.features(), bool(on_hand), 1.0 if labels else FALSE_ALARM_WEIGHT
