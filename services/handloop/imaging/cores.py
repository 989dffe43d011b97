"""How much of the machine this process has."""

import os


def usable_cores() -> int:
    """Fewer than the machine has under `taskset` or a container's CPU set."""
    return os.process_cpu_count() or 1
