"""The thesis's cue maps and particle filter."""

import numpy as np
from patching import afresh

from handloop.imaging.boxes import contain
from handloop.tracking.classic import blobs, track
from handloop.tracking.cues import maps
from handloop.tracking.cues.palette import Palette
from handloop.tracking.particles import arm_partition, shift
from handloop.tracking.particles import filter as particles

FLOORS = "FOREGROUND_FLOOR", "DYNAMIC_FLOOR", "MOTION_FLOOR"
BY_COLOUR = "ARM_BY_SKIN", "ARM_BY_LIKELIHOOD", "AHEAD_BY_SKIN", "AHEAD_BY_LIKELIHOOD"


def mean_flow(flow, box):
    found = shift.flow_shift(flow, box)
    return found and (flow.vectors[contain(box[None], flow.points)[0]].mean(axis=0), found[1])


def by_importance(rows, weights, noise, elapsed_s, *evidence, sample=particles._sample_places):
    """Weigh each particle by its motion model over its proposal, and by the blob alone."""
    place, velocity, extent, variance = np.split(rows[:, : particles.ARM].copy(), 4, axis=1)
    earlier, means, unshaken = weights.copy(), rows.copy(), noise * (np.arange(6) >= 2)
    sample(means, weights.copy(), unshaken, elapsed_s, *evidence)
    sample(rows, weights, noise, elapsed_s, *evidence)
    deviations = np.abs((rows - means)[:, :2] / noise[:, :2])
    swerve = particles.SWERVE * elapsed_s * np.hypot(*velocity.T)
    process = (swerve + particles.WANDER * np.sqrt(elapsed_s * extent.prod(axis=1))) ** 2
    variance += process[:, None]
    misses = (rows[:, :2] - place - elapsed_s * velocity) ** 2 / variance
    logs = (np.log(deviations) + (noise[:, :2] ** 2 - misses - np.log(variance)) / 2).sum(axis=1)
    logs += np.log(earlier + 1e-300) + [particles._log_blob(row, evidence[3]) for row in rows]
    logs[:: particles.JUMP_EVERY] += np.log(particles.JUMPS_PER_S * elapsed_s)
    particles._normalise(logs, weights)


CHANGES = {
    "sigma of 2/3": {track: {"BLOB_SIGMA": 2 / 3}},
    "velocity is the last step": {
        particles: {"INERTIA_S": 1e-6} | afresh(particles, "_sample_places")
    },
    "importance weights": {particles: {"_sample_places": by_importance}},
    "mean flow": {track: {"flow_shift": mean_flow}},
    "no jumps": {particles: {"JUMPS_PER_S": 0.0} | afresh(particles, "_sample_places")},
    "no floors": {maps: dict.fromkeys(FLOORS, 0.0) | afresh(maps, "_multiply")},
    "maps at working size": {maps: {"COARSE": 1} | afresh(maps, "_multiply"), blobs: {"COARSE": 1}},
    "no colours of its own": {Palette: {"applied": lambda _, window, elapsed_s: window}},
    "arm by context alone": {arm_partition: dict.fromkeys(BY_COLOUR, 0.0)},
}
