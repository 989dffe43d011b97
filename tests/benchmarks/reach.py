"""Recall by hand size and skin tone, and jitter beside lag. See docs/benchmarks.md.

Usage: reach.py DATA_FOLDER
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

import handloop
from handloop.evaluation.synthetic import Person, Placement, Scene, ScriptedHand, make_scene
from handloop.imaging.boxes import as_boxes, extents, ious
from handloop.tracking.life.smoothing import OneEuro


def hit(truth, found):
    return ious(as_boxes(truth), as_boxes([one.box for one in found])).max(initial=0) >= 0.5


def show(title, groups):
    print(
        title, {key: f"{np.mean(hits):.2f} of {len(hits)}" for key, hits in sorted(groups.items())}
    )


def typology_angle(image, landmarks):
    """The individual typology angle of the palm, in degrees: lower is darker, as lit."""
    mask = np.zeros(image.shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(np.int32(landmarks)[[0, 5, 9, 13, 17]]), 1)
    colour = np.float32([[cv2.mean(image, mask)[:3]]]) / 255
    lightness, _, yellowness = cv2.cvtColor(colour, cv2.COLOR_BGR2Lab)[0, 0]
    return np.degrees(np.arctan2(lightness - 50, max(yellowness, 1e-3)))


def photos(folder):
    detector, by_size, by_tone = handloop.Detector(), defaultdict(list), defaultdict(list)
    for entry in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
        if entry["split"] == "test":
            image = cv2.imread(str(folder / entry["image"]))
            found = detector.detect(image)
            for hand in (hand for hand in entry["hands"] if hand["by"] == "human"):
                longer = extents(as_boxes(hand["box"])).max()
                by_size[int(np.digitize(longer, [24, 32, 48, 80]))].append(hit(hand["box"], found))
                if "landmarks" in hand:
                    tone = np.digitize(typology_angle(image, hand["landmarks"]), [-30, 10, 41])
                    by_tone[int(tone)].append(hit(hand["box"], found))
    show("photos by size (under 24, 32, 48, 80 px, more)", by_size)
    show("photos by tone (under -30, 10, 41 degrees, more)", by_tone)


def recall(scene, scale=1.0):
    tracker, hits = handloop.Tracker(), []
    warp = np.array([[scale, 0, 320 * (1 - scale)], [0, scale, 240 * (1 - scale)]])
    for shot in scene.shots(fps=15):
        soft = cv2.GaussianBlur(shot.image, (0, 0), 0.4 / scale)
        image = cv2.warpAffine(soft, warp, (640, 480), borderValue=(110, 110, 110))
        found = tracker.update(image, shot.time_s).hands
        hits += [hit(scale * np.array(h.box) + np.tile(warp[:, 2], 2), found) for h in shot.hands]
    return hits


def rendered():
    by_size, by_tone = defaultdict(list), defaultdict(list)
    for seed in range(10, 14):
        scene = make_scene("wave", seed, duration_s=1.5)
        for pixels in (40, 30, 24, 18, 14):
            by_size[pixels] += recall(scene, pixels / 100)  # its hands are about 100 px long
        for skin in (0.0, 0.33, 0.67, 1.0):
            person = Person(scene.people[0].hands, skin=skin)
            by_tone[skin] += recall(Scene(seed, duration_s=1.5, people=(person,)))
    show("rendered by length in px", by_size)
    show("rendered by tone (0 lightest)", by_tone)


def steadiness():
    def landmarks(path, seed):
        scene = Scene(seed, duration_s=2, people=(Person((ScriptedHand("left", path),)),))
        tracker = handloop.Tracker()
        return np.array(
            [tracker.update(s.image, s.time_s).hands[0].landmarks for s in scene.shots(30)]
        )

    jitters, lags = [], []
    for seed in range(10, 14):
        rest = landmarks(Placement(460, 230), seed)[15:]
        jitters.append(np.linalg.norm(rest - rest.mean(axis=0), axis=2).mean())
        # Out and back at one speed: a fixed offset cancels, and the lag is left.
        x = landmarks(lambda t: Placement(520 - 100 * abs(t - 1), 230), seed)[:, :, 0].mean(axis=1)
        lags.append((x[35:55] - x[25:5:-1]).mean() / 2 / 100)
    return f"jitter {np.mean(jitters):.2f} px, lag {1e3 * np.mean(lags):.0f} ms at 100 px/s"


if __name__ == "__main__":
    cv2.setNumThreads(1)
    print("smoothed:", steadiness())
    with patch.object(OneEuro, "smooth", lambda self, points, *_: points):
        print("unsmoothed:", steadiness())
    rendered()
    photos(Path(sys.argv[1]) / "stills" / "hagrid")
