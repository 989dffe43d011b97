"""Hand IDs: given on confirmation, and given back to a hand that was lost for a moment."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from handloop.detection.finder import Sighting
from handloop.imaging.boxes import as_boxes
from handloop.tracking.association import distances
from handloop.tracking.memory import KnownHand
from handloop.tracking.track import State, Track

MEMORY_S, BEHIND_MEMORY_S = 1.5, 3.0  # the second for a hand that went behind something
BY_SIDE = 2.0  # hand sizes that being the other hand of the pair counts as
HANDOVER_S = 1.0  # taken to have passed since another tracker last saw its hands
REACH, REACH_PER_S = 1.5, 6.0  # hand sizes that a lost hand may have moved


class Identities:
    def __init__(self) -> None:
        self.next_id = 1
        self.lost: list[Track] = []

    def update(self, tracks: Sequence[Track], now_s: float) -> list[Track]:
        """Name the tracks that have just been confirmed. Returns the tracks that live on."""
        self.lost += [t for t in tracks if t.state is State.INCORRECT and t.id is not None]
        self.lost = [
            t
            for t in self.lost
            if now_s - t.trusted_s < (BEHIND_MEMORY_S if t.cover.behind else MEMORY_S)
        ]
        for track in tracks:
            if track.state is State.CORRECT and track.id is None:
                track.id = self._claim(track, tracks, now_s)
        return [track for track in tracks if track.state is not State.INCORRECT]

    def expect(self, hand: KnownHand, now_s: float, rng: np.random.Generator) -> None:
        """Keep an ID for a hand that another tracker followed until a moment ago."""
        track = Track(Sighting(hand.box, 1.0), now_s - HANDOVER_S, rng)
        track.id, track.readings.rightness, track.cover.behind = hand.id, hand.rightness, True
        self.lost.append(track)

    def _claim(self, newcomer: Track, tracks: Sequence[Track], now_s: float) -> int:
        """The ID of the nearest hand that has gone missing within reach, or a fresh one."""
        doubted = [t for t in tracks if t.astray and t.id is not None]
        missing = self.lost + doubted
        apart = distances(newcomer.box[None], as_boxes([track.box for track in missing]))[0]
        rightness = newcomer.sighting.rightness if newcomer.sighting else 0.5
        apart += [BY_SIDE * track.readings.side_conflict(rightness) for track in missing]
        for index in apart.argsort(kind="stable"):
            track = missing[index]
            if track.id and apart[index] < REACH + REACH_PER_S * (now_s - track.trusted_s):
                inherited, track.id, track.state = track.id, None, State.INCORRECT
                self.lost = [other for other in self.lost if other is not track]
                return inherited
        self.next_id += 1
        return self.next_id - 1
