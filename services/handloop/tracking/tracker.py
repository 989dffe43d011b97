"""The loop: one frame in, the hands in it out."""

from __future__ import annotations

import math
from pathlib import Path

import cv2
import numpy as np

from handloop.context.arm import arm_likelihoods
from handloop.context.learner import ContextLearner
from handloop.detection.detector import make_finder
from handloop.detection.finder import Query, Sighting, Surveyor, boxes_of
from handloop.flow.estimator import FlowEstimator, FlowSource
from handloop.gestures.recogniser import Recogniser
from handloop.imaging.arrays import Image
from handloop.imaging.boxes import as_boxes
from handloop.imaging.frame import Frame
from handloop.imaging.skin import SkinModel
from handloop.profiles import DEFAULT_PROFILE, check_profile
from handloop.tracking.association import assign, doubles, mark_crossings
from handloop.tracking.clock import Clock
from handloop.tracking.colour import ColourModels
from handloop.tracking.cues import DYNAMIC, MOTION, CueMaps, Cues
from handloop.tracking.history import TemporalTree
from handloop.tracking.identities import Identities
from handloop.tracking.memory import KnownHand, Learning, Memory, Progress
from handloop.tracking.report import report_hand
from handloop.tracking.settings import SETTINGS, Settings
from handloop.tracking.stopwatch import Stopwatch
from handloop.tracking.track import State, Track
from handloop_types import FrameResult, GestureSettings

IN_VIEW = 0.35  # a track with less of its box in the picture has left
HURRY = 0.4  # of the usual time between searches, while a hand is in doubt
LONGEST_GAP_S = 1.0  # across a longer gap between frames nothing can be followed


class Tracker:
    """Follows the hands in one stream of frames. Use one for each camera, from one thread.

    Args:
        models: A folder whose model files replace the shipped ones.
        seed: The same seed and frames give the same results.
        mirror: Whether the frames are mirrored, as in a selfie view. It swaps left and right.
        context_masks: Whether each hand comes with its context mask.
        gestures: The interaction zone, the dwell time and the length of a swipe.
        settings: Replaces the profile's own.
        finder, flow: Stand in for detection and flow in this process.
    """

    def __init__(
        self,
        profile: str = DEFAULT_PROFILE,
        *,
        models: Path | str | None = None,
        seed: int = 0,
        mirror: bool = False,
        context_masks: bool = False,
        gestures: GestureSettings | None = None,
        settings: Settings | None = None,
        finder: Surveyor | None = None,
        flow: FlowSource | None = None,
    ) -> None:
        check_profile(profile)
        self._gestures = Recogniser(gestures, mirror)
        self.finder = finder or make_finder(profile, models)
        self._profile, self._models, self._mirror = profile, models, mirror
        self.context_masks = context_masks
        self._settings = settings or SETTINGS[profile]
        self._tree = TemporalTree.load(models)
        self.colours = ColourModels(SkinModel.load(models))
        self._rng = np.random.default_rng(seed)
        self._context = ContextLearner(self.colours.static, self._rng.spawn(1)[0])
        self._clock, self._identities, self._flow = Clock(), Identities(), flow or FlowEstimator()
        self._cues = Cues(1, 1)
        self._previous: Frame | None = None
        self._searched_s = -math.inf
        self._size = 0, 0
        self._frames = self._last_event = 0
        self._degraded: list[str] = []
        self.stopwatch = Stopwatch()
        """What each stage of the last frame took."""
        self.tracks: list[Track] = []
        """Candidates too, oldest first."""

    def update(self, frame_bgr: Image, time_s: float) -> FrameResult:
        """Take the next frame: uint8 of any size. After BadInputError the session is unchanged."""
        lap, self._degraded = self.stopwatch.start(), []
        frame = Frame(frame_bgr, relight=True)
        self._clock.tick(time_s)
        self._observe(frame)
        lap("observe")
        self._predict_tracks(frame)
        lap("context")
        since_search_s = self._clock.now_s - self._searched_s
        hurry = HURRY if self._missing_a_hand() else 1
        search = since_search_s >= hurry * self._settings.search_every_s
        self._start_tracks(self._sight_tracks(frame, search))
        lap("detection")
        self._follow_tracks(frame)
        self._judge_tracks(frame)
        lap("particles")
        self._learn(min(since_search_s, 0.5) if search else None)
        lap("learning")
        self._previous = frame
        result = self._report(frame, float(time_s))
        lap("report")
        return result

    def cue_maps(self) -> CueMaps | None:
        """What the last frame was judged by, for drawing. None before the first."""
        if self._previous is None:
            return None
        return self._cues.for_drawing(self._previous, self.colours)

    def memory(self) -> Memory:
        """A copy of what another tracker would need to go on from here."""
        known = self.tracks + self._identities.lost
        hands = [KnownHand(t.id, t.box, t.readings.rightness) for t in known if t.id]
        progress = Progress(self._identities.next_id - 1, self._last_event, self._frames)
        return Memory(progress, Learning.of(self.colours, self.finder.priors), self._size, hands)

    def recall(self, memory: Memory) -> None:
        """Take on another tracker's learning and, if no frame has come yet, its hands."""
        self.advance(memory.progress)
        memory.learning.add_to(self.colours, self.finder.priors)
        if self._previous is None:
            self._size, self._identities.lost = memory.size, []
            for hand in memory.hands:
                self._identities.expect(hand, self._clock.now_s, self._rng)

    def advance(self, progress: Progress) -> None:
        """Never again give out an ID or a number that has been seen."""
        self._identities.next_id = max(self._identities.next_id, progress.hand_id + 1)
        self._last_event = max(self._last_event, progress.event)
        self._frames = max(self._frames, progress.frames)

    def forget(self) -> None:
        """Drop the hands and all that was learned. The counts go on."""
        self.tracks, self._identities.lost, self._previous = [], [], None
        self._gestures.forget()
        self.colours = ColourModels(SkinModel.load(self._models))
        self._context = ContextLearner(self.colours.static, self._rng.spawn(1)[0])
        self.finder.priors.replace(np.zeros(1, np.float32), np.zeros(1))

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no frame waits. The session is untouched."""
        finder = make_finder(self._profile, self._models)
        spare = Tracker(self._profile, models=self._models, finder=finder)
        noise = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
        image, box = cv2.resize(noise, (320, 240)), as_boxes([90, 90, 140, 140])[0]
        for index in range(5):
            track = Track(Sighting(box, 1.0, 0.0), 0, spare._rng)
            track.id, track.trusted_s = index + 1, math.inf
            spare.tracks = [track]
            spare.update(np.roll(image, index, axis=1), index / 5)
        spare.colours.learn([(track.window.cells, track.outline.mask)], 1)
        spare._context.warm_up()
        blank = track.surroundings.map
        track.filter.turn_arms(arm_likelihoods(blank, blank, None, 0), 1)
        finder.warm_up(Frame(image))

    def _missing_a_hand(self) -> bool:
        return any(track.id and track.state is State.UNCERTAIN for track in self.tracks)

    def _observe(self, frame: Frame) -> None:
        if self._clock.step_s > LONGEST_GAP_S:
            self.tracks = []
        size = frame.width, frame.height
        if self._previous is None or size != self._size:
            for track in self.tracks + self._identities.lost if all(self._size) else ():
                track.stretch(np.divide(size, self._size, dtype=np.float32))
            self._size = size
            self._cues = Cues(frame.width, frame.height)
            self._previous, self._searched_s = None, -math.inf
        hands = as_boxes([track.box for track in self.tracks if track.id is not None])
        self._cues.observe(frame, self.colours, hands, self._clock.step_s)
        self._context.observe(frame.image, self._cues.maps[DYNAMIC])

    def _predict_tracks(self, frame: Frame) -> None:
        mark_crossings(self.tracks)
        flow = None
        if self.tracks and self._previous is not None and self._settings.use_flow:
            regions = as_boxes([track.box for track in self.tracks])
            if (flow := self._flow.estimate(self._previous, frame, regions)) is None:
                self._degraded.append("flow")
        self._cues.flow = flow
        for track in self.tracks:
            track.predict(flow, self._clock.step_s)
        self.stopwatch.lap("flow")
        for track in self.tracks if self._settings.use_context else ():
            track.consult(self._context, frame, self._clock.now_s)

    def _sight_tracks(self, frame: Frame, search: bool) -> list[Sighting]:
        """Give each track its sighting, and return the rest."""
        settings = self._settings
        if search:
            self._searched_s = self._clock.now_s
        for track in self.tracks:
            track.carry(frame, settings, self._clock.now_s)
        asked = [track for track in self.tracks if not track.carried]
        carried = [track.sighting for track in self.tracks if track.carried and track.sighting]
        query = Query(
            [track.guess(self._clock.now_s) for track in asked],
            carried,
            search,
            self._cues.maps[MOTION],
            settings.use_leaf_priors,
        )
        survey = self.finder.survey(frame, query)
        if survey.blind:
            self._degraded.append("detection")
        self._cues.take_votes(survey.votes)
        good = [found for found in survey.sightings if found.score >= settings.follow_score]
        return assign(asked, good, boxes_of(carried))

    def _start_tracks(self, sightings: list[Sighting]) -> None:
        room = self._settings.most_candidates - sum(track.id is None for track in self.tracks)
        for sighting in sightings[: max(room, 0)]:
            if sighting.score >= self._settings.start_score:
                self.tracks.append(Track(sighting, self._clock.now_s, self._rng))

    def _follow_tracks(self, frame: Frame) -> None:
        for track in self.tracks:
            window = self._cues.window(frame, self.colours, track.expected, track.speed)
            track.follow(frame, window, self._settings, self._clock.now_s, self._clock.step_s)

    def _judge_tracks(self, frame: Frame) -> None:
        awaited = bool(self._identities.lost) or self._missing_a_hand()
        for track in self.tracks:
            if self._settings.use_tree:
                belief = self._tree.belief(track.history.features())
            else:
                belief = track.usual_score if track.sighting else 0.0
            if not ("detection" in self._degraded and track.excuse(self._clock.now_s)):
                track.judge(belief, awaited, self._settings, self._clock.now_s)
            if frame.share_in_view(track.box) < IN_VIEW:
                track.state = State.INCORRECT
        for track in doubles(self.tracks):
            track.state = State.INCORRECT
        self.tracks = self._identities.update(self.tracks, self._clock.now_s)

    def _learn(self, since_search_s: float | None) -> None:
        """Feed the outlines of the sure hands back to the colour models and the forests."""
        sure = [track for track in self.tracks if track.state is State.CORRECT and not track.hidden]
        for track in sure if self._settings.use_context else ():
            track.study(self._context, self._clock.now_s)
        self.stopwatch.lap("context")
        if self._settings.use_colour_learning:
            samples = [(track.window.cells, track.outline.mask) for track in sure]
            self.colours.learn(samples, self._clock.step_s)
        if self._settings.use_leaf_priors and since_search_s is not None:
            undecided = as_boxes([t.box for t in self.tracks if t.id or t.moving])
            self.finder.learn([track.outline.points for track in sure], undecided, since_search_s)

    def _report(self, frame: Frame, time_s: float) -> FrameResult:
        shown = [track for track in self.tracks if track.shown(self._settings, self._clock.now_s)]
        hands = [
            report_hand(track, frame, self._clock.step_s, self._mirror, self.context_masks)
            for track in shown
        ]
        self._frames += 1
        height, width = frame.source.shape[:2]
        ordered = sorted(filter(None, hands), key=lambda hand: hand.id)
        self.stopwatch.lap("report")
        events, gestures = self._gestures.update(
            ordered, (width, height), self._clock.now_s, self._last_event
        )
        self._last_event = gestures.last_event
        self.stopwatch.lap("gestures")
        return FrameResult(
            self._frames - 1,
            time_s,
            width,
            height,
            tuple(ordered),
            events,
            gestures,
            tuple(self._degraded),
        )
