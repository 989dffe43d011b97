"""Train the hybrid profile's judge on what the tracker's own tracks did in labelled clips."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from random import Random
from typing import cast

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from handloop.imaging.arrays import Floats
from handloop.imaging.frame import Frame
from handloop.tracking.hybrid.features import FEATURES
from handloop.tracking.hybrid.follower import HybridFollower
from handloop.tracking.hybrid.judge import Judge
from handloop.tracking.tracker import Tracker
from handloop.training.clip_trouble import Trouble
from handloop.training.clips import has_hands, labelled_frames

ROUNDS = 2  # a judge changes the tracks that it is then shown
TAKES = 3  # of each clip in a round: the first as it is, the others in trouble
MOST_FRAMES = 120
UNITS, NETS, PENALTY, EPOCHS = 12, 3, 0.4, 40
FALSE_ALARM_WEIGHT = 4.0  # of a track in a clip without hands: there, any report is a fault

Row = tuple[Floats, bool, float]


def train_judge(clips: Sequence[Path], models: Path | None, seed: int) -> Judge:
    """The tracks come from the nets in `models`. Train it again whenever those change."""
    judge, rows = _first_guess(), list[Row]()
    for number in range(ROUNDS):
        takes = list(product(clips, range(TAKES)))
        for clip, take in tqdm(takes, "tracks", unit="clip", disable=None):
            trouble = Trouble(Random(f"{seed}/{number}/{clip.name}/{take}")) if take else None
            rows += labelled_tracks(clip, trouble, judge, models)
        judge = fit(rows, seed)
    return judge


def fit(rows: Sequence[Row], seed: int) -> Judge:
    """Several small nets side by side, which vary less from fit to fit than one does."""
    features, on_hand, weights = map(np.array, zip(*rows, strict=True))
    hidden, output, bias = [], [], 0.0
    for number in range(NETS):
        net = MLPClassifier(
            (UNITS,),
            alpha=PENALTY,
            batch_size=min(256, len(rows)),
            learning_rate_init=0.003,
            max_iter=EPOCHS,
            random_state=seed + number,
        )
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            net.fit(features, on_hand, sample_weight=weights / weights.mean())
        hidden.append(np.column_stack([net.coefs_[0].T, net.intercepts_[0]]))
        output.append(net.coefs_[1][:, 0] / NETS)
        bias += net.intercepts_[1][0] / NETS
    return Judge(np.vstack(hidden, dtype=np.float32), np.hstack([*output, bias], dtype=np.float32))


def labelled_tracks(
    clip: Path, trouble: Trouble | None, judge: Judge, models: Path | None
) -> Iterator[Row]:
    """Features, label and weight of every track in every frame."""
    tracker = Tracker("hybrid", models=models)
    follower = cast(HybridFollower, tracker.follower)
    follower.judge = judge
    for image, time_s, truth in islice(labelled_frames(clip), MOST_FRAMES):
        if trouble:
            image, truth = trouble.apply(image, time_s, truth)
        tracker.update(image, time_s)
        if truth is None:
            continue
        scale, limit = (
            np.tile(x, 2) for x in (Frame(image, lazy=True).to_source, image.shape[1::-1])
        )
        for hand in sorted(follower.hands, key=lambda one: -one.track.belief):
            box = (hand.track.box * scale).clip(0, limit)
            on_hand, truth = truth.is_on_hand(box), truth.without(box)  # a second track is wrong
            if on_hand is not None:
                weight = 1.0 if has_hands(clip) else FALSE_ALARM_WEIGHT
                yield from ((features, on_hand, weight) for features in hand.features)


def _first_guess() -> Judge:
    """Believe whatever the two nets keep finding."""
    hidden = np.zeros((1, FEATURES + 1), np.float32)
    hidden[0, [0, 1, 4, 5, -1]] = 0.8, 1.2, 1.2, 0.8, 20.5
    return Judge(hidden, np.array([1, -20], np.float32))
