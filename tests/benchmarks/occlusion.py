"""What context learning adds. See docs/benchmarks.md.

Usage: occlusion.py DATA_FOLDER
"""

import gzip
import json
import math
import sys
from collections import defaultdict
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

import handloop
from handloop.evaluation.synthetic import make_scene
from handloop.profiles import PROFILES
from handloop.tracking.settings import Settings
from handloop_client import Video

sys.path.append(str(Path(__file__).parents[1] / "tracking"))
from scoring import mishaps, on, run

KINDS = ("crossing", "over_face", "post", "second_person", "moving_background")
SEEDS = range(100, 106)  # not those that anything was tuned on


def scenes():
    counts, predicted = defaultdict(list), defaultdict(list)
    for kind, seed in product(KINDS, SEEDS):
        frames = list(make_scene(kind, seed).shots())
        for key in product(PROFILES, (False, True)):
            settings = Settings(use_context=key[1])
            results = run(frames, key[0], settings=settings)
            counts[key].append(mishaps(frames, results))
            for shot, result in zip(frames, results, strict=True):
                hidden = [hand for hand in shot.hands if hand.visible < 0.5]
                predicted[key] += [bool(on(hand, result, 0.3)) for hand in hidden]
    for key, own in counts.items():
        figures = f"{sum(own)} lost or swapped, in {np.count_nonzero(own)} of {len(own)} scenes"
        print(f"{key[0]}, context {key[1]}: {figures}; hidden {np.mean(predicted[key]):.2f}")


def arms(profile, folder):
    errors = []
    for clip in sorted(folder.glob("video/*[13579].mp4")):
        labels = json.loads(gzip.decompress(clip.with_suffix(".json.gz").read_bytes()))
        tracker = handloop.Tracker(profile)
        for frame, label in zip(Video(clip), labels, strict=True):
            result = tracker.update(frame.image, frame.time_s)
            for truth in label["hands"] if label else []:
                hand = on(SimpleNamespace(**truth), result, 0.5)
                if hand and truth.get("elbow"):
                    x, y = np.subtract(truth["elbow"], truth["landmarks"][0])
                    off = math.nan if hand.arm is None else hand.arm - math.atan2(y, x)
                    errors.append(abs(math.degrees(math.remainder(off, math.tau))))
    known = np.isfinite(errors).mean()
    print(f"{profile}: median arm error {np.nanmedian(errors):.0f} degrees, on {known:.0%} of hits")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for profile in PROFILES:
        arms(profile, Path(sys.argv[1]))
    scenes()
