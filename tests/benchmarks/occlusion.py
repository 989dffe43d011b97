"""The thesis's experiments, from true starts on the odd-numbered clips. See docs/benchmarks.md.

Usage: occlusion.py DATA_FOLDER context | proposal | arms
"""

import gzip
import json
import math
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

import handloop
from handloop.profiles import PROFILES
from handloop.tracking.settings import Settings
from handloop_client import Video

sys.path.append(str(Path(__file__).parents[1] / "tracking"))
from scoring import on
from true_starts import Clip, disc, follow, pillar, plain

ALONE = {"use_context": False, "use_arm": False}
CONTEXT = {
    "neither": ALONE,
    "context": {"use_arm": False},
    "arm": {"use_context": False},
    "both": {},
}
PROPOSALS = {
    "prior": ALONE | {"use_flow": False, "use_mean_shift": False},
    "mean shift": ALONE | {"use_flow": False},
    "mean shift and flow": ALONE,
}


def compare(paths, variants, occluders):
    clips = list(map(Clip.read, paths))
    for occluder in occluders:
        for name, switches in variants.items():
            count = sum((follow(one, occluder, Settings(**switches)) for one in clips), Counter())
            iou, hits = count["iou"] / count["frames"], count["hits"] / count["frames"]
            figures = f"lost {count['lost']} of {count['starts']}, IoU {iou:.3f}, hits {hits:.3f}"
            print(f"{occluder.__name__}, {name}: {figures}", flush=True)


def context(paths):
    """Table 5.3."""
    compare(paths, CONTEXT, (plain, disc, pillar))


def proposal(paths):
    """Figure 4.19."""
    compare(paths, PROPOSALS, (plain,))


def arms(paths):
    for profile in PROFILES:
        errors = [error for path in paths for error in arm_errors(profile, path)]
        median, known = np.nanmedian(errors), np.isfinite(errors).mean()
        print(f"{profile}: median arm error {median:.0f} degrees, on {known:.0%} of hits")


def arm_errors(profile, clip):
    labels = json.loads(gzip.decompress(clip.with_suffix(".json.gz").read_bytes()))
    tracker = handloop.Tracker(profile)
    for frame, label in zip(Video(clip), labels, strict=True):
        result = tracker.update(frame.image, frame.time_s)
        for truth in label["hands"] if label else []:
            hand = on(SimpleNamespace(**truth), result, 0.5)
            if hand and truth.get("elbow"):
                x, y = np.subtract(truth["elbow"], truth["landmarks"][0])
                off = math.nan if hand.arm is None else hand.arm - math.atan2(y, x)
                yield abs(math.degrees(math.remainder(off, math.tau)))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {part.__name__: part for part in (context, proposal, arms)}
    if len(sys.argv) != 3 or sys.argv[2] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[2]](sorted(Path(sys.argv[1]).glob("video/*[13579].mp4")))
