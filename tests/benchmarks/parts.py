"""What each of the thesis's parts adds, on the odd-numbered clips. See docs/benchmarks.md.

Usage: parts.py SCORECARD_FOLDER DATA_FOLDER [NAME...]
"""

import gzip
import json
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from handloop.tracking.settings import Settings

sys.path.append(sys.argv[1])
import clips
import unusual
from conditions import CONDITIONS
from systems import Handloop

VARIANTS = {
    "hybrid": ("hybrid", {}),
    "no-particle-filter": ("hybrid", {"use_recovery": False}),
    "no-sparse-flow": ("hybrid", {"use_flow": False}),
    "no-context": ("hybrid", {"use_context": False}),
    "no-colour-learning": ("hybrid", {"use_colour_learning": False}),
    "no-leaf-priors": ("hybrid", {"use_leaf_priors": False}),
    "no-sightings": ("classic", {"use_sightings": False}),
    "classic": ("classic", {}),
}


def odd_clips(data, every=1):
    for path in sorted(data.glob("video/*[13579].mp4"))[::every]:
        frames, fps = clips.read_clip(path)
        labels = json.loads(gzip.decompress(path.with_suffix(".json.gz").read_bytes()))
        yield clips.Clip(list(zip(frames, labels, strict=True)), fps)


def main():
    cv2.setNumThreads(1)
    data, unusual.labelled_clips = Path(sys.argv[2]), odd_clips
    suites = {
        name: lambda condition=condition: (clips.under(condition, one) for one in odd_clips(data))
        for name, condition in CONDITIONS.items()
    } | {name: lambda make=make: make(data) for name, make in unusual.UNUSUAL.items()}
    for name in sys.argv[3:] or VARIANTS:
        profile, switches = VARIANTS[name]
        system, wanted = Handloop(profile=profile), suites if profile == "hybrid" else ["clean"]
        system.tracker = partial(system.tracker, settings=Settings(**switches))
        f1 = {suite: clips.score_clips(system, suites[suite]())["f1"] for suite in wanted}
        for group, members in (("hard", [*CONDITIONS][1:]), ("unusual", unusual.UNUSUAL)):
            f1[group] = np.mean([f1.get(member, np.nan) for member in members])
        print(name, {suite: round(float(value), 3) for suite, value in f1.items()}, flush=True)


if __name__ == "__main__":
    main()
