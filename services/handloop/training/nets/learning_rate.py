"""How the learning rate changes in a run."""

WARM_UP_STEPS, DECAY_SHARE = 100, 0.7


def rate_share(step: int, steps: int) -> float:
    """Warm-up, a plateau, then a straight fall. A run may be lengthened while on the plateau."""
    return min(
        (step + 1) / min(WARM_UP_STEPS, steps / 10), 1, (steps - step) / (DECAY_SHARE * steps)
    )
