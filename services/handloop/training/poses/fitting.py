"""From examples of each pose to a classifier that knows them at any roll, in either hand."""

import re
import warnings
from collections.abc import Collection, Mapping

import numpy as np
from scipy.spatial.transform import Rotation
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from handloop.imaging.arrays import Doubles, Floats
from handloop.poses.classifier import SHAPE, PoseClassifier, features_of

Examples = Mapping[str | None, Floats]
"""(N, 21, 3) world landmarks for each pose, and under None for hands that hold none."""

HIDDEN = 64, 48
LEAN_DEG = 30  # by which a pose with a direction may be off it
TILT_DEG, STRETCH, NOISE = 10, 0.08, 0.02  # standard deviations; the last in hand radii
_DIRECTED = re.compile(r"(.*)[ _-](up|down|left|right)", re.IGNORECASE)


def fit_classifier(
    examples: Examples,
    each: int,
    others: int,
    epochs: int,
    rng: np.random.Generator,
    flat: bool = False,
) -> PoseClassifier:
    """Train on `each` variations of every pose, and `others` of the hands that hold none.

    Args:
        flat: Do without z, which is too noisy to learn from a few examples.
    """
    names = sorted(filter(None, examples))
    groups = [(0, _varied(examples[None], rng.uniform(-180, 180, others), True, rng))]
    for label, name in enumerate(names, 1):
        ways = _directions(name, names)
        reach = LEAN_DEG if ways else 180
        mirror = not ways & {"left", "right"}
        groups.append(
            (label, _varied(examples[name], rng.uniform(-reach, reach, each), mirror, rng))
        )
        if ways in ({"up", "down"}, {"left", "right"}):  # half way between them is neither
            across = rng.choice([-90, 90], each // 2) + rng.uniform(-15, 15, each // 2)
            groups.append((0, _varied(examples[name], across, mirror, rng)))
    net = MLPClassifier(
        HIDDEN,
        alpha=0.01,
        batch_size=256,
        learning_rate_init=0.003,
        max_iter=epochs,
        random_state=int(rng.integers(2**31)),
    )
    features = features_of(np.concatenate([hands for _, hands in groups]))
    unused = slice(2, SHAPE if flat else 0, 3)
    features[:, unused] = 0
    labels = np.concatenate([np.full(len(hands), label) for label, hands in groups])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        net.fit(features, labels)
        # Adam's steps at the full rate leave the weights noisy.
        net.set_params(warm_start=True, learning_rate_init=0.0004, max_iter=max(1, epochs // 4))
        net.fit(features, labels)
    first, second, last = map(np.vstack, zip(net.coefs_, net.intercepts_, strict=True))
    first[unused] = 0
    if len(names) == 1:  # scikit-learn gives two classes one output
        last = np.hstack([np.zeros_like(last), last])
    return PoseClassifier(np.array(names), first, second, last)


def _directions(name: str, names: Collection[str]) -> set[str]:
    """Of the poses that are named alike but for a direction, as thumbs_up and thumbs_down are."""
    if not (own := _DIRECTED.fullmatch(name)):
        return set()
    matches = filter(None, map(_DIRECTED.fullmatch, names))
    ways = {match[2].lower() for match in matches if match[1] == own[1]}
    return ways if len(ways) > 1 else set()


def _varied(hands: Floats, rolls_deg: Doubles, mirror: bool, rng: np.random.Generator) -> Doubles:
    """For each roll, one of the hands as another camera might see it."""
    count = len(rolls_deg)
    points = hands[rng.integers(len(hands), size=count)].astype(np.float64)
    points -= points.mean(axis=1, keepdims=True)
    points /= points.std(axis=(1, 2), keepdims=True) * np.sqrt(3)
    points *= np.exp(rng.normal(0, STRETCH, (count, 1, 3)))
    if mirror:
        points[..., 0] *= rng.choice([-1, 1], (count, 1))
    angles = np.column_stack([rng.normal(0, TILT_DEG, (count, 2)), rolls_deg])
    turned = points @ Rotation.from_euler("xyz", angles, degrees=True).as_matrix().swapaxes(1, 2)
    return turned + rng.normal(0, NOISE, points.shape)
