"""A particle filter with partitioned sampling and a Kalman proposal (thesis ch. 4, 3.2 to 3.4)."""

import math
from dataclasses import dataclass

import numpy as np

from handloop.imaging.arrays import Boxes, Doubles, FloatImage, Floats
from handloop.imaging.boxes import around, centres, extents, sizes
from handloop.imaging.compiler import kernel
from handloop.tracking.cues.maps import Window
from handloop.tracking.particles.arm_partition import Limb, sample_arms

COUNT = 50
# A particle's row: its place, velocity, extent and Kalman variance, each as x then y; its arm.
PLACE, VELOCITY, EXTENT, VARIANCE, ARM = 0, 2, 4, 6, 8
WANDER = 1.5  # hand sizes of unforeseen movement in a second, growing with the root of time
SWERVE = 0.5  # of the foreseen movement, as further noise
STRETCH = 0.25  # the same as WANDER for log width and log height
SQUARE_S, USUAL_S = 2.0, 0.33  # time constants with which a box returns to a square of its size
SIZE_ERROR = 0.1  # of that usual size, which the detector corrects
# Flow and context cannot say that a track has slipped, so some particles try places further off.
JUMPS_PER_S, JUMP, JUMP_ERROR, JUMP_EVERY = 0.12, 0.7, 0.3, 3  # the middle two in hand sizes
MODE_VARIANCE, JUMP_MODE_VARIANCE = 0.7, 0.1  # of mean shift's result, over the blob's scatter
SHIFTS = 2
ORIENTED = 0.3  # the least cosine between an arm and the line of its hand
INERTIA_S = 0.03  # a particle's velocity is its movement, smoothed over this long
STEADY_S = 0.08  # and the track's is their mean, smoothed over this long
SIZE_BY_BLOB = 0.18  # a hand fills half its box, so at full weight the box shrinks to the palm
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
    limb: Limb | None = None
    trust: float = 1.0
    """In the window, above 0. It is less than 1 while the hand is partly hidden."""


class ParticleFilter:
    """One track's belief about its box.

    Attributes:
        box: The mean of the posterior.
        velocity: (2,) in working pixels a second.
        arm: Radians from the hand to its elbow, once the evidence has had a `limb`.
        contrast: The `blob_response` of the box.
        spread: The Frobenius norm of the particles' covariance, over the hand's area.
    """

    def __init__(self, box: Boxes, rng: np.random.Generator) -> None:
        self._rng = rng
        self.arm: float | None = None
        self.contrast = 0.0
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
        self.box, self.spread, self._usual_size = box, 0.0, float(sizes(box))

    def orient(self, arm: float) -> None:
        """Give this direction to every particle whose arm is far from it. NaN changes nothing."""
        arms = self.particles[:, ARM]
        arms[np.cos(arms - arm) < ORIENTED] = arm

    def coast(self, factor: float) -> None:
        """Give every particle the steady velocity, slowed, in place of its own last step."""
        self.velocity = self.velocity * np.float32(factor)
        self.particles[:, VELOCITY : VELOCITY + 2] = self.velocity

    def step(self, evidence: Evidence, elapsed_s: float) -> None:
        window, trust = evidence.window, evidence.trust
        sigma = evidence.blob_sigma / trust
        blob = summed_moments(window.likelihood), window.origin, window.step, sigma
        flow, seen = (evidence.shift, evidence.shift_error), (evidence.box, evidence.box_error)
        noise, (first, second) = self._rng.standard_normal((COUNT, 6)), self._rng.random(2)
        state, hint = (self.particles, self.weights), (evidence.hint, evidence.hint_error)
        _sample_places(
            *state, noise, elapsed_s, flow, seen, hint, blob, trust * evidence.mean_shift
        )
        if evidence.limb:
            self.arm = self._turn_arms(window, evidence.limb, trust, elapsed_s)
        _resample(*state, first)
        if evidence.box_error < UNKNOWN:
            size = float(sizes(evidence.box))
            gain = 1 / (1 + (evidence.box_error / (SIZE_ERROR * size)) ** 2)
            self._usual_size += gain * (size - self._usual_size)
        _sample_extents(*state, noise, elapsed_s, seen, blob, self._usual_size)
        mean, self.spread = _summary(*state)
        self.box = around(mean[PLACE : PLACE + 2], mean[EXTENT : EXTENT + 2])
        place = (mean[PLACE : PLACE + 2] - window.origin) / window.step
        extent = mean[EXTENT : EXTENT + 2] / window.step
        self.contrast = blob_response(blob[0], *place.tolist(), *extent.tolist())
        change = mean[VELOCITY : VELOCITY + 2] - self.velocity
        self.velocity = self.velocity + np.float32(1 - math.exp(-elapsed_s / STEADY_S)) * change
        if 1 / (self.weights @ self.weights) < COUNT / 2:  # the effective sample size
            _resample(*state, second)

    def _turn_arms(self, window: Window, limb: Limb, trust: float, elapsed_s: float) -> float:
        states = self.particles[:, :VARIANCE] / window.step
        states[:, PLACE : PLACE + 2] -= window.origin / window.step
        arms, draws = self.particles[:, ARM], self._rng.random((COUNT, 2))
        return sample_arms(arms, self.weights, states, *limb, math.sqrt(trust), elapsed_s, draws)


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
def _mean_shift(own: Doubles, blob: Blob, place: Doubles, scatter: Doubles) -> None:
    """Move a place towards the blob's mode, and give the blob's scatter (eq. 3.54, 3.55)."""
    table, origin, step, _ = blob
    width, height = own[EXTENT] / step, own[EXTENT + 1] / step
    scatter[0] = scatter[1] = UNKNOWN**2
    for _ in range(SHIFTS):
        x, y = (place[0] - origin[0]) / step, (place[1] - origin[1]) / step
        mass = _box_sum(table, 0, x, y, width, height)
        for axis in range(2 if mass > 1 else 0):
            mode = _box_sum(table, 1 + axis, x, y, width, height) / mass
            square = _box_sum(table, 3 + axis, x, y, width, height) / mass
            place[axis], scatter[axis] = (
                origin[axis] + step * mode,
                step**2 * (square - mode**2 + 1),
            )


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
    mode_trust: float,
) -> None:
    """Draw each place from its own Kalman posterior, and weigh it by the detector and the blob."""
    (shift, shift_error), (box, box_error), (hint, hint_error) = flow, sighting, context
    ahead, mean, variance, mode, scatter = (
        np.empty(2),
        np.empty(2),
        np.empty(2),
        np.empty(2),
        np.empty(2),
    )
    logs, kept = np.empty(COUNT), math.exp(-elapsed_s / INERTIA_S)
    for n in range(COUNT):
        own, jumps = particles[n], n % JUMP_EVERY == 0
        size = math.sqrt(own[EXTENT] * own[EXTENT + 1])
        travel = elapsed_s * math.hypot(own[VELOCITY], own[VELOCITY + 1])
        process = (SWERVE * travel + WANDER * size * math.sqrt(elapsed_s)) ** 2
        logs[n] = math.log(weights[n] * (JUMPS_PER_S * elapsed_s if jumps else 1) + 1e-300)
        for axis in range(2):
            place = own[PLACE + axis]
            at, doubt = place + elapsed_s * own[VELOCITY + axis], own[VARIANCE + axis] + process
            at, doubt = _fuse(at, doubt, place + shift[axis], shift_error[axis] ** 2)
            at, doubt = _fuse(at, doubt, hint[axis], hint_error[axis] ** 2)
            ahead[axis], seen = at, (box[axis] + box[axis + 2]) / 2
            if jumps:
                at, doubt = at + JUMP * size * noise[n, 4 + axis], doubt + (JUMP_ERROR * size) ** 2
            logs[n] += _log_normal(seen - at, doubt + box_error**2)
            mean[axis], variance[axis] = _fuse(at, doubt, seen, box_error**2)
            mode[axis] = mean[axis]
        _mean_shift(own, blob, mode, scatter)
        share = (JUMP_MODE_VARIANCE if jumps else MODE_VARIANCE) / (mode_trust**2 + 1e-12)
        for axis in range(2):
            at, doubt = _fuse(mean[axis], variance[axis], mode[axis], share * scatter[axis])
            drawn = at + math.sqrt(doubt) * noise[n, axis]
            moved = (ahead[axis] if jumps else drawn) - own[PLACE + axis]  # a jump has no speed
            own[VELOCITY + axis] = kept * own[VELOCITY + axis] + (1 - kept) * moved / elapsed_s
            own[PLACE + axis], own[VARIANCE + axis] = drawn, min(doubt, process)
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
    usual_size: float,
) -> None:
    """The last partition. Its weight is what the new extent adds to the blob's likelihood."""
    box, box_error = sighting
    logs = np.empty(COUNT)
    to_square, to_usual = 1 - math.exp(-elapsed_s / SQUARE_S), 1 - math.exp(-elapsed_s / USUAL_S)
    for n in range(COUNT):
        own = particles[n]
        logs[n], size = -_log_blob(own, blob), math.log(own[EXTENT] * own[EXTENT + 1]) / 2
        for axis in range(2):
            seen, last = box[axis + 2] - box[axis], math.log(own[EXTENT + axis])
            mean, variance = _fuse(
                last + to_square * (size - last) + to_usual * (math.log(usual_size) - size),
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
