"""The particle filter's third partition: each particle's arm (thesis ch. 5)."""

import math

import numpy as np

from handloop.imaging.arrays import Doubles
from handloop.imaging.compiler import kernel


@kernel
def sample_arms(
    arms: Doubles, weights: Doubles, likelihoods: Doubles, swing: float, draws: Doubles
) -> float:
    """Draw from the arms' exact posterior over the directions, and return their mean.

    An arm's likelihood does not depend on its particle's place, so the arms are resampled alone
    and the weights stand.
    """
    count = len(likelihoods)
    step, posterior = 2 * math.pi / count, np.zeros(count)
    swings = np.exp((np.cos(step * np.arange(count)) - 1) / swing**2) + 1e-3  # any turn can happen
    for n in range(len(arms)):
        start = round(arms[n] / step)
        for k in range(count):
            posterior[k] += weights[n] * swings[(k - start) % count] * likelihoods[k]
    posterior /= posterior.sum()
    k, reached, x, y = 0, posterior[0], 0.0, 0.0
    for n in range(len(arms)):
        while reached < (n + draws[0]) / len(arms) and k < count - 1:
            k += 1
            reached += posterior[k]
        arms[(7 * n + int(draws[1] * len(arms))) % len(arms)] = k * step  # 7 shuffles them
        x, y = x + math.cos(k * step), y + math.sin(k * step)
    return math.atan2(y, x)
