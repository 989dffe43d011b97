"""The thesis's loop: flow, detection, the particle filter, the temporal tree and learning."""

import math
from pathlib import Path

import numpy as np

from handloop.detection.forest.survey import ForestSource, Query
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import as_boxes
from handloop.imaging.frame import Frame
from handloop.tracking.classic.association import assign, doubles, mark_crossings
from handloop.tracking.classic.blobs import moving_blobs
from handloop.tracking.classic.faces import Faces
from handloop.tracking.classic.history import TemporalTree
from handloop.tracking.classic.track import FilteredTrack
from handloop.tracking.classic.verdict import Thresholds
from handloop.tracking.clock import Clock
from handloop.tracking.cues.scene import Scene
from handloop.tracking.settings import Settings
from handloop.tracking.stopwatch import Stopwatch
from handloop.tracking.track import State, Track

LOOK_EVERY_S, SEARCH_EVERY_S = 0.055, 0.15  # at the tracks, and everywhere
START_SCORE, FOLLOW_SCORE = 0.12, 0.03
MOST_CANDIDATES, STRONGER = 3, 1.3
USUAL_SIZE = 0.16  # of a hand, over that of the picture, where no face says better
SCORE_ALONE = 0.25  # what a score loses as a belief where colour is no help, as in a glove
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
        self._searched_s = self._looked_s = self._judged_s = -math.inf
        self._faces, self._blind = Faces(), False

    @property
    def tracks(self) -> list[Track]:
        return [one.track for one in self.filtered]

    def follow(self, frame: Frame, clock: Clock, awaited: bool) -> list[str]:
        self.filtered = [one for one in self.filtered if one.track.state is not State.ENDED]
        doubting = any(map(self._is_doubted, self.tracks))
        self._scene.observe(frame, self._boxes(confirmed=True), clock.step_s)
        self._scene.cues.take_votes(None)
        self._lap("observe")
        degraded = self._predict(frame, clock)
        since_search_s = clock.now_s - self._searched_s
        search = since_search_s >= SEARCH_EVERY_S
        if search or clock.now_s - self._looked_s >= LOOK_EVERY_S:
            self._detect(frame, search, clock.now_s)
        self._lap("detection")
        for one in self.filtered:
            window = self._scene.window(frame, one.expected, one.speed)
            one.observe(window, self._settings, clock.step_s)
        self._lap("context")
        for one in self.filtered:
            one.follow(self._settings, clock.now_s, clock.step_s)
        self._judge(frame, awaited or doubting, clock.now_s)
        self._lap("particles")
        self._learn(clock, min(since_search_s, 0.5) if search else None)
        return degraded + ["detection"] * self._blind

    def face_colours(self, now_s: float) -> list[tuple[float, ...]]:
        return []  # its face detector goes by skin colour, so it misses faces in the wrong one

    def astray(self) -> list[Track]:
        return [
            one.track
            for one in self.filtered
            if one.slipped or one.hidden or self._is_doubted(one.track)
        ]

    def stretch(self, factors: Floats) -> None:
        self._searched_s, self._faces = -math.inf, Faces()
        for one in self.filtered:
            one.stretch(factors)

    def clear(self) -> None:
        self.filtered, self._searched_s = [], -math.inf

    def warm_up(self, frame: Frame, clock: Clock) -> None:
        one = FilteredTrack(Sighting(as_boxes([90, 90, 140, 140])[0], 1.0), 0, self._rng)
        one.track.id, self.filtered = 1, [one]
        self.follow(frame, clock, False)
        one.learn_context(self._scene.context, clock.now_s, 1)
        one.cover.look(one.window, 1)
        self._scene.colours.learn([(one.window.cells, one.outline.mask)], 1)

    def _is_doubted(self, track: Track) -> bool:
        return track.id is not None and track.seen_s < self._judged_s

    def _boxes(self, confirmed: bool = False) -> Boxes:
        return as_boxes([track.box for track in self.tracks if track.id or not confirmed])

    def _predict(self, frame: Frame, clock: Clock) -> list[str]:
        mark_crossings(self.filtered)
        regions = as_boxes([one.track.box for one in self.filtered if one.track.id or one.moving])
        wanted = len(regions) and self._scene.previous and self._settings.use_flow
        flow = self._scene.flow(frame, regions) if wanted else None
        for one in self.filtered:
            one.predict(flow, clock.step_s)
        self._lap("flow")
        return ["flow"] if wanted and flow is None else []

    def _detect(self, frame: Frame, search: bool, now_s: float) -> None:
        """Give each track its sighting, and start tracks on the rest."""
        self._looked_s = now_s
        if search:
            self._searched_s = now_s
        expected = as_boxes([one.expected for one in self.filtered])
        size = self._faces.hand_size or USUAL_SIZE * math.sqrt(frame.width * frame.height)
        blobs = moving_blobs(self._scene.cues, expected, size)
        query = Query(np.concatenate([expected, blobs]), search, self._settings.use_leaf_priors)
        survey = self._detector.survey(frame, query)
        self._scene.cues.take_votes(survey.votes)
        self._faces.update(survey.faces, now_s)
        found = [one for one in survey.sightings if one.score >= FOLLOW_SCORE]
        for sighting in assign(self.filtered, found):
            if sighting.score >= START_SCORE and self._make_room(sighting):
                self.filtered.append(FilteredTrack(sighting, now_s, self._rng))
        for one in self.filtered:
            one.by_face = self._faces.compare(one.expected)
        self._blind = survey.blind

    def _make_room(self, sighting: Sighting) -> bool:
        """Whether there is room for a new candidate, if need be in place of a far weaker one."""
        candidates = [one for one in self.filtered if one.track.id is None]
        if len(candidates) < MOST_CANDIDATES:
            return True
        weakest = min(candidates, key=lambda one: one.usual_score)
        if replaced := sighting.score > STRONGER * weakest.usual_score:
            self.filtered.remove(weakest)
        return replaced

    def _judge(self, frame: Frame, awaited: bool, now_s: float) -> None:
        self._judged_s, blind = now_s, self._blind
        for one in self.filtered:
            if not (blind and one.track.id):
                by_tree = self._tree.belief(one.history.features())
                one.track.belief = max(by_tree, one.usual_score - SCORE_ALONE)
            self.thresholds.judge(one, awaited, blind, now_s)
            if frame.share_in_view(one.track.box) < IN_VIEW:
                one.track.state = State.ENDED
        for track in doubles(self.filtered):
            track.state = State.ENDED

    def _learn(self, clock: Clock, since_search_s: float | None) -> None:
        """Feed the outlines of the sure hands back to the colour models and the forests."""
        live = [one for one in self.filtered if one.track.state is not State.ENDED]
        sure = [one for one in live if one.track.reported and not one.hidden]
        for one in live if self._settings.use_context else ():
            if one.track.reported:
                one.learn_context(self._scene.context, clock.now_s, clock.step_s)
        self._lap("context")
        if self._settings.use_colour_learning:
            samples = [(one.window.cells, one.outline.mask) for one in sure if one.clear]
            self._scene.colours.learn(samples, clock.step_s)
        if self._settings.use_leaf_priors and since_search_s is not None:
            undecided = as_boxes([one.track.box for one in live if one.track.id or one.moving])
            self._detector.learn([one.outline.points for one in sure], undecided, since_search_s)
        self._lap("learning")
