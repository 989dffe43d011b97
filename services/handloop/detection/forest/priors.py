"""What one session has learned about each leaf of the forest (thesis eq. 3.15, ch. 2)."""

import numpy as np

from handloop.imaging.arrays import Doubles, Flags, Floats, Ints

HALF_LIFE_S = 30.0
NEUTRAL_S = 0.06  # a fresh leaf counts as seen this long on a hand and this long off one
FLOOR, CEILING = 0.15, 1.5  # no leaf is ever silenced, so a hand that was missed can be found
_FORGET_EVERY_S = 2.0

LeafCounts = tuple[Ints, Flags]
"""The (trees, N) leaves that some patches reached, and whether each patch was on a hand."""


class LeafPriors:
    """For how many seconds each leaf was reached from a hand, and from anything else."""

    def __init__(self, leaves: int) -> None:
        self.seconds = np.zeros((2, leaves), np.float32)
        self.totals = np.zeros(2)
        self.replacements = 0
        """So that a copy elsewhere can tell that counts alone will not bring it up to date."""
        self._unforgotten_s = 0.0

    def replace(self, seconds: Floats, totals: Doubles) -> None:
        self.seconds[:], self.totals[:] = seconds, totals
        self.replacements += 1

    def weights(self, leaves: Ints) -> Floats:
        """A factor for each patch of a (trees, N) array of leaves: 1 where nothing is known."""
        other, hand = self.seconds.take(leaves, axis=1)
        # Gamma: hands are the rarer kind, and must not be drowned for that.
        balance = np.float32(np.clip((self.totals[1] + 1) / (self.totals[0] + 1), 0.3, 1))
        share = (hand + NEUTRAL_S) / (hand + balance * other + 2 * NEUTRAL_S)
        return np.clip(2 * share.mean(axis=0), FLOOR, CEILING)

    def learn(self, leaves: Ints, on_hand: Flags, elapsed_s: float) -> None:
        """Count the patches of a (trees, N) array for the time since the last count."""
        for kind, own in enumerate((leaves[:, ~on_hand], leaves[:, on_hand])):
            self.seconds[kind, own.ravel()] += elapsed_s
            self.totals[kind] += elapsed_s * own.shape[1]
        self._unforgotten_s += elapsed_s
        if self._unforgotten_s >= _FORGET_EVERY_S:
            kept = 0.5 ** (self._unforgotten_s / HALF_LIFE_S)
            self.seconds *= kept
            self.totals *= kept
            self._unforgotten_s = 0.0
