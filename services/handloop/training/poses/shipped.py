"""Rebuilds the shipped pose classifier and hand shapes.

    python -m handloop.training.poses.shipped --out DIR LABELS.jsonl...

A hand whose `gesture` is one of HaGRID's classes is an example of that pose. Every other hand with
landmarks is sorted by `sort_unlabelled`.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from handloop.detection.neural.landmark_net import LargeNet
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Floats
from handloop.imaging.boxes import overlap
from handloop.imaging.frame import Frame
from handloop.imaging.threads import use_one_thread
from handloop.poses.solid import in_3d
from handloop.training.dataset import Example, load_examples
from handloop.training.poses.fitting import fit_classifier
from handloop.training.poses.shapes import HandShapes
from handloop.training.poses.unlabelled import sort_unlabelled

EACH, OTHERS, EPOCHS = 12_000, 30_000, 20
PRESENT, AGREE_IOU = 0.5, 0.4
_CLASSES = {
    "open_palm": ("palm", "stop", "stop_inverted"),
    "fist": ("fist",),
    "point": ("one", "mute"),
    "victory": ("peace", "peace_inverted"),
    "two_up": ("two_up", "two_up_inverted"),
    "three": ("three", "three2"),
    "four": ("four",),
    "thumbs_up": ("like",),
    "thumbs_down": ("dislike",),
    "ok": ("ok",),
    "rock": ("rock",),
    "call": ("call",),
}
POSES = {gesture: pose for pose, gestures in _CLASSES.items() for gesture in gestures}


def read_hands(photo: Example, net: LargeNet) -> Iterator[tuple[str | None, Floats]]:
    """Each hand as the net reads it when framed by its box, and again by its own landmarks."""
    frame = Frame(photo.read(), relight=True)
    boxes = photo.boxes / np.tile(frame.to_source, 2)
    for box, angle, gesture in zip(boxes, photo.angles.tolist(), photo.gestures, strict=False):
        if math.isnan(angle) and not gesture:
            continue
        angles = (-math.pi / 2, 0, math.pi) if math.isnan(angle) else (angle,)
        first = max(
            (net.read(frame, Sighting(box, 1, each)) for each in angles), key=lambda one: one.score
        )
        for reading in first, net.read(frame, first):
            if reading.score > PRESENT and overlap(reading.box, box) > AGREE_IOU:
                assert reading.solid is not None and reading.landmarks is not None
                yield POSES.get(gesture), in_3d(reading.solid, reading.landmarks)[1]


def fit_and_save(hands: dict[str | None, Floats], out: Path) -> None:
    HandShapes.fit(np.concatenate(list(hands.values())), 0).save(out)
    examples = hands | {
        pose: np.concatenate([hands[pose], more]) if pose else more
        for pose, more in sort_unlabelled(hands[None]).items()
    }
    fit_classifier(examples, EACH, OTHERS, EPOCHS, np.random.default_rng(0)).save(out)


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild poses.npz and hand_shapes.npz.")
    parser.add_argument("labels", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    use_one_thread()
    net, hands = LargeNet(None), defaultdict[str | None, list[Floats]](list)
    photos = [each for path in args.labels for each in load_examples(path) if not each.held_out]
    for photo in tqdm(photos, unit="photo", disable=None):
        for pose, points in read_hands(photo, net):
            hands[pose].append(points)
    fit_and_save({pose: np.array(each) for pose, each in hands.items()}, args.out)


if __name__ == "__main__":
    main()
