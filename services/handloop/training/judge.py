"""Train the hybrid profile's judge on what the tracker's own tracks did in labelled footage."""

import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import cast

import cv2
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from handloop.imaging.arrays import Floats
from handloop.imaging.frame import Frame, resized
from handloop.tracking.hybrid.features import FEATURES
from handloop.tracking.hybrid.follower import HybridFollower
from handloop.tracking.hybrid.judge import Judge
from handloop.tracking.tracker import Tracker
from handloop.training.clip_trouble import Trouble, moved
from handloop.training.clips import Shot, Truth, labelled_frames
from handloop.training.dataset import Example

ROUNDS = 2  # a judge changes the tracks that it is then shown
TAKES = 3  # of each clip in a round: once as it is, and then in trouble
MOST_FRAMES = 90
PHOTOS, PHOTO_FRAMES, PHOTO_FPS, PHOTO_SIDE_PX = 600, 8, 15, 560  # in a round
UNITS, NETS, PENALTY, EPOCHS = 12, 3, 0.4, 40

Row = tuple[Floats, bool]


def train_judge(
    clips: Sequence[Path], photos: Sequence[Example], models: Path | None, seed: int
) -> Judge:
    """The tracks come from the nets in `models`. Train it again whenever those change.

    Args:
        photos: Ones that the proposal net has not seen. Clips show few people, and these many.
    """
    judge, rows = _first_guess(), list[Row]()
    for number in range(ROUNDS):
        takes = _takes(clips, photos, Random(f"{seed}/{number}"))
        for shots in tqdm(takes, "tracks", unit="clip", disable=None):
            rows += _labelled_tracks(shots, judge, models)
        judge = _fit(rows, seed)
    return judge


def _takes(
    clips: Sequence[Path], photos: Sequence[Example], random: Random
) -> list[Iterable[Shot]]:
    takes: list[Iterable[Shot]] = []
    for clip in clips:
        for take in range(TAKES):
            shots = islice(labelled_frames(clip), MOST_FRAMES)
            takes.append(Trouble(random).over(shots) if take else shots)
    for photo in random.sample(photos, min(PHOTOS, len(photos))):
        filmed = _filmed(photo, Random(random.random()))
        takes.append(Trouble(random).over(filmed) if random.random() < 0.35 else filmed)
    return takes


def _filmed(photo: Example, random: Random) -> Iterator[Shot]:
    """A photo as a short clip, from a camera that sways or stands still."""
    image = photo.read()
    scale = PHOTO_SIDE_PX / max(image.shape)
    image, sway = resized(image, scale), random.choice((0, 3, 15))
    height, width = image.shape[:2]
    truth = Truth(photo.boxes, photo.ignore, photo.landmarks)
    for index in range(PHOTO_FRAMES):
        shift = sway * math.sin(index / 3), sway * math.cos(index / 4)
        matrix = np.column_stack([np.eye(2), shift])
        frame = cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
        matrix[:, :2] *= scale
        yield frame, index / PHOTO_FPS, moved(truth, matrix, width, height)


def _labelled_tracks(shots: Iterable[Shot], judge: Judge, models: Path | None) -> Iterator[Row]:
    """The features of every track in every frame, and whether it was on a hand."""
    tracker = Tracker("hybrid", models=models)
    follower = cast(HybridFollower, tracker.follower)
    follower.judge = judge
    for image, time_s, truth in shots:
        tracker.update(image, time_s)
        if truth is None:
            continue
        scale, limit = np.tile(Frame(image, lazy=True).to_source, 2), image.shape[1::-1] * 2
        for hand in sorted(follower.hands, key=lambda one: -one.track.belief):
            box = (hand.track.box * scale).clip(0, limit)
            on_hand, truth = truth.is_on_hand(box), truth.without(box)  # a second track is wrong
            if on_hand is not None:
                yield from ((features, on_hand) for features in hand.features)


def _fit(rows: Sequence[Row], seed: int) -> Judge:
    """Several small nets side by side, which vary less from fit to fit than one does."""
    features, on_hand = map(np.array, zip(*rows, strict=True))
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
            net.fit(features, on_hand)
        hidden.append(np.column_stack([net.coefs_[0].T, net.intercepts_[0]]))
        output.append(net.coefs_[1][:, 0] / NETS)
        bias += net.intercepts_[1][0] / NETS
    return Judge(np.vstack(hidden, dtype=np.float32), np.hstack([*output, bias], dtype=np.float32))


def _first_guess() -> Judge:
    """Believe whatever the two nets keep finding."""
    hidden = np.zeros((1, FEATURES + 1), np.float32)
    hidden[0, [0, 1, 4, 5, -1]] = 0.8, 1.2, 1.2, 0.8, 20.5
    return Judge(hidden, np.array([1, -20], np.float32))
