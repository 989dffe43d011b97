"""The thesis's use of faces, votes and leaf priors, and its temporal tree."""

import math
from dataclasses import replace

import cv2
import numpy as np
from patching import afresh

from handloop.detection.forest import priors
from handloop.imaging.boxes import contain
from handloop.tracking.classic import history
from handloop.tracking.classic.follower import ClassicFollower
from handloop.tracking.classic.verdict import Thresholds
from handloop.tracking.cues import maps
from handloop.tracking.cues.maps import HAND, WINDOW
from handloop.tracking.cues.scene import Scene
from handloop.tracking.particles.filter import ParticleFilter
from handloop.training import temporal_tree

CELLS = np.indices((WINDOW, WINDOW))[::-1].reshape(2, -1).T + 0.5
FACE_MASK = cv2.circle(np.zeros((WINDOW, WINDOW), np.uint8), (WINDOW // 2,) * 2, HAND // 3, 1, -1)
TRIAL_S = 0.2
DETECT = ClassicFollower._detect


def share_faces(follower, *args):
    DETECT(follower, *args)
    follower._scene.faces = follower._faces._boxes


def damping(factor, spare_track):
    def damped(scene, frame, box, speed, window=Scene.window):
        own = window(scene, frame, box, speed)
        points = own.origin + own.step * CELLS
        on_face = contain(scene.faces, points).any(axis=0)
        if spare_track:
            on_face &= ~contain(box[None], points)[0]
        factors = np.where(on_face, factor, 1).reshape(WINDOW, WINDOW).astype(np.float32)
        return replace(own, likelihood=own.likelihood * factors)

    return {ClassicFollower: {"_detect": share_faces}, Scene: {"window": damped}}


def colours_from_face(follower, frame, *args):
    DETECT(follower, frame, *args)
    scene, faces = follower._scene, follower._faces._boxes
    if len(faces) and not scene.colours.slow.any():
        scene.colours.learn([(scene.window(frame, faces[0], 0).cells, FACE_MASK)], math.inf)


def on_trial(thresholds, one, awaited, blind, now_s, judge=Thresholds.judge):
    if now_s - one.born_s >= TRIAL_S:
        judge(thresholds, one, awaited, blind, now_s)


def five_terms(features, terms=temporal_tree._terms):
    return terms(features)[:, :5]


def grown_on_tracks(features, on_hand, weights, seed):
    rows = np.repeat(np.arange(len(features)), weights.astype(int))
    return temporal_tree._copying(features[rows], on_hand[rows].astype(float), seed)


CHANGES = {
    "faces damped by half": damping(0.5, False),
    "faces damped to a fifth": damping(0.2, False),
    "faces damped to a fifth, but not under a track": damping(0.2, True),
    "colours start from the face": {ClassicFollower: {"_detect": colours_from_face}},
    "no floor under the votes": {maps: {"VOTE_FLOOR": 0.0} | afresh(maps, "_multiply")},
    "leaf priors as printed": {priors: {"NEUTRAL_S": 1e-9, "FLOOR": 0, "HALF_LIFE_S": math.inf}},
    "the detector does not turn the arm": {ParticleFilter: {"orient": lambda _, arm: None}},
    "a trial before confirming": {Thresholds: {"judge": on_trial}},
}
TREE_CHANGES = {
    "all frames count alike": {history: {"RECENT_S": math.inf}},
    "five features": {temporal_tree: {"_terms": five_terms}},
    "grown on the tracks": {temporal_tree: {"fit_temporal_tree": grown_on_tracks, "LEAVES": 30}},
}
