"""When a track is next shown to the landmark net."""

import math

MOST_DRIFT, OLDEST_S = 0.14, 0.5  # after either, a hand is read again
PATIENCE_S, IMPATIENT = 0.05, 6.0  # after that time, up to that many times less drift is allowed
CHANGED_S = 0.19  # and after this, if anything near it looks different
QUESTIONED = 2.0  # how much sooner a hand is read that the search sees otherwise
RETRY_S, MOST_RETRY_S = 0.06, 0.4  # after a failed reading; it doubles with each
FAIR_TRIES = 3  # readings, in which a true hand wins the judge over


class Schedule:
    """One track's readings so far.

    Attributes:
        failures: How many in a row found no hand.
        count: How many there were.
    """

    def __init__(self) -> None:
        self.asked_s, self.failures, self.count = -math.inf, 0, 0

    def note(self, found: bool, now_s: float) -> None:
        self.asked_s, self.failures = now_s, 0 if found else self.failures + 1
        self.count += 1

    def may_retry(self, now_s: float, doubted: bool = False) -> bool:
        """If the judge still doubts a candidate, its further readings count as failures too."""
        failures = max(self.failures, (self.count - FAIR_TRIES + 1) * doubted)
        return now_s - self.asked_s >= min(RETRY_S * 2 ** min(failures - 1, 8), MOST_RETRY_S)

    def urgency(self, drift: float, changed: bool, questioned: bool, now_s: float) -> float:
        """For a hand whose last reading was good. From 1 it is due."""
        waited_s = now_s - self.asked_s
        by_drift = drift / MOST_DRIFT * min(max(waited_s / PATIENCE_S, 1) ** 2, IMPATIENT)
        return max(by_drift, waited_s / (CHANGED_S if changed else OLDEST_S)) * (
            QUESTIONED if questioned else 1
        )
