"""Three ways to score changes on the even-numbered clips. Each yields names and figures."""

from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from patching import applied
from true_starts import Clip, disc, follow

import handloop
from handloop.imaging.boxes import as_boxes
from handloop.imaging.frame import Frame
from handloop.tracking.settings import Settings
from handloop.training import temporal_tree
from handloop.training.clip_trouble import moved
from handloop.training.clips import has_hands, labelled_frames, training_clips


def from_true_starts(data, changes):
    clips = [Clip.read(path) for path in training_clips(data) if has_hands(path)]
    for name, change in changes.items():
        with applied(change):
            count = sum((follow(clip, disc, Settings()) for clip in clips), Counter())
        yield name, f"lost {count['lost']}, IoU {count['iou'] / count['frames']:.3f}"


def whole_tracker(data, changes):
    for name, change in changes.items():
        with applied(change):
            yield name, _figures(_tracked(training_clips(data)))


def by_folds(data, changes):
    """Every second clip is scored by a temporal tree that was fitted on the others."""
    clips, cached = training_clips(data), {temporal_tree: {"labelled_frames": _shots}}
    for name, change in changes.items():
        count = Counter()
        for fold in range(2):
            with applied(cached), applied(change), TemporaryDirectory() as folder:
                models = Path(folder)
                temporal_tree.train_temporal_tree(clips[1 - fold :: 2], models, 0).save(models)
                count += _tracked(clips[fold::2], models)
        yield name, _figures(count)


@cache
def _shots(clip):
    """At working size, so that all the clips fit in memory."""
    shots = []
    for image, time_s, truth in labelled_frames(clip):
        frame = Frame(image)
        shrink = np.eye(2, 3) / frame.to_source[:, None]
        shots.append(
            (frame.image, time_s, truth and moved(truth, shrink, frame.width, frame.height))
        )
    return shots


def _tracked(clips, models=None, seed=0):
    count = Counter()
    for clip in clips:
        tracker = handloop.Tracker("classic", models=models, seed=seed)
        for image, time_s, truth in _shots(clip):
            boxes = as_boxes([hand.box for hand in tracker.update(image, time_s).hands])
            if not has_hands(clip):
                count.update(empty=1, alarms=len(boxes) > 0)
            elif truth:
                count["labels"] += len(truth.boxes)
                for box in boxes:
                    on_hand, truth = truth.is_on_hand(box), truth.without(box)
                    count.update(hits=on_hand is True, reports=on_hand is not None)
    return count


def _figures(count):
    f1 = 2 * count["hits"] / (count["reports"] + count["labels"])
    return f"F1 {f1:.3f}, false alarms in {count['alarms'] / count['empty']:.3f} of empty frames"
