"""From the temporal tree's belief to a track's state (thesis fig. 4.15)."""

from dataclasses import dataclass

from handloop.tracking.classic.track import FilteredTrack
from handloop.tracking.track import State

DROP_DOUBTED_S, DROP_CANDIDATE_S = 0.4, 0.5
LEAST_SCORE = 0.2  # to confirm a track: an elbow has a hand's size, colour and movement
BLIND_S = 3.0  # for this long, flow and colour stand in for a detector that gives no answer


@dataclass(frozen=True)
class Thresholds:
    """Much evidence confirms a track, and little keeps it."""

    confirm: float = 0.48
    still_margin: float = 0.1
    """Added to that for a candidate that does not move, as most false alarms do not."""
    doubt: float = 0.33

    def judge(self, one: FilteredTrack, awaited: bool, blind: bool, now_s: float) -> None:
        """Set the track's state from its belief."""
        track = one.track
        if track.id is None:
            margin = 0 if one.moving or awaited else self.still_margin
            trusted = track.belief >= self.confirm + margin and one.usual_score >= LEAST_SCORE
        else:
            excused = blind and now_s - one.sighted_s <= BLIND_S
            trusted = excused or track.belief >= self.doubt
        patience_s = DROP_CANDIDATE_S if track.id is None else DROP_DOUBTED_S
        if trusted:
            track.state, track.seen_s = (
                State.PREDICTED if one.hidden or blind else State.OBSERVED,
                now_s,
            )
        elif now_s - track.seen_s > patience_s:
            track.state = State.ENDED
        elif track.id is not None:
            track.state = State.MISSING
