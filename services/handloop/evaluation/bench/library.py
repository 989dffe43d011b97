"""The library, stage by stage, and how it grows with the frame and with the hands."""

import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from handloop.detection.detector import Detector
from handloop.evaluation.bench import Row
from handloop.evaluation.bench.clips import FPS, Bench, rendered
from handloop.imaging.arrays import Image
from handloop.tracking.tracker import Tracker

SIZES = ((160, 120), (640, 480), (1920, 1080), (3840, 2160))
SCENES = ("no_hands", "one_hand", "wave", "six_hands")


def stages(bench: Bench) -> Iterator[Row]:
    """CPU time for a frame, and for each of its stages."""
    yield time_clips(bench, bench.clips())


def sizes(bench: Bench) -> Iterator[Row]:
    """The same frames from 160x120 to 4K, tracked and as photos."""
    clips, detector = bench.clips(), Detector(bench.profile, models=bench.models)
    for size in SIZES:
        scaled = ((cv2.resize(image, size) for image in clip) for clip in clips)
        row = {"size": "{}x{}".format(*size)} | time_clips(bench, scaled)
        photo = cv2.resize(clips[0][len(clips[0]) // 2], size)
        detector.detect(photo)
        started_s = time.process_time()
        detector.detect(photo)
        yield row | {"photo_ms": 1e3 * (time.process_time() - started_s)}


def hands(bench: Bench) -> Iterator[Row]:
    """Rendered scenes with 0, 1, 2 and 6 hands."""
    for kind in SCENES:
        yield {"scene": kind} | time_clips(bench, [rendered(kind)])


def start(bench: Bench) -> Iterator[Row]:
    """A new process's time to its help, and to its first result once the kernels are compiled."""
    models = str(bench.models) if bench.models else None
    first = (
        f"import handloop, numpy as n; t = handloop.Tracker({bench.profile!r}, models={models!r})"
    )
    first += "; t.update(n.full((480, 640, 3), 99, n.uint8), 0)"
    for name, words in (("help", ["-m", "handloop", "--help"]), ("first result", ["-c", first])):
        seconds = []
        for _ in range(3):
            started_s = time.perf_counter()
            subprocess.run([sys.executable, *words], check=True, capture_output=True)
            seconds.append(time.perf_counter() - started_s)
        yield {"until": name, "seconds": float(np.median(seconds))}


def time_clips(bench: Bench, clips: Iterable[Iterable[Image]]) -> Row:
    Tracker(bench.profile, models=bench.models).warm_up()
    seconds, found, by_stage = [], 0, Counter[str]()
    for clip in clips:
        tracker = Tracker(bench.profile, models=bench.models)
        for index, image in enumerate(clip):
            started_s = time.process_time()
            found += len(tracker.update(image, index / FPS).hands)
            seconds.append(time.process_time() - started_s)
            by_stage.update(tracker.stopwatch.seconds)
    row: Row = {"hands": found / len(seconds), "cpu_ms": 1e3 * float(np.mean(seconds))}
    row["p99_ms"] = 1e3 * float(np.percentile(seconds, 99))
    return row | {stage: 1e3 * total / len(seconds) for stage, total in by_stage.items()}
