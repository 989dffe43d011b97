"""What differs between the profiles' trackers. Times are in seconds, lengths in hand sizes."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    search_every_s: float
    """Between searches of the whole frame."""
    start_score: float
    """A sighting this good starts a track."""
    follow_score: float
    """A sighting this good is a measurement for a track that is already there."""
    most_candidates: int
    """Unconfirmed tracks at any time. Confirmed ones are not limited."""
    sighting_error: float
    """How far off a sighting's box is, as a standard deviation."""
    poor_error: float
    """Added to that as its score nears 0."""
    blob_sigma: float
    """Of the blob likelihood. The thesis's 2/3 is too flat to tell a hand from its arm."""
    confirm_belief: float
    still_margin: float
    """Added to that for a candidate that does not move, as most false alarms do not."""
    confirm_after_s: float
    doubt_belief: float
    """Below this a confirmed hand is uncertain again."""
    report_doubted_s: float
    """For how long an uncertain hand is still reported, as predicted."""
    drop_doubted_s: float
    drop_candidate_s: float
    use_tree: bool
    """Whether the temporal tree judges tracks. Otherwise the sightings' scores do."""
    unchanged_fit: float
    """A hand that fits its keyframe this well is not shown to the detector."""
    rest_s: float
    """Nor is one that was seen less than this long ago, if it fits passably."""
    # The parts below can be switched off, to measure what each adds.
    use_flow: bool = True
    use_mean_shift: bool = True
    use_sightings: bool = True
    use_colour_learning: bool = True
    use_leaf_priors: bool = True
    use_context: bool = True


SETTINGS = {
    "classic": Settings(
        search_every_s=0.06,
        start_score=0.02,
        follow_score=0.005,
        most_candidates=3,
        sighting_error=0.06,
        poor_error=0.0,
        blob_sigma=0.15,
        confirm_belief=0.42,
        still_margin=0.1,
        confirm_after_s=0.12,
        doubt_belief=0.2,
        report_doubted_s=0.0,
        drop_doubted_s=0.4,
        drop_candidate_s=0.5,
        use_tree=True,
        unchanged_fit=2.0,
        rest_s=0.0,
    ),
    "hybrid": Settings(
        search_every_s=0.12,
        start_score=0.55,
        follow_score=0.02,
        most_candidates=3,
        sighting_error=0.01,
        poor_error=0.25,
        blob_sigma=0.5,
        confirm_belief=0.78,
        still_margin=0.12,
        confirm_after_s=0.0,
        doubt_belief=0.6,
        report_doubted_s=0.2,
        drop_doubted_s=0.8,
        drop_candidate_s=0.15,
        use_tree=False,
        unchanged_fit=0.95,
        rest_s=0.05,
    ),
}
