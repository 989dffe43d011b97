"""From the temporal tree's belief to a track's state (thesis fig. 4.15)."""

from dataclasses import dataclass

from handloop.tracking.classic.track import FilteredTrack
from handloop.tracking.track import State

DROP_DOUBTED_S, DROP_CANDIDATE_S = 0.4, 0.5
HELD_S = 1.2  # for this long, its context stands in for a hand that is hidden
BLIND_S = 3.0  # and flow and colour for a detector that gives no answer


@dataclass(frozen=True)
class Thresholds:
    """Much evidence confirms a track, and little keeps it."""

    confirm: float = 0.42
    still_margin: float = 0.1
    """Added to that for a candidate that does not move, as most false alarms do not."""
    confirm_after_s: float = 0.12
    doubt: float = 0.2

    def judge(self, one: FilteredTrack, awaited: bool, blind: bool, now_s: float) -> None:
        """Set the track's state from its belief."""
        track = one.track
        if track.id is None:
            margin = 0 if one.moving or awaited else self.still_margin
            ripe = now_s - one.born_s >= self.confirm_after_s
            trusted = ripe and track.belief >= self.confirm + margin
        else:
            excused = blind and now_s - one.sighted_s <= BLIND_S
            trusted = excused or track.belief >= self.doubt
        patience_s = DROP_CANDIDATE_S if track.id is None else DROP_DOUBTED_S
        if one.hidden and now_s - one.hinted_s < patience_s:
            patience_s = HELD_S
        if trusted:
            track.state, track.seen_s = State.OBSERVED if one.sighting else State.PREDICTED, now_s
        elif now_s - track.seen_s > patience_s:
            track.state = State.ENDED
        elif track.id is not None:
            track.state = State.PREDICTED if one.hidden and one.hint else State.MISSING
