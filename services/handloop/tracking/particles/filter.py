"""A particle filter with partitioned sampling and a Kalman proposal (thesis ch. 4, 3.2 to 3.4)."""

import math
from dataclasses import dataclass

import numpy as np

from handloop.imaging.arrays import Boxes, Doubles, FloatImage, Floats
from handloop.imaging.boxes import around, centres, extents, sizes
from handloop.imaging.compiler import kernel
from handloop.tracking.cues.maps import Window
from handloop.tracking.particles.arm_partition import sample_arms

COUNT = 50
# A particle's row: its place, velocity, extent and Kalman variance, each as x then y; its arm.
PLACE, VELOCITY, EXTENT, VARIANCE, ARM = 0, 2, 4, 6, 8
WANDER = 0.7  # hand sizes of unforeseen movement in a second, growing with the root of time
SWERVE = 0.5  # of the foreseen movement, as further noise
STRETCH = 0.3  # the same as WANDER for log width and log height
SWING = 1.2  # and for the arm, in radians
INERTIA_S = 0.03  # a particle's velocity is its movement, smoothed over this long
STEADY_S = 0.08  # and the track's is their mean, smoothed over this long
SIZE_BY_BLOB = 0.25  # a hand fills half its box, so at full weight the box shrinks to the palm
UNKNOWN = 1e6  # the standard deviation of a measurement that was not made

Blob = tuple[Doubles, Floats, float, float]
"""A window's `summed_moments`, origin and step, and the likelihood's sigma."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """One frame's measurements for a track, in working pixels. Errors are standard deviations."""

    window: Window
    blob_sigma: float
    mean_shift: bool
    shift: Floats
    """(2,) movement by optical flow."""
    shift_error: Floats
    box: Boxes
    """(4,) from the detector."""
    box_error: float
    hint: Floats
    """(2,) the hand's centre by its context."""
    hint_error: Floats


class ParticleFilter:
    """One track's belief about its box.

    Attributes:
        box: The mean of the posterior.
        velocity: (2,) in working pixels a second.
        spread: The Frobenius norm of the particles' covariance, over the hand's area.
    """

    def __init__(self, box: Boxes, rng: np.random.Generator) -> None:
        self._rng, self._arm_rng = rng, rng.spawn(1)[0]
        self.particles = np.zeros((COUNT, 9))
        self.particles[:, ARM] = np.linspace(0, math.tau, COUNT, endpoint=False)
        self.weights = np.full(COUNT, 1 / COUNT)
        self.velocity = np.zeros(2, np.float32)
        self.restart(box)

    def restart(self, box: Boxes) -> None:
        """Put the particles round a box. They keep their velocities."""
        error = 0.05 * sizes(box)
        noise = self._rng.standard_normal((COUNT, 2))
        self.particles[:, PLACE : PLACE + 2] = centres(box) + error * noise
        self.particles[:, EXTENT : EXTENT + 2] = extents(box)
        self.particles[:, VARIANCE : VARIANCE + 2] = error**2
        self.weights[:] = 1 / COUNT
        self.box, self.spread = box, 0.0

    def coast(self, factor: float) -> None:
        """Give every particle the steady velocity, slowed, in place of its own last step."""
        self.velocity = self.velocity * np.float32(factor)
        self.particles[:, VELOCITY : VELOCITY + 2] = self.velocity

    def step(self, evidence: Evidence, elapsed_s: float) -> None:
        window = evidence.window
        blob = summed_moments(window.likelihood), window.origin, window.step, evidence.blob_sigma
        flow, seen = (evidence.shift, evidence.shift_error), (evidence.box, evidence.box_error)
        noise, (first, second) = self._rng.standard_normal((COUNT, 4)), self._rng.random(2)
        state = self.particles, self.weights
        hint = evidence.hint, evidence.hint_error
        _sample_places(*state, noise, elapsed_s, flow, seen, hint, blob, evidence.mean_shift)
        _resample(*state, first)
        _sample_extents(*state, noise, elapsed_s, seen, blob)
        mean, self.spread = _summary(*state)
        self.box = around(mean[PLACE : PLACE + 2], mean[EXTENT : EXTENT + 2])
        change = mean[VELOCITY : VELOCITY + 2] - self.velocity
        self.velocity = self.velocity + np.float32(1 - math.exp(-elapsed_s / STEADY_S)) * change
        if 1 / (self.weights @ self.weights) < COUNT / 2:  # the effective sample size
            _resample(*state, second)

    def turn_arms(self, likelihoods: Doubles, elapsed_s: float) -> float:
        """The third partition: take in how likely each direction is, and return the mean arm."""
        swing = SWING * math.sqrt(elapsed_s)
        return sample_arms(
            self.particles[:, ARM], self.weights, likelihoods, swing, self._arm_rng.random(2)
        )


@kernel
def summed_moments(likelihood: FloatImage) -> Doubles:
    """(H + 1, W + 1, 5) summed-area tables of a map times 1, x, y, x squared and y squared."""
    table = np.zeros((likelihood.shape[0] + 1, likelihood.shape[1] + 1, 5))
    for j in range(likelihood.shape[0]):
        mass = first = second = 0.0
        for i in range(likelihood.shape[1]):
            value, x, y = likelihood[j, i], i + 0.5, j + 0.5
            mass, first, second = mass + value, first + value * x, second + value * x * x
            for k, total in enumerate((mass, first, mass * y, second, mass * y * y)):
                table[j + 1, i + 1, k] = table[j, i + 1, k] + total
    return table


@kernel
def _box_sum(table: Doubles, k: int, x: float, y: float, width: float, height: float) -> float:
    rows, columns = table.shape[0] - 1, table.shape[1] - 1
    x0, x1 = min(max(round(x - width / 2), 0), columns), min(max(round(x + width / 2), 0), columns)
    y0, y1 = min(max(round(y - height / 2), 0), rows), min(max(round(y + height / 2), 0), rows)
    return table[y1, x1, k] - table[y1, x0, k] - table[y0, x1, k] + table[y0, x0, k]


@kernel
def blob_response(table: Doubles, x: float, y: float, width: float, height: float) -> float:
    """How much a box outshines a ring of the same area round it, -1 to 1 (eq. 3.35)."""
    inner = _box_sum(table, 0, x, y, width, height)
    outer = _box_sum(table, 0, x, y, math.sqrt(2) * width, math.sqrt(2) * height)
    return min(max((2 * inner - outer) / (width * height), -1.0), 1.0)


@kernel
def _log_blob(own: Doubles, blob: Blob) -> float:
    table, origin, step, sigma = blob
    x, y = (own[PLACE] - origin[0]) / step, (own[PLACE + 1] - origin[1]) / step
    response = blob_response(table, x, y, own[EXTENT] / step, own[EXTENT + 1] / step)
    return -0.5 * ((1 - response) / sigma) ** 2


@kernel
def _fuse(mean: float, variance: float, measured: float, noise: float) -> tuple[float, float]:
    """One Kalman update (eq. 3.46 to 3.49)."""
    gain = variance / (variance + noise)
    return mean + gain * (measured - mean), (1 - gain) * variance


@kernel
def _log_normal(offset: float, variance: float) -> float:
    return -0.5 * (offset * offset / variance + math.log(variance))


@kernel
def _sample_places(
    particles: Doubles,
    weights: Doubles,
    noise: Doubles,
    elapsed_s: float,
    flow: tuple[Floats, Floats],
    sighting: tuple[Boxes, float],
    context: tuple[Floats, Floats],
    blob: Blob,
    mean_shift: bool,
) -> None:
    """Draw each place from its own Kalman posterior, and weigh it by eq. 3.52."""
    (shift, shift_error), (box, box_error), (table, origin, step, _) = flow, sighting, blob
    hint, hint_error = context
    logs, mean, variance = np.empty(COUNT), np.empty(2), np.empty(2)
    for n in range(COUNT):
        own = particles[n]
        size = math.sqrt(own[EXTENT] * own[EXTENT + 1])
        travel = elapsed_s * math.hypot(own[VELOCITY], own[VELOCITY + 1])
        process = (SWERVE * travel + WANDER * size * math.sqrt(elapsed_s)) ** 2
        for axis in range(2):
            place = own[PLACE + axis]
            ahead, doubt = place + elapsed_s * own[VELOCITY + axis], own[VARIANCE + axis] + process
            ahead, doubt = _fuse(ahead, doubt, place + shift[axis], shift_error[axis] ** 2)
            ahead, doubt = _fuse(ahead, doubt, hint[axis], hint_error[axis] ** 2)
            seen = (box[axis] + box[axis + 2]) / 2
            mean[axis], variance[axis] = _fuse(ahead, doubt, seen, box_error**2)

        x, y = (mean[0] - origin[0]) / step, (mean[1] - origin[1]) / step
        width, height = own[EXTENT] / step, own[EXTENT + 1] / step
        mass = _box_sum(table, 0, x, y, width, height)
        logs[n] = math.log(weights[n] + 1e-300)
        for axis in range(2):
            if mean_shift and mass > 1:
                centre = _box_sum(table, 1 + axis, x, y, width, height) / mass
                scatter = _box_sum(table, 3 + axis, x, y, width, height) / mass - centre**2
                mean[axis], variance[axis] = _fuse(
                    mean[axis],
                    variance[axis],
                    origin[axis] + step * centre,
                    step**2 * (scatter + 1),
                )
            drawn = mean[axis] + math.sqrt(variance[axis]) * noise[n, axis]
            moved = drawn - own[PLACE + axis]
            logs[n] += _log_normal(moved - elapsed_s * own[VELOCITY + axis], process)
            logs[n] -= _log_normal(drawn - mean[axis], variance[axis])
            # Flow, context and the detector are observations too. Left out of the likelihood,
            # their pull on the proposal would be just what the weights undo.
            logs[n] += _log_normal(drawn - hint[axis], hint_error[axis] ** 2)
            logs[n] += _log_normal(moved - shift[axis], shift_error[axis] ** 2)
            logs[n] += _log_normal(drawn - (box[axis] + box[axis + 2]) / 2, box_error**2)
            kept = math.exp(-elapsed_s / INERTIA_S)
            own[VELOCITY + axis] = kept * own[VELOCITY + axis] + (1 - kept) * moved / elapsed_s
            own[PLACE + axis], own[VARIANCE + axis] = drawn, min(variance[axis], process)
        logs[n] += _log_blob(own, blob)
    _normalise(logs, weights)


@kernel
def _sample_extents(
    particles: Doubles,
    weights: Doubles,
    noise: Doubles,
    elapsed_s: float,
    sighting: tuple[Boxes, float],
    blob: Blob,
) -> None:
    """The second partition. Its weight is what the new extent adds to the blob's likelihood."""
    box, box_error = sighting
    logs = np.empty(COUNT)
    for n in range(COUNT):
        own = particles[n]
        logs[n] = -_log_blob(own, blob)
        for axis in range(2):
            seen = box[axis + 2] - box[axis]
            mean, variance = _fuse(
                math.log(own[EXTENT + axis]),
                STRETCH**2 * elapsed_s,
                math.log(seen),
                (box_error / seen) ** 2,
            )
            own[EXTENT + axis] = max(math.exp(mean + math.sqrt(variance) * noise[n, 2 + axis]), 4)
        logs[n] = SIZE_BY_BLOB * (logs[n] + _log_blob(own, blob))
    _normalise(logs, weights)


@kernel
def _normalise(logs: Doubles, weights: Doubles) -> None:
    best, total = -1e300, 0.0
    for n in range(COUNT):
        best = max(best, logs[n])
    for n in range(COUNT):
        weights[n] = math.exp(logs[n] - best)
        total += weights[n]
    for n in range(COUNT):
        weights[n] /= total


@kernel
def _resample(particles: Doubles, weights: Doubles, offset: float) -> None:
    """Systematic resampling."""
    before = particles.copy()
    parent, reached = 0, weights[0]
    for n in range(COUNT):
        while reached < (n + offset) / COUNT and parent < COUNT - 1:
            parent += 1
            reached += weights[parent]
        for k in range(particles.shape[1]):
            particles[n, k] = before[parent, k]
    weights.fill(1 / COUNT)


@kernel
def _summary(particles: Doubles, weights: Doubles) -> tuple[Floats, float]:
    mean = np.zeros(particles.shape[1], np.float32)
    for n in range(COUNT):
        for k in range(len(mean)):
            mean[k] += weights[n] * particles[n, k]
    xx = xy = yy = 0.0
    for n in range(COUNT):
        x, y = particles[n, PLACE] - mean[PLACE], particles[n, PLACE + 1] - mean[PLACE + 1]
        xx, xy, yy = xx + weights[n] * x * x, xy + weights[n] * x * y, yy + weights[n] * y * y
    return mean, math.sqrt(xx * xx + 2 * xy * xy + yy * yy) / (mean[EXTENT] * mean[EXTENT + 1])
