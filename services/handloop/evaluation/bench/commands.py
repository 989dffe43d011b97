"""Running a real `handloop` command, and what it cost."""

import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from handloop.evaluation.bench.clips import Bench
from handloop_types import HandloopError

_STEP_S = 0.05


@dataclass(frozen=True)
class Cost:
    """From the start of the process to its end."""

    wall_s: float
    cpu_s: float
    memory_mb: list[float]
    """At even steps."""


def run_command(bench: Bench, *words: object) -> Cost:
    command = [sys.executable, "-m", "handloop", *map(str, words)]
    log, memory_mb, cpu_s = bench.folder / "command.log", [], 0.0
    started_s = time.perf_counter()
    with log.open("w") as output, psutil.Popen(command, stdout=output, stderr=output) as run:
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                cpu_s = sum(run.cpu_times()[:4])  # with that of the children that have ended
                memory_mb.append(run.memory_info().rss / 1e6)
            time.sleep(_STEP_S)
    if run.returncode:
        raise HandloopError(f"`handloop {words[0]}` failed: {log.read_text()[-500:]}")
    return Cost(time.perf_counter() - started_s, cpu_s, memory_mb)
