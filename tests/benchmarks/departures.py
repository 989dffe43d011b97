"""Undo the tracker's departures from the thesis, one at a time. See docs/benchmarks.md.

Usage: departures.py DATA_FOLDER
"""

import sys
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import cv2
import numba
from occlusion import compare, disc

from handloop.context import learner
from handloop.imaging.boxes import contain
from handloop.tracking.classic import track
from handloop.tracking.cues import maps
from handloop.tracking.cues.palette import Palette
from handloop.tracking.particles import arm_partition, shift
from handloop.tracking.particles import filter as particles


def afresh(module, name):
    """A kernel that will be compiled with the constants as they then are."""
    return {name: numba.njit(getattr(module, name).py_func, error_model="numpy")}


def mean_flow(flow, box):
    found = shift.flow_shift(flow, box)
    return found and (flow.vectors[contain(box[None], flow.points)[0]].mean(axis=0), found[1])


def correlated(one, context, *args, learn=track.FilteredTrack.learn_context):
    """Keep what `Cover.look` needs to correlate the forest's maps."""
    one.cover.parts = context, one.track.surroundings
    learn(one, context, *args)


def correlate(cover, window, elapsed_s, look=track.Cover.look):
    look(cover, window, elapsed_s)
    if parts := getattr(cover, "parts", None):
        cover.hint = parts[0].look(parts[1], window.place)


FLOORS = "FOREGROUND_FLOOR", "DYNAMIC_FLOOR", "MOTION_FLOOR"
BY_COLOUR = "ARM_BY_SKIN", "ARM_BY_LIKELIHOOD", "AHEAD_BY_SKIN", "AHEAD_BY_LIKELIHOOD"
CHANGES = {
    "sigma of 2/3": {track: {"BLOB_SIGMA": 2 / 3}},
    "no floors": {maps: dict.fromkeys(FLOORS, 0.0) | afresh(maps, "_multiply")},
    "no colours of its own": {Palette: {"applied": lambda _, window, elapsed_s: window}},
    "mean flow": {track: {"flow_shift": mean_flow}},
    "no jumps": {particles: {"JUMPS_PER_S": 0.0} | afresh(particles, "_sample_places")},
    "correlation": {
        track.FilteredTrack: {"learn_context": correlated},
        track.Cover: {"look": correlate},
    },
    "arm by context alone": {arm_partition: dict.fromkeys(BY_COLOUR, 0.0)},
    "context in every frame, unweighted": {learner: {"LEARN_EVERY_S": 0, "AT_REST": 1.0}},
}

if __name__ == "__main__":
    cv2.setNumThreads(1)
    paths = sorted(Path(sys.argv[1]).glob("video/*[13579].mp4"))
    for name, change in CHANGES.items():
        with ExitStack() as stack:
            for target, values in change.items():
                stack.enter_context(patch.multiple(target, **values))
            compare(paths, {name: {}}, (disc,))
