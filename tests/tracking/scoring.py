"""Run a tracker over a rendered scene, and say which ID was on each true hand."""

from functools import lru_cache

import handloop
from handloop.evaluation.synthetic import make_scene
from handloop.imaging.boxes import as_boxes, ious


@lru_cache(maxsize=2)
def shots(kind, seed=1, fps=30, duration_s=4.0):
    return list(make_scene(kind, seed, duration_s=duration_s).shots(fps=fps))


def run(frames, profile, change=lambda shot: shot.image, **options):
    tracker = handloop.Tracker(profile, **options)
    return [tracker.update(change(shot), shot.time_s) for shot in frames]


def on(true_hand, result, min_iou=0.4):
    """The reported hand that overlaps a true one best, if any does well enough."""
    overlaps = ious(as_boxes(true_hand.box), as_boxes([hand.box for hand in result.hands]))[0]
    return result.hands[overlaps.argmax()] if overlaps.max(initial=0) >= min_iou else None


def ids(frames, results, index=0):
    """The ID on a true hand, or None, in each frame that shows it clear and apart."""
    seen = []
    for shot, result in zip(frames, results, strict=True):
        true_hand = shot.hands[index]
        overlaps = ious(as_boxes(true_hand.box), as_boxes([hand.box for hand in shot.hands]))
        if true_hand.visible > 0.95 and (overlaps > 0.15).sum() == 1:
            hand = on(true_hand, result)
            seen.append(hand and hand.id)
    return seen


def assert_held(frames, results, share=0.8):
    """Every true hand has one ID of its own, for most of the time that it can be seen."""
    owners = []
    for index in range(len(frames[0].hands)):
        seen = ids(frames, results, index)
        assert len(set(seen) - {None}) == 1, seen
        assert seen.count(None) <= (1 - share) * len(seen), seen
        owners += set(seen) - {None}
    assert len(set(owners)) == len(owners)
