"""The thesis's loop: flow, detection, the particle filter, the temporal tree and learning."""

import math
from pathlib import Path

import numpy as np

from handloop.context.arm import arm_likelihoods
from handloop.detection.forest.survey import ForestSource, Query
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import as_boxes
from handloop.imaging.frame import Frame
from handloop.tracking.classic.association import assign, doubles, mark_crossings
from handloop.tracking.classic.history import TemporalTree
from handloop.tracking.classic.track import FilteredTrack
from handloop.tracking.classic.verdict import Thresholds
from handloop.tracking.clock import Clock
from handloop.tracking.cues.scene import Scene
from handloop.tracking.settings import Settings
from handloop.tracking.stopwatch import Stopwatch
from handloop.tracking.track import State, Track

SEARCH_EVERY_S, HURRY = 0.06, 0.4  # and the share of that time while a hand is in doubt
START_SCORE, FOLLOW_SCORE = 0.02, 0.005
MOST_CANDIDATES = 3
IN_VIEW = 0.35  # a track with less of its box in the picture has left


class ClassicFollower:
    def __init__(
        self,
        detector: ForestSource,
        scene: Scene,
        models: Path | str | None,
        settings: Settings,
        stopwatch: Stopwatch,
        rng: np.random.Generator,
    ) -> None:
        self._detector, self._scene, self._settings = detector, scene, settings
        self._tree, self._lap, self._rng = TemporalTree.load(models), stopwatch.lap, rng
        self.priors, self.thresholds = detector.priors, Thresholds()
        self.filtered: list[FilteredTrack] = []
        self._searched_s = self._judged_s = -math.inf

    @property
    def tracks(self) -> list[Track]:
        return [one.track for one in self.filtered]

    def follow(self, frame: Frame, clock: Clock, awaited: bool) -> list[str]:
        self.filtered = [one for one in self.filtered if one.track.state is not State.ENDED]
        doubting = any(map(self._is_doubted, self.tracks))
        self._scene.observe(frame, self._boxes(confirmed=True), clock.step_s)
        self._lap("observe")
        degraded = self._predict(frame, clock)
        since_search_s = clock.now_s - self._searched_s
        search = since_search_s >= (HURRY if doubting else 1) * SEARCH_EVERY_S
        blind = self._detect(frame, search, clock.now_s)
        self._lap("detection")
        for one in self.filtered:
            window = self._scene.window(frame, one.expected, one.speed)
            one.follow(window, self._settings, clock.now_s, clock.step_s)
        self._judge(frame, awaited or doubting, blind, clock.now_s)
        self._lap("particles")
        self._learn(clock, min(since_search_s, 0.5) if search else None)
        return degraded + ["detection"] * blind

    def face_colours(self, now_s: float) -> list[tuple[float, ...]]:
        return []  # it has no face detector

    def astray(self) -> list[Track]:
        return [one.track for one in self.filtered if one.slipped or self._is_doubted(one.track)]

    def stretch(self, factors: Floats) -> None:
        self._searched_s = -math.inf
        for one in self.filtered:
            one.stretch(factors)

    def clear(self) -> None:
        self.filtered, self._searched_s = [], -math.inf

    def warm_up(self, frame: Frame, clock: Clock) -> None:
        one = FilteredTrack(Sighting(as_boxes([90, 90, 140, 140])[0], 1.0), 0, self._rng)
        one.track.id, self.filtered = 1, [one]
        self.follow(frame, clock, False)
        self._scene.colours.learn([(one.window.cells, one.outline.mask)], 1)
        blank = one.track.surroundings.map
        one.filter.turn_arms(arm_likelihoods(blank, blank, None, 0), 1)

    def _is_doubted(self, track: Track) -> bool:
        return track.id is not None and track.seen_s < self._judged_s

    def _boxes(self, confirmed: bool = False) -> Boxes:
        return as_boxes([track.box for track in self.tracks if track.id or not confirmed])

    def _predict(self, frame: Frame, clock: Clock) -> list[str]:
        mark_crossings(self.filtered)
        wanted = self.filtered and self._scene.previous and self._settings.use_flow
        flow = self._scene.flow(frame, self._boxes()) if wanted else None
        for one in self.filtered:
            one.predict(flow, clock.step_s)
        self._lap("flow")
        for one in self.filtered if self._settings.use_context else ():
            one.consult(self._scene.context, frame, clock.now_s)
        self._lap("context")
        return ["flow"] if wanted and flow is None else []

    def _detect(self, frame: Frame, search: bool, now_s: float) -> bool:
        """Give each track its sighting, and start tracks on the rest. True if none could be had."""
        if search:
            self._searched_s = now_s
        expected = as_boxes([one.expected for one in self.filtered])
        query = Query(expected, search, self._settings.use_leaf_priors)
        survey = self._detector.survey(frame, query)
        self._scene.cues.take_votes(survey.votes)
        new = assign(self.filtered, [one for one in survey.sightings if one.score >= FOLLOW_SCORE])
        room = MOST_CANDIDATES - sum(track.id is None for track in self.tracks)
        for sighting in new[: max(room, 0)]:
            if sighting.score >= START_SCORE:
                self.filtered.append(FilteredTrack(sighting, now_s, self._rng))
        return survey.blind

    def _judge(self, frame: Frame, awaited: bool, blind: bool, now_s: float) -> None:
        self._judged_s = now_s
        for one in self.filtered:
            if not (blind and one.track.id):
                one.track.belief = self._tree.belief(one.history.features())
            self.thresholds.judge(one, awaited, blind, now_s)
            if frame.share_in_view(one.track.box) < IN_VIEW:
                one.track.state = State.ENDED
        for track in doubles(self.tracks):
            track.state = State.ENDED

    def _learn(self, clock: Clock, since_search_s: float | None) -> None:
        """Feed the outlines of the sure hands back to the colour models and the forests."""
        live = [one for one in self.filtered if one.track.state is not State.ENDED]
        sure = [one for one in live if one.track.reported and not one.hidden]
        for one in sure if self._settings.use_context else ():
            one.learn_context(self._scene.context, clock.now_s)
        self._lap("context")
        if self._settings.use_colour_learning:
            samples = [(one.window.cells, one.outline.mask) for one in sure]
            self._scene.colours.learn(samples, clock.step_s)
        if self._settings.use_leaf_priors and since_search_s is not None:
            undecided = as_boxes([one.track.box for one in live if one.track.id or one.moving])
            self._detector.learn([one.outline.points for one in sure], undecided, since_search_s)
        self._lap("learning")
