"""Runs parts of a tracker on noise, to compile them. As a program, it is `compiling`'s helper."""

import os
import sys
import threading

import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from handloop.detection.neural.networks import NoNetworks
from handloop.flow import FlowEstimator, sparse_flow
from handloop.imaging.boxes import as_boxes
from handloop.imaging.frame import Frame
from handloop.poses.classifier import PoseClassifier
from handloop.profiles import PROFILES
from handloop.tracking.compiling import taken_care_of
from handloop.tracking.cues.scene import Scene
from handloop.tracking.life.report import Reporter
from handloop.tracking.tracker import Tracker
from handloop_types.selection import USUAL_FOV_DEG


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
    taken_care_of.update(PROFILES)
    for part in sys.argv[1:]:
        if part in PROFILES:
            Tracker(part, networks=NoNetworks()).warm_up()
        else:
            {"poses": _warm_up_poses, "context": _warm_up_context, "flow": warm_up_flow}[part]()
