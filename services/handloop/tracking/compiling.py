"""Compiles, on the other cores, the kernels that a first run is about to need.

numba compiles one function at a time in a process. Further processes each run one part of the
tracker, and so leave its kernels in the cache.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from handloop.flow import FlowEstimator, sparse_flow
from handloop.imaging.boxes import as_boxes
from handloop.imaging.compiler import before_compiling
from handloop.imaging.cores import usable_cores
from handloop.imaging.frame import Frame
from handloop.poses.classifier import PoseClassifier
from handloop.tracking.cues.scene import Scene
from handloop.tracking.life.report import Reporter
from handloop_types.selection import USUAL_FOV_DEG

# In the order in which a tracker comes to need them, once it has its detector's kernels.
_PARTS = {"hybrid": ["poses", "context", "flow"], "classic": ["flow", "context"]}


@contextmanager
def compiling_ahead(profile: str) -> Iterator[None]:
    """It does nothing unless a kernel is missing from the cache while it is entered."""
    parts = _PARTS[profile]
    count = min(usable_cores() - 1, len(parts))

    def start() -> None:
        for index in range(count):
            command = [sys.executable, "-P", "-m", __name__, *parts[index::count]]
            quiet = subprocess.DEVNULL  # what goes wrong there will go wrong here too
            helpers.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet)
            )

    with ExitStack() as helpers, before_compiling(start):
        yield


def warm_up_flow() -> None:
    for regions in (None, [8, 8, 80, 80]):
        sparse_flow(_noise(), _noise(), regions)


def _warm_up_poses() -> None:
    Reporter(False, USUAL_FOV_DEG, PoseClassifier.load()).warm_up()


def _warm_up_context() -> None:
    scene, frame = Scene(None, FlowEstimator(), np.random.default_rng(0)), Frame(_noise())
    scene.restart(frame)
    scene.observe(frame, as_boxes([]), 1)
    scene.context.warm_up()


def _noise() -> np.ndarray:
    return np.random.default_rng(0).integers(0, 256, (120, 160), np.uint8)


def _leave_when_told() -> None:
    """By the end of standard input, which also comes if the parent is killed."""
    os.read(0, 1)
    with global_compiler_lock:  # not while a kernel is half written
        os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_leave_when_told, daemon=True).start()
    for part in sys.argv[1:]:
        {"poses": _warm_up_poses, "context": _warm_up_context, "flow": warm_up_flow}[part]()
