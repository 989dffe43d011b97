"""Recordings of people, played through the tracker and scored by their labels."""

import json
from collections import Counter

import cv2

import handloop


def frames_of(path):
    capture = cv2.VideoCapture(str(path))
    while (frame := capture.read()[1]) is not None:
        yield frame, (capture.get(cv2.CAP_PROP_POS_FRAMES) - 1) / capture.get(cv2.CAP_PROP_FPS)


def labels_of(data):
    lines = (data / "gestures/labels.jsonl").read_text().splitlines()
    return {label["clip"].removesuffix(".mp4"): label for label in map(json.loads, lines)}


def score(data, label, profile="hybrid"):
    """Counts of `swipes`, `fired`, `false_swipes`, `false_clicks` and `seconds`."""
    tracker, awaited = handloop.Tracker(profile), list(label["swipes"])
    counts = Counter(swipes=len(awaited))
    for index, (frame, time_s) in enumerate(frames_of(data / "gestures" / label["clip"])):
        now_s = counts["seconds"] = label["times_s"][index] if "times_s" in label else time_s
        for event in tracker.update(frame, now_s).events:
            if event.kind == "pinch_up":
                counts["false_clicks"] += not any(a <= now_s <= b for a, b in label["may_click"])
            elif event.kind == "swipe":
                due = next((s for s in awaited if s["from_s"] <= now_s <= s["to_s"]), None)
                right = due is not None and due["direction"] == event.direction
                counts["fired" if right else "false_swipes"] += 1
                if right:
                    awaited.remove(due)
    return counts
