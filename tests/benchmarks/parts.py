"""What each part of the tracker adds, on the odd-numbered clips. See docs/benchmarks.md.

Usage: parts.py SCORECARD_FOLDER DATA_FOLDER [NAME...]
"""

import dataclasses
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from handloop.detection.neural.finder import HybridFinder

import handloop
from handloop.detection.forest.finder import ForestFinder
from handloop.detection.neural.landmark_net import LandmarkNet
from handloop.detection.neural.networks import Networks
from handloop.detection.sighting import Query, Sighting
from handloop.imaging.boxes import centres
from handloop.tracking.particles.filter import UNKNOWN, ParticleFilter
from handloop.tracking.settings import SETTINGS

sys.path.append(sys.argv[1])
import scorecard


def no_filter(self, evidence, elapsed_s):
    """The box is the sighting's, or else the expected one."""
    self.velocity = (centres(evidence.box) - centres(self.box)) / np.float32(elapsed_s)
    self.box = evidence.box


def no_landmarks(self, image, guess, gains):
    """The proposal net's score stands in for the landmark net's."""
    return Sighting(guess.box, min(0.99, 1.6 * guess.score), guess.angle)


def forest_proposes(self, frame, motion, known, forest=ForestFinder(None)):  # noqa: B008
    found = forest.survey(frame, Query([], [], True, motion, False))
    return [Sighting(one.box, one.score + 0.2) for one in found.sightings], found.votes


def no_close_look(self, image, guess, gains):
    """With no first guess of the angle, the hand is taken to point up."""
    return Sighting(guess.box, 0.5, -np.pi / 2 if np.isnan(guess.angle) else guess.angle)


PRIOR = {"use_sightings": False, "use_mean_shift": False, "use_flow": False}
NO_COLOUR = {"blob_sigma": UNKNOWN, "use_mean_shift": False, "use_colour_learning": False}
NO_PROPOSALS = [
    (HybridFinder, "_propose", forest_proposes),
    (Networks, "look_closely", no_close_look),
]
VARIANTS = {
    "hybrid": ("hybrid", {}, []),
    "no-forest": ("hybrid", {"use_leaf_priors": False}, []),
    "no-flow": ("hybrid", {"use_flow": False}, []),
    "no-colour": ("hybrid", NO_COLOUR, []),
    "no-filter": ("hybrid", {}, [(ParticleFilter, "step", no_filter)]),
    "no-keyframes": ("hybrid", {"unchanged_fit": 2.0, "rest_s": 0.0}, []),
    "no-landmark-net": ("hybrid", {}, [(LandmarkNet, "read", no_landmarks)]),
    "no-proposal-net": ("hybrid", {}, NO_PROPOSALS),
    "prior": ("classic", PRIOR, []),
    "mean-shift": ("classic", PRIOR | {"use_mean_shift": True}, []),
    "mean-shift-flow": ("classic", {"use_sightings": False}, []),
    "classic": ("classic", {}, []),
}


class Timed:
    def __init__(self, profile, changes):
        self.profile, self.seconds = profile, []
        self.settings = dataclasses.replace(SETTINGS[profile], **changes)

    def start_tracking(self):
        tracker = handloop.Tracker(self.profile, settings=self.settings)

        def step(frame, time_s):
            start = time.process_time()
            hands = tracker.update(frame, time_s).hands
            self.seconds.append(time.process_time() - start)
            found = sys.modules["systems"].Found
            return [found(np.array(h.box), h.score, h.id, h.landmarks) for h in hands]

        return step


def main():
    cv2.setNumThreads(1)
    clips = sorted(Path(sys.argv[2]).glob("video/*[13579].mp4"))
    clean = scorecard.CONDITIONS["clean"]
    for profile in SETTINGS:  # so that no variant is charged for compiling
        scorecard.score_condition(Timed(profile, {}), clips[:1], clean)
    for name in sys.argv[3:] or VARIANTS:
        profile, changes, patches = VARIANTS[name]
        system = Timed(profile, changes)
        with ExitStack() as stack:
            for arguments in patches:
                stack.enter_context(patch.object(*arguments))
            row = scorecard.score_condition(system, clips, clean)
        figures = f"F1 {row['f1']:.3f}, IoU {row['iou']:.3f}"
        figures += f", switches {row['id_switches_per_1000']:.1f}"
        print(f"{name}: {figures}, {1e3 * np.mean(system.seconds):.1f} ms", flush=True)


if __name__ == "__main__":
    main()
