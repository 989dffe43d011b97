"""How often the hands in HaGRID's photos read as a pinch."""

import json
from collections import defaultdict

import cv2

import handloop
from handloop.gestures.shape import read_shape
from handloop.gestures.view import View
from handloop.imaging.boxes import as_boxes, ious

CLASSES = "ok", "palm", "stop", "fist"


def pinch_readings(data, split, most=None):
    """For each class, whether each labelled hand that is found (IoU 0.5) reads as a pinch."""
    folder, detector, readings = data / "stills/hagrid", handloop.Detector(), defaultdict(list)
    for photo in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
        for hand in photo["hands"] if photo["split"] == split else ():
            if hand.get("gesture") not in CLASSES or len(readings[hand["gesture"]]) == most:
                continue
            image = cv2.imread(str(folder / photo["image"]))
            found = detector.detect(image)
            overlaps = ious(as_boxes([hand["box"]]), as_boxes([one.box for one in found]))
            if overlaps.max(initial=0) >= 0.5:
                best = found[overlaps.argmax()]
                view = View(image.shape[1], image.shape[0], False)
                shape = read_shape(best, view)
                readings[hand["gesture"]].append(shape.pinched)
    return readings
