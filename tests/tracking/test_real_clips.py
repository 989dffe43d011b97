"""Fails when accuracy on real pictures drops. Each gate lies a little under today's figure."""

import json
from random import Random

import cv2
import numpy as np
import pytest
from labelled_clips import f1, f1_on, frames_of, placed, track

import handloop
from handloop.imaging.boxes import as_boxes
from handloop.imaging.frame import Frame
from handloop.training.clip_trouble import Trouble
from handloop.training.clips import Truth, labelled_frames


@pytest.fixture(scope="module")
def clips(data):
    return [frames_of(data, clip.stem) for clip in sorted(data.glob("video/*[159].mp4"))]


@pytest.mark.parametrize(("profile", "least"), [("hybrid", 0.86), ("classic", 0.6)])
def test_f1_on_real_clips(clips, profile, least):
    assert f1_on(clips, profile) >= least


def test_f1_in_hard_conditions(clips):
    assert f1_on([*Trouble(Random(n)).over(one[:60])] for n, one in enumerate(clips)) >= 0.7


def test_rgb_passed_for_bgr_costs_little(clips):
    some = [frames[:40] for frames in clips[::2]]
    swapped = [[(image[..., ::-1], *rest) for image, *rest in frames] for frames in some]
    assert f1_on(swapped) > f1_on(some) - 0.08


def test_a_blue_light_that_comes_on_is_not_taken_for_rgb(data, caplog):
    frames = frames_of(data, "intel-asl-01")[:30]
    track([*frames[:10], *((image[..., ::-1], time_s) for image, time_s, _ in frames[10:])])
    assert "RGB" not in caplog.text
    track((image[..., ::-1], time_s) for image, time_s, _ in frames)
    assert caplog.text.count("read as RGB") == 1


def test_a_blue_face_mask_is_not_taken_for_rgb(data, caplog):
    frames, tracker = frames_of(data, "signvision-00")[:3], handloop.Tracker()
    tracker.update(*frames[0][:2])
    face = tracker.follower._faces.known[0]
    x, y, size = np.array([face.x, face.y, face.size]) * Frame(frames[0][0]).to_source[0]
    mask = (x, y + 0.2 * size), (0.9 * size, 0.66 * size), 0
    track((cv2.ellipse(image.copy(), mask, (215, 165, 110), -1), t) for image, t, _ in frames)
    assert "RGB" not in caplog.text


def test_far_hands_are_found_in_1080p(clips):
    far = ([placed(f, (1920, 1080), 200, 600, 0.5) for f in one[:40]] for one in clips[::3])
    assert f1_on(far) >= 0.7


def test_every_hand_of_six_people_is_followed(data):
    people = [frames_of(data, f"intel-asl-{number:02}") for number in (1, 5, 7, 9, 11, 15)]
    frames = []
    for shots in list(zip(*people, strict=False))[:30]:
        image = np.vstack([np.hstack([s[0] for s in shots[i : i + 3]]) for i in (0, 3)])
        height, width = shots[0][0].shape[:2]
        shifts = [[width * (n % 3), height * (n // 3)] * 2 for n in range(6)]
        whole = Truth(as_boxes([]), as_boxes([0, 0, width, height]), [])
        truths = [(s[2] or whole, shift) for s, shift in zip(shots, shifts, strict=True)]
        boxes = np.vstack([truth.boxes + shift for truth, shift in truths])
        ignore = np.vstack([truth.ignore + shift for truth, shift in truths])
        frames.append((image, shots[0][1], Truth(as_boxes(boxes), as_boxes(ignore), [])))
    assert f1_on([frames]) >= 0.75


@pytest.mark.parametrize(("profile", "most"), [("hybrid", 0.005), ("classic", 0.02)])
def test_talking_heads_are_not_hands(data, profile, most):
    clips = sorted(data.glob("nohands/*.mp4"))
    alarms = [bool(r.hands) for clip in clips for r in track(labelled_frames(clip), profile)]
    assert sum(alarms) <= most * len(alarms)


def test_f1_on_real_photos_and_each_hand_has_landmarks_and_a_side(data):
    folder, detector, pairs = data / "stills/hagrid", handloop.Detector(), []
    entries = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    for entry in [entry for entry in entries if entry["split"] == "test"][::6]:
        found = detector.detect(cv2.imread(str(folder / entry["image"])))
        assert all(hand.landmarks is not None and hand.side for hand in found)
        drawn = [hand["box"] for hand in entry["hands"] if hand["by"] == "human"]
        others = [hand["box"] for hand in entry["hands"] if hand["by"] != "human"]
        truth = Truth(as_boxes(drawn), as_boxes(others + entry["ignore"]), [])
        pairs.append(([hand.box for hand in found], truth))
    assert f1(pairs) >= 0.9
