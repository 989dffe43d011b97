"""The most that a split deployment could gain by overlapping a frame's calls to its services.

It times the work that each call would carry, and takes all but a frame's longest call to be free.

    python tests/benchmarks/overlap.py CLIP...
"""

import sys
import time

import numpy as np

from handloop import Tracker, Video
from handloop.detection.forest.finder import ForestFinder
from handloop.detection.neural.networks import Networks
from handloop.flow import FlowEstimator
from handloop.imaging.threads import use_one_thread
from handloop.profiles import PROFILES

calls_s = []


def timed(source, name, is_sent=lambda *_: True):
    def call(*arguments):
        started_s = time.thread_time()
        answer = method(*arguments)
        if is_sent(*arguments):
            calls_s.append(time.thread_time() - started_s)
        return answer

    method = getattr(source, name)
    setattr(source, name, call)
    return source


def frames(profile, path):
    tracker = Tracker(
        profile,
        forest=timed(ForestFinder(None), "survey", lambda _, ask: ask.search or len(ask.expected)),
        networks=timed(Networks(None), "propose"),
        flow=timed(FlowEstimator(), "estimate"),
    )
    tracker.warm_up()
    for frame in Video(path):
        calls_s.clear()
        started_s = time.thread_time()
        tracker.update(frame.image, frame.time_s)
        spent_s = time.thread_time() - started_s
        yield len(calls_s), len(calls_s) > 1, sum(sorted(calls_s)[:-1]), spent_s


if __name__ == "__main__":
    use_one_thread()
    for profile in PROFILES:
        rows = [row for path in sys.argv[1:] for row in frames(profile, path)]
        calls, several, gain_s, spent_s = np.mean(rows, axis=0)
        print(
            f"{profile}: {len(rows)} frames, {calls:.2f} calls a frame, several in {several:.1%}; "
            f"at most {1e3 * gain_s:.2f} of {1e3 * spent_s:.1f} ms to gain"
        )
