"""One track as the thesis follows it: predicted by flow, then measured by every cue."""

import math

import numpy as np

from handloop.context.arm import arm_likelihoods
from handloop.context.learner import ContextLearner, Surroundings
from handloop.context.matching import Hint
from handloop.context.patches import Place
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Floats
from handloop.imaging.boxes import centres, sizes
from handloop.imaging.frame import Frame
from handloop.tracking.classic.contour import Outline, find_outline
from handloop.tracking.classic.cover import Cover
from handloop.tracking.classic.history import History
from handloop.tracking.cues.maps import Window
from handloop.tracking.particles.filter import UNKNOWN, Evidence, ParticleFilter
from handloop.tracking.particles.shift import UNMEASURED, flow_shift
from handloop.tracking.settings import Settings
from handloop.tracking.track import Track
from handloop_types import FlowField

SIGHTING_ERROR = 0.06  # hand sizes by which a perfect sighting's box is off
BLOB_SIGMA = 0.15  # the thesis's 2/3 is too flat to tell a hand from its arm
COAST_S = 0.3  # time constant with which a hand that is not seen is taken to slow down
CROSSING_S = 1.0  # the same behind another hand
PASSING_S = 0.4  # for this long, going unseen behind another hand does not count against a track
CROSSING_ERROR = 4.0  # how much worse a box is that may be round two hands
RISE_S, FALL_S, UNSEEN_S, BEST_S = 0.05, 0.2, 0.5, 3.0  # time constants of the usual and best score
SLIPPED = 0.5  # a track that scores less than this of its best has slipped off its hand
CLEAR_SCORE = 0.6  # of its best
STILL = 0.25  # of the motion cue


class FilteredTrack:
    """A track, and the particle filter that moves it."""

    window: Window
    outline: Outline

    def __init__(self, sighting: Sighting, now_s: float, rng: np.random.Generator) -> None:
        self.track = Track(sighting.box, now_s)
        self.filter = ParticleFilter(sighting.box, rng)
        self.history = History()
        self.expected = sighting.box
        self.sighting: Sighting | None = sighting
        """This frame's, if there is one."""
        self.hidden = False
        """Behind something whose flow and colour would carry it off."""
        self.crossing = False
        self.cover = Cover(sighting.box)
        self.hint: Hint | None = None
        self.hinted_s = -math.inf
        self.born_s = self.sighted_s = now_s
        self.usual_score = self._best_score = sighting.score
        """The mean of its recent sightings' scores."""
        self._shift = UNMEASURED

    @property
    def moving(self) -> bool:
        return self.window.motion > STILL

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
        shift = None
        if flow is not None and not (self.hidden or self.crossing):
            shift = flow_shift(flow, self.track.box)
        self._shift = shift or UNMEASURED
        move = shift[0] if shift else self.filter.velocity * np.float32(elapsed_s)
        self.expected = self.track.box + np.concatenate([move, move])

    def consult(self, context: ContextLearner, frame: Frame, now_s: float) -> None:
        """Let the context say where a hand that is not clear should be.

        Not across another hand: their sleeves look alike, and would pull the two together.
        """
        self.hint = None
        if self.track.id is None or self.cover.clear or self.crossing:
            return
        if frame.share_in_view(self.expected) < 0.98:  # an arm at the edge holds no hand
            return
        place = Place(centres(self.expected), float(sizes(self.cover.box)))
        self.hint = context.look(self.track.surroundings, place)
        if self.hint:
            self.hinted_s = now_s

    def learn_context(self, context: ContextLearner, now_s: float) -> None:
        """Learn the context of a clear hand, and follow its arm."""
        own, box = self.track.surroundings, self.track.box
        place, before_s = Place(centres(box), float(sizes(box))), own.learned_s
        if self.cover.clear:
            context.learn(own, place, now_s)
        if own.learned_s > before_s and context.ready:
            skin = place.sample(self.window.skin, self.window.step, self.window.origin)
            likelihoods = arm_likelihoods(own.template, skin, None, math.nan)
            self.track.arm = self.filter.turn_arms(likelihoods, min(now_s - before_s, 1))

    def stretch(self, factors: Floats) -> None:
        """Move to frames of another size."""
        self.filter.restart(self.track.box * np.tile(factors, 2))
        self.track.box = self.cover.box = self.filter.box
        self.track.surroundings = Surroundings()

    def follow(self, window: Window, settings: Settings, now_s: float, elapsed_s: float) -> None:
        """Take in this frame's cues, flow and `sighting`."""
        self.window = window
        score = self._note_score(elapsed_s)
        clear = False
        if self.sighting is None:
            self.hidden |= self.cover.hides(window.skin_inside)
            self.filter.coast(math.exp(-elapsed_s / (CROSSING_S if self.crossing else COAST_S)))
        else:
            self.sighted_s = now_s
            clear = self.cover.is_whole(
                self.sighting.box, self.expected, window.skin_inside, elapsed_s
            )
            clear &= score > CLEAR_SCORE * self._best_score and not self.crossing
            if self.crossing:
                self.filter.coast(1.0)
        if now_s > self.born_s:
            self.filter.step(self._evidence(settings), elapsed_s)
        track = self.track
        track.box, track.velocity = self.filter.box, self.filter.velocity
        self.cover.note(clear, track.box)
        self.outline = find_outline(window, track.box)
        track.contour = self.outline.points
        passing = self.crossing and not self.sighting and now_s - self.sighted_s < PASSING_S
        if not passing:
            spread, fill = self.filter.spread, self.outline.fill
            self.history.add(now_s, track.box, spread, window.motion, score, fill)

    def _note_score(self, elapsed_s: float) -> float:
        score = self.sighting.score if self.sighting else 0.0
        memory_s = RISE_S if score > self.usual_score else FALL_S if self.sighting else UNSEEN_S
        self.usual_score += (1 - math.exp(-elapsed_s / memory_s)) * (score - self.usual_score)
        self._best_score = max(self.usual_score, self._best_score * math.exp(-elapsed_s / BEST_S))
        return score

    def _evidence(self, settings: Settings) -> Evidence:
        box, error = self.expected, UNKNOWN
        if self.sighting and settings.use_sightings:
            box = self.sighting.box
            error = SIGHTING_ERROR * (2 - self.sighting.score) * float(sizes(box))
            error *= CROSSING_ERROR if self.crossing else 1
        blind = self.hidden or self.crossing
        shift = UNMEASURED if self.hidden else self._shift
        hint = (self.hint.centre, self.hint.error) if self.hint else UNMEASURED
        sigma, mean_shift = UNKNOWN if blind else BLOB_SIGMA, settings.use_mean_shift and not blind
        return Evidence(self.window, sigma, mean_shift, *shift, box, error, *hint)
