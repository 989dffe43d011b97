"""How much of the machine this process has."""

import os

import psutil


def usable_cores() -> int:
    """Fewer than the machine has under `taskset` or a container's CPU set."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
