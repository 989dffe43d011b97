"""A track's history, and the small net that says from it whether the track is on a hand."""

from __future__ import annotations

import math
from dataclasses import dataclass

from handloop.detection.sighting import logit
from handloop.imaging.arrays import Floats
from handloop.imaging.compiler import kernel
from handloop.models.store import Model

RECENT_S, LONG_S = 0.15, 1.0  # time constants
PRESENT = 0.5  # the landmark net's score from which a reading counts
FEATURES = 24


@dataclass
class History:
    """What the nets and the flow have said of one track. Lengths are in hand sizes."""

    score: float
    """The proposal net's, in the last search that covered it; 0 if that missed it."""
    size: float
    proposed_s: float
    born_s: float
    fit: float = 1.0
    """The IoU of that proposal with the track's box."""
    supported: bool = True
    """Whether that proposal was of the whole hand, by its score and size."""
    presence: float = 0.5
    """The landmark net's score in its last reading; 0 if it read something else."""
    read_s: float = -math.inf
    """When a reading was last taken."""
    drift: float = 0.0
    """How far flow may have led the landmarks astray since."""
    unchecked: float = 0.0
    """The same, since the hand was last seen whole."""
    misfit: float = 0.0
    travel: float = 0.0
    """The farthest that it has been from where it began."""
    hidden: bool = False
    """Whether it is taken to be behind something."""

    def __post_init__(self) -> None:
        self._recent_score = self._long_score = self.score
        self._recent_presence = self._long_presence = self.presence
        self._speed = self._growth = 0.0
        self._seen_s = self.born_s

    @property
    def seen(self) -> bool:
        """Whether either net saw the hand when it last looked."""
        return self.supported or self.presence >= PRESENT

    def is_usual(self, score: float, size: float, share: float) -> bool:
        """Whether a proposal has this share of the usual score and area."""
        return score >= share * self._long_score and size * size >= share * self.size**2

    def age(self, size: float, speed: float, elapsed_s: float, now_s: float) -> None:
        """Move the running means on by one frame."""
        young = elapsed_s / (now_s - self.born_s + elapsed_s)
        recent = max(1 - math.exp(-elapsed_s / RECENT_S), young)
        long = max(1 - math.exp(-elapsed_s / LONG_S), young)
        self._recent_score += recent * (self.score - self._recent_score)
        self._recent_presence += recent * (self.presence - self._recent_presence)
        if self.seen:
            self._seen_s = now_s
            self._long_score += long * (self.score - self._long_score)
            self._long_presence += long * (self.presence - self._long_presence)
            self._speed += recent * (speed - self._speed)
            self.size += long * (size - self.size)
        self._growth = math.log(size / self.size)

    def features(self, now_s: float) -> list[float]:
        """All but the last five of FEATURES, which are about the track's surroundings."""
        return [
            logit(self.score) / 2,
            logit(self._recent_score) / 2,
            logit(self._long_score) / 2,
            self.fit,
            logit(self.presence) / 3,
            logit(self._recent_presence) / 3,
            logit(self._long_presence) / 3,
            math.sqrt(min(now_s - self.proposed_s, 1)),
            math.sqrt(min(now_s - self.read_s, 1)),
            math.sqrt(min(now_s - self.born_s, 0.5)),
            math.sqrt(min(self.drift, 1)),
            math.sqrt(min(self.unchecked, 1)),
            min(self.misfit, 1.5),
            min(self.travel, 1),
            math.sqrt(min(self._speed / 5, 2)),
            min(abs(self._growth), 1),
            float(self.hidden),
            float(self.seen),
            math.sqrt(min(now_s - self._seen_s, 1)),
        ]


@dataclass(frozen=True, eq=False)
class Judge(Model):
    """A perceptron with one hidden layer."""

    FILE = "judge.npz"

    hidden: Floats
    """(units, FEATURES + 1), with the bias last."""
    output: Floats
    """(units + 1,)"""

    def __post_init__(self) -> None:
        if self.hidden.shape != (len(self.output) - 1, FEATURES + 1):
            raise ValueError(f"it does not weigh {FEATURES} features")

    def belief(self, features: Floats) -> float:
        """The probability that the track's box is on a hand."""
        return _belief(self.hidden, self.output, features)


@kernel
def _belief(hidden: Floats, output: Floats, features: Floats) -> float:
    odds = output[-1]
    for unit in range(len(hidden)):
        total = hidden[unit, -1]
        for k in range(len(features)):
            total += hidden[unit, k] * features[k]
        odds += output[unit] * max(total, 0.0)
    return 1 / (1 + math.exp(-odds))
