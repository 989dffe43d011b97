"""One track as the thesis follows it: predicted by flow, then measured by every cue."""

import math

import numpy as np

from handloop.context.learner import ContextLearner, Surroundings
from handloop.context.patches import Place
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Floats
from handloop.imaging.boxes import centres, sizes
from handloop.tracking.classic.contour import Outline, find_outline
from handloop.tracking.classic.cover import Cover
from handloop.tracking.classic.crossing import Crossing
from handloop.tracking.classic.history import History
from handloop.tracking.cues.maps import Window
from handloop.tracking.cues.palette import Palette
from handloop.tracking.particles.arm_partition import limb_maps
from handloop.tracking.particles.filter import UNKNOWN, Evidence, ParticleFilter
from handloop.tracking.particles.shift import UNMEASURED, flow_shift
from handloop.tracking.settings import Settings
from handloop.tracking.track import Track
from handloop_types import FlowField

SIGHTING_ERROR = 0.07  # hand sizes by which a sighting's box is off, times its score
FAIR = 0.25  # a sighting's score
BLOB_SIGMA = 0.135  # the thesis's 2/3 is too flat to tell a hand from its arm
COAST_S = 0.07  # time constant with which a hand without flow is taken to slow down
PASSING_S = 0.4  # for this long, going unseen behind another hand does not count against a track
HELD_S = 1.2  # and behind an occluder
CROSSING_ERROR = 4.0  # how much worse a box is that may be round two hands
CROSSING_TRUST, BEHIND_TRUST = 0.7, 0.05  # in colour, beside another hand and behind it
RISE_S, FALL_S, UNSEEN_S, BEST_S = 0.05, 0.2, 0.5, 3.0  # time constants of the usual and best score
SLIPPED = 0.5  # a track that scores less than this of its best has slipped off its hand
STILL = 0.25  # of the motion cue


class FilteredTrack:
    """A track, and the particle filter that moves it."""

    window: Window
    _plain_window: Window
    outline: Outline

    def __init__(self, sighting: Sighting, now_s: float, rng: np.random.Generator) -> None:
        self.track = Track(sighting.box, now_s)
        self.filter = ParticleFilter(sighting.box, rng)
        self.history = History()
        self.expected = sighting.box
        self.sighting: Sighting | None = sighting
        """This frame's, if there is one."""
        self.behind = False
        """Whether it has no sighting, and another hand's covers it."""
        self.crossing: Crossing | None = None
        self.by_face = 0.0, 0.0
        """As `beside_faces` gives it."""
        self.cover = Cover()
        self._palette: Palette | None = None
        self.born_s = self.sighted_s = now_s
        self.score = sighting.score
        """From when the detector last looked; 0 if it found nothing."""
        self.usual_score = self._best_score = sighting.score
        """The mean of its recent sightings' scores."""
        self._shift, self._motion = UNMEASURED, 0.0

    @property
    def passing(self) -> bool:
        return self.crossing is not None and self.crossing.behind

    @property
    def hidden(self) -> bool:
        return self.passing or self.behind or (self.cover.hidden and self.score < FAIR)

    @property
    def clear(self) -> bool:
        """Whether it is in full view, so that it can be learned from."""
        return self.cover.clear and not (self.crossing or self.behind)

    @property
    def moving(self) -> bool:
        return self._motion > STILL

    @property
    def slipped(self) -> bool:
        """On something that looks far less like a hand than it used to."""
        return self.usual_score < SLIPPED * self._best_score

    @property
    def speed(self) -> float:
        """In hand sizes a second."""
        return math.hypot(*self.filter.velocity.tolist()) / float(sizes(self.track.box))

    def predict(self, flow: FlowField | None, elapsed_s: float) -> None:
        """Say where to look for the hand: where its flow leads or, failing that, its velocity."""
        shift = self.sighting = None
        if flow is not None and not self.cover.hidden:
            shift = flow_shift(self.cover.uncovered(flow), self.track.box)
        if self.crossing:
            self.crossing.update(
                shift[0] if shift else None, float(sizes(self.track.box)), elapsed_s
            )
            if self.passing:
                shift, self.filter.velocity = None, self.crossing.own
        if shift is None:
            self.filter.coast(1.0 if self.passing else math.exp(-elapsed_s / COAST_S))
        self._shift = shift or UNMEASURED
        move = shift[0] if shift else self.filter.velocity * np.float32(elapsed_s)
        self.expected = self.track.box + np.concatenate([move, move])

    def observe(self, window: Window, settings: Settings, elapsed_s: float) -> None:
        """Take this frame's cues. Only a confirmed hand is worth its own colours and context."""
        self.window = self._plain_window = window
        self._motion = window.motion
        if self.track.id and settings.use_colour_learning:
            if self._palette is None:
                self._palette = Palette(window, find_outline(window, self.expected).mask)
            self.window = self._palette.applied(window, elapsed_s)
        if self.track.id and settings.use_context:
            self.cover.look(self.window, elapsed_s)

    def follow(self, settings: Settings, now_s: float, elapsed_s: float) -> None:
        """Move by the cues, flow, context and `sighting`."""
        track = self.track
        self._note_score(elapsed_s)
        if self.sighting and self.score >= FAIR:
            self.sighted_s = now_s
            self.filter.orient(self.sighting.angle + math.pi)
        if self.cover.blind and self.score < FAIR:
            self.filter.restart(self.expected)  # with so little to measure, it would wander off
        elif now_s > self.born_s:
            self.filter.step(self._evidence(settings), elapsed_s)
        track.box, track.velocity, track.arm = (
            self.filter.box,
            self.filter.velocity,
            self.filter.arm,
        )
        self.outline = find_outline(self.window, track.box)
        track.contour = self.outline.points
        if self._palette and (self.clear or self.sighted_s == now_s):
            self._palette.learn(self._plain_window, self.outline.mask, elapsed_s)
        patience_s = HELD_S if self.cover.hidden else PASSING_S if self.crossing else 0
        if self.score >= FAIR or now_s - self.sighted_s >= patience_s or now_s == self.born_s:
            measures = self.filter.spread, self.window.motion, self.score, self.outline.fill
            self.history.add(now_s, track.box, *measures, self.filter.contrast, *self.by_face)

    def learn_context(self, context: ContextLearner, now_s: float, elapsed_s: float) -> None:
        own, box = self.track.surroundings, self.track.box
        place = Place(centres(box), float(sizes(box)))
        if self.clear:
            context.learn(own, place, now_s)
        if not self.passing:
            self.cover.learn(place, own, self.hidden, elapsed_s)

    def stretch(self, factors: Floats) -> None:
        """Move to frames of another size."""
        self.filter.restart(self.track.box * np.tile(factors, 2))
        self.track.box, self.track.surroundings = self.filter.box, Surroundings()
        self.cover = Cover()

    def _note_score(self, elapsed_s: float) -> None:
        score = self.score
        memory_s = RISE_S if score > self.usual_score else FALL_S if score else UNSEEN_S
        self.usual_score += (1 - math.exp(-elapsed_s / memory_s)) * (score - self.usual_score)
        self._best_score = max(self.usual_score, self._best_score * math.exp(-elapsed_s / BEST_S))

    def _evidence(self, settings: Settings) -> Evidence:
        box, error = self.expected, UNKNOWN
        if self.sighting and settings.use_sightings:
            box = self.sighting.box
            error = SIGHTING_ERROR * float(sizes(box)) / self.sighting.score
            error *= CROSSING_ERROR if self.crossing else 1
        hint = None if self.passing else self.cover.hint
        trust = BEHIND_TRUST if self.passing else CROSSING_TRUST if self.crossing else 1.0
        has_arm = settings.use_arm and self.track.id
        return Evidence(
            self.window,
            BLOB_SIGMA,
            settings.use_mean_shift,
            *self._shift,
            box,
            error,
            *((hint.centre, hint.error) if hint else UNMEASURED),
            limb_maps(self.window, self.track.surroundings) if has_arm else None,
            trust * self.cover.trust,
        )
