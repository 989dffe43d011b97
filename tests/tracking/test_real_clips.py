"""Fails when accuracy drops on real clips. Each gate lies a little under today's figure."""

import gzip
import json

import pytest

import handloop
from handloop.imaging.boxes import as_boxes, covered, ious
from handloop_client import Video


@pytest.mark.parametrize(("profile", "least"), [("hybrid", 0.86), ("classic", 0.5)])
def test_f1_on_real_clips(data, profile, least):
    hits = reported = labelled = 0
    for clip in sorted(data.glob("video/*[159].mp4")):
        labels = json.loads(gzip.decompress(clip.with_suffix(".json.gz").read_bytes()))
        tracker = handloop.Tracker(profile)
        for frame, truth in zip(Video(clip), labels, strict=True):
            boxes = as_boxes([hand.box for hand in tracker.update(frame.image, frame.time_s).hands])
            if truth is not None:
                on_hand = ious(boxes, as_boxes([hand["box"] for hand in truth["hands"]])) >= 0.5
                excused = covered(boxes, as_boxes(truth["ignore"])).max(axis=1, initial=0) >= 0.4
                hits += min(on_hand.any(axis=0).sum(), on_hand.any(axis=1).sum())
                reported += (on_hand.any(axis=1) | ~excused).sum()
                labelled += len(truth["hands"])
    assert 2 * hits / (reported + labelled) >= least


@pytest.mark.parametrize(("profile", "most"), [("hybrid", 0.04), ("classic", 0.08)])
def test_talking_heads_are_not_hands(data, profile, most):
    alarms = []
    for clip in sorted(data.glob("nohands/*.mp4")):
        tracker = handloop.Tracker(profile)
        alarms += [bool(tracker.update(frame.image, frame.time_s).hands) for frame in Video(clip)]
    assert sum(alarms) <= most * len(alarms)
