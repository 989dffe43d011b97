"""The thesis's experiment: start a track on each labelled hand, and see how long it stays there."""

import gzip
import json
from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from handloop.detection.forest.survey import Survey
from handloop.detection.sighting import Sighting
from handloop.flow.estimator import FlowEstimator
from handloop.imaging.boxes import centre_and_size, overlap, sizes
from handloop.imaging.frame import Frame
from handloop.tracking.classic.follower import ClassicFollower
from handloop.tracking.classic.track import FilteredTrack
from handloop.tracking.clock import Clock
from handloop.tracking.cues.scene import Scene
from handloop.tracking.stopwatch import Stopwatch
from handloop.tracking.track import State
from handloop_client import Video

LOST_IOU, LOST_S = 0.2, 0.15  # for so long in view; the thesis calls an IoU of 0.2 still tracked
UNLABELLED_S = 0.3  # after which a hand has left, and its track is dropped without blame
STEADY = 1.3  # the most by which the size of a hand's label changes in four frames
PALETTE = np.uint8([(0, 0, 0), (60, 70, 80), (130, 110, 90), (40, 90, 50), (170, 170, 160)])
SPOTS = np.random.default_rng(0).uniform(-0.45, 0.45, (9, 2))


@dataclass(frozen=True)
class Clip:
    """Frames at working size, and for each the labelled boxes by side."""

    images: list
    boxes: list
    fps: float

    @classmethod
    def read(cls, path):
        labels = json.loads(gzip.decompress(path.with_suffix(".json.gz").read_bytes()))
        images, boxes = [], []
        for shot, label in zip(Video(path), labels, strict=True):
            frame, hands = Frame(shot.image), label["hands"] if label else []
            images.append(frame.image)
            scale = np.tile(frame.to_source, 2)
            boxes.append({hand["side"]: np.float32(hand["box"]) / scale for hand in hands})
        return cls(images, boxes, (len(images) - 1) / shot.time_s)


def plain(clip):
    return [np.zeros(image.shape[:2], np.uint8) for image in clip.images]


def disc(clip):
    """Once a second, a spotted disc of 1.5 hand sizes passes over a hand, at 4 sizes a second."""
    masks = plain(clip)
    for turn, middle in enumerate(range(round(0.8 * clip.fps), len(masks), round(clip.fps))):
        if boxes := list(clip.boxes[middle].values()):
            x, y, size = centre_and_size(boxes[turn % len(boxes)])
            for index, mask in enumerate(masks):
                along = 4 * size * (index - middle) / clip.fps * (-1) ** turn
                if abs(along) < 2 * size:
                    centre = round(x + along), round(y)
                    cv2.circle(mask, centre, round(0.75 * size), 1, -1)
                    for n, (u, v) in enumerate(SPOTS * size + centre):
                        cv2.circle(mask, (round(u), round(v)), round(0.11 * size), 2 + n % 3, -1)
    return masks


def pillar(clip):
    """A quarter of the picture wide, it hides each hand and its arm for half a second."""
    masks = plain(clip)
    for index, mask in enumerate(masks):
        across = np.linspace(0, 1, mask.shape[1]) - 0.5 * index / clip.fps
        mask[:, across % 1.25 >= 1] = 1
    return masks


class NoDetector:
    priors = None

    def survey(self, frame, query):
        return Survey([])

    def learn(self, hands, undecided, elapsed_s):
        """There are no leaves to teach."""


class Unjudged(ClassicFollower):
    """Follows the tracks that it is given, and neither starts nor ends any."""

    def _judge(self, *_):
        self.filtered = [one for one in self.filtered if one.track.id]


def follow(clip, occluder, settings, seed=0, detector=None):
    """Counts of `starts`, `lost`, labelled `frames`, their summed `iou`, and `hits` at 0.5.

    A track that is lost starts again on the true box, as in the VOT challenge.
    """
    rng, clock, count = np.random.default_rng(seed), Clock(), Counter()
    scene = Scene(None, FlowEstimator(), rng)
    follower = Unjudged(detector or NoDetector(), scene, None, settings, Stopwatch(), rng)
    tracks, last, astray_s = {}, {}, {}
    for index, (image, mask) in enumerate(zip(clip.images, occluder(clip), strict=True)):
        shown = cv2.copyTo(PALETTE.take(mask, axis=0), mask, image.copy()) if mask.any() else image
        frame, now_s = Frame(shown, relight=True), index / clip.fps
        if index == 0:
            scene.restart(frame)
        clock.tick(now_s)
        hidden = {side: _share(mask, box) for side, box in clip.boxes[index].items()}
        for side, box in clip.boxes[index].items():
            if side in tracks and not overlap(last[side][0], box):
                del tracks[side]  # the labels' sides have swapped, which is no fault of the track
            last[side], whole = (box, now_s), not hidden[side] and frame.share_in_view(box) > 0.95
            if side not in tracks and whole and _is_steady(clip, index, side):
                count["starts"] += 1
                one = tracks[side] = FilteredTrack(Sighting(box, 0.5), clock.now_s, rng)
                one.track.id, one.track.state, astray_s[side] = count["starts"], State.OBSERVED, 0
        follower.filtered = list(tracks.values())
        follower.follow(frame, clock, False)
        scene.remember(frame)
        for side, box in clip.boxes[index].items():
            if side in tracks and tracks[side].born_s < clock.now_s:
                iou = overlap(_in_view(tracks[side].track.box, frame), _in_view(box, frame))
                count.update(frames=1, iou=iou, hits=iou >= 0.5)
                in_view_s = (hidden[side] < 0.2) / clip.fps
                astray_s[side] = (astray_s[side] + in_view_s) * (iou < LOST_IOU)
                if astray_s[side] >= LOST_S:
                    count["lost"] += 1
                    del tracks[side]
        tracks = {side: one for side, one in tracks.items() if now_s - last[side][1] < UNLABELLED_S}
    return count


def _in_view(box, frame):
    return box.clip(0, np.float32([frame.width, frame.height] * 2))


def _share(mask, box):
    x0, y0, x1, y1 = box.clip(0).astype(int)
    return (mask[y0 : y1 + 1, x0 : x1 + 1] > 0).mean()


def _is_steady(clip, index, side):
    """A hand's first label is often of a part of it, so a start must agree with the next ones."""
    later = [boxes.get(side) for boxes in clip.boxes[index : index + 4]]
    if any(box is None for box in later):
        return False
    sides = sizes(np.array(later))
    return sides.max() < STEADY * sides.min()
