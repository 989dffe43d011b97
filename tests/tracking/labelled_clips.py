"""Play the real clips through a tracker, and score it on their labels."""

import cv2
import numpy as np

import handloop
from handloop.imaging.boxes import as_boxes, ious
from handloop.training.clips import Truth, labelled_frames


def frames_of(data, name):
    return list(labelled_frames(data / "video" / f"{name}.mp4"))


def track(frames, profile="hybrid", **options):
    tracker = handloop.Tracker(profile, **options)
    return [tracker.update(image, time_s) for image, time_s, *_ in frames]


def hand_on(box, result, least=0.5):
    overlaps = ious(as_boxes(box), as_boxes([hand.box for hand in result.hands]))[0]
    return result.hands[overlaps.argmax()] if overlaps.max(initial=0) >= least else None


def f1(pairs):
    """Of (reported boxes, Truth) pairs."""
    hits = reported = labelled = 0
    for boxes, truth in pairs:
        labelled += len(truth.boxes)
        for box in as_boxes(boxes):
            on_hand, truth = truth.is_on_hand(box), truth.without(box)
            hits, reported = hits + bool(on_hand), reported + (on_hand is not None)
    return 2 * hits / (reported + labelled)


def f1_on(clips, profile="hybrid"):
    return f1(
        ([hand.box for hand in result.hands], truth)
        for frames in clips
        for (*_, truth), result in zip(frames, track(frames, profile), strict=True)
        if truth
    )


def placed(frame, size, left, top, scale=1.0):
    """A labelled frame, moved onto a larger grey one."""
    image, time_s, truth = frame
    if scale != 1:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    shift = np.float32([[1, 0, left], [0, 1, top]])
    image = cv2.warpAffine(image, shift, size, flags=cv2.INTER_NEAREST, borderValue=(90, 100, 95))
    if truth:
        boxes, ignore = (as_boxes(b * scale + [left, top] * 2) for b in (truth.boxes, truth.ignore))
        truth = Truth(boxes, ignore, [])
    return image, time_s, truth
