"""Hand IDs: given on confirmation, and given back to a hand that was lost for a moment."""

from collections.abc import Sequence

import numpy as np

from handloop.detection.sighting import side_conflict
from handloop.imaging.arrays import Floats
from handloop.imaging.boxes import as_boxes, distances
from handloop.imaging.frame import Frame
from handloop.tracking.follower import Follower
from handloop.tracking.memory import KnownHand
from handloop.tracking.track import State, Track

MEMORY_S = 3.0
# Hand sizes that a lost hand may have moved. One that is found again at once may have been a blur
# on its way across the picture. One that is found later, or went out, must be near where it was.
LEAST_REACH, REACH_PER_S, MOST_REACH = 1.5, 6.0, 3.5
BLUR_REACH, BLUR_S = 9.0, 0.5
AT_EDGE = 0.9  # of its box in view
BY_SIDE = 6.0  # hand sizes that being the other hand of the pair counts as


class Identities:
    def __init__(self) -> None:
        self.next_id = 1
        self.lost: list[Track] = []

    def update(self, follower: Follower, frame: Frame, now_s: float) -> None:
        """Name the tracks that have just been confirmed, and remember the hands that ended."""
        tracks = follower.tracks
        self.lost += [t for t in tracks if t.state is State.ENDED and t.id is not None]
        self.lost = [track for track in self.lost if now_s - track.seen_s < MEMORY_S]
        if new := [track for track in tracks if track.reported and track.id is None]:
            astray = [t for t in follower.astray() if t.id and t.state is not State.ENDED]
            self._name(new, self.lost + astray, frame, now_s)

    def expect(self, hands: Sequence[KnownHand], now_s: float) -> None:
        """Keep IDs for the hands that another tracker followed until a moment ago."""
        self.lost = [Track(h.box, now_s, h.id, State.ENDED, rightness=h.rightness) for h in hands]

    def stretch(self, factors: Floats) -> None:
        for track in self.lost:
            track.box = track.box * np.tile(factors, 2)

    def _name(self, new: list[Track], missing: list[Track], frame: Frame, now_s: float) -> None:
        """The nearest pairs within reach first; then fresh IDs."""
        apart = distances(as_boxes([t.box for t in new]), as_boxes([t.box for t in missing]))
        for row, track in zip(apart, new, strict=True):
            row += [BY_SIDE * side_conflict(old.rightness, track.rightness) for old in missing]
        for index in apart.argsort(axis=None, kind="stable").tolist():
            row, column = divmod(index, len(missing))
            track, old = new[row], missing[column]
            if (
                track.id is None
                and old.id
                and apart[row, column] < _reach(old, track, frame, now_s)
            ):
                track.id, old.id, old.state = old.id, None, State.ENDED
        self.lost = [track for track in self.lost if track.id]
        for track in new:
            if track.id is None:
                track.id, self.next_id = self.next_id, self.next_id + 1


def _reach(old: Track, new: Track, frame: Frame, now_s: float) -> float:
    gone_s, same_side = now_s - old.seen_s, (old.rightness - 0.5) * (new.rightness - 0.5) > 0
    if same_side and gone_s < BLUR_S and frame.share_in_view(old.box) > AT_EDGE:
        return BLUR_REACH
    return min(LEAST_REACH + REACH_PER_S * gone_s, MOST_REACH)
