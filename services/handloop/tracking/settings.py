"""Switches for the thesis's parts, to measure what each adds. All are on by default."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    use_flow: bool = True
    """The thesis's sparse flow, as a measurement for the particle filter."""
    use_mean_shift: bool = True
    use_colour_learning: bool = True
    use_leaf_priors: bool = True
    use_context: bool = True
    use_arm: bool = True
    """In `classic`: whether a particle is also weighed by the arm that it would have."""
    use_sightings: bool = True
    """In `classic`: whether the detector's box moves a track, as well as judging it."""
    use_recovery: bool = True
    """In `hybrid`: whether the particle filter takes over a hand that is lost."""
