"""A session: one frame in, the hands in it out."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from handloop.detection.forest.finder import ForestFinder
from handloop.detection.forest.survey import ForestSource
from handloop.detection.neural.networks import Networks, NetworkSource, NoNetworks
from handloop.flow.estimator import FlowEstimator, FlowSource
from handloop.gestures.recogniser import Recogniser
from handloop.imaging.arrays import Image
from handloop.imaging.frame import Frame, as_bgr
from handloop.poses.classifier import PoseClassifier
from handloop.profiles import DEFAULT_PROFILE, check_profile
from handloop.tracking.channel_order import ChannelOrder
from handloop.tracking.classic.follower import ClassicFollower
from handloop.tracking.clock import Clock
from handloop.tracking.compiling import compile_ahead, note_compiled
from handloop.tracking.cues.maps import CueMaps
from handloop.tracking.cues.scene import Scene
from handloop.tracking.follower import Follower
from handloop.tracking.hybrid.follower import HybridFollower
from handloop.tracking.life.identities import Identities
from handloop.tracking.life.report import Reporter, owners
from handloop.tracking.life.selecting import Selector
from handloop.tracking.memory import KnownHand, Learning, Memory, Progress
from handloop.tracking.settings import Settings
from handloop.tracking.stopwatch import Stopwatch
from handloop.tracking.time_unit import MillisecondCheck
from handloop.tracking.track import State
from handloop_types import Box, FrameResult, GestureSettings
from handloop_types.selection import USUAL_FOV_DEG, Selection, checked_fov


class Tracker:
    """Follows the hands in one stream of frames. Use one for each camera, from one thread.

    Args:
        models: A folder whose model files replace the shipped ones.
        seed: The same seed and frames give the same results.
        mirror: Whether the frames are mirrored, as in a selfie view. It swaps left and right.
        max_hands: Report at most so many. A hand keeps its place for as long as it is reported.
        min_score: Report only hands with at least this score.
        region: Report only hands whose centre is in this box, in pixels.
        ignore: Report no hand whose centre is in one of these boxes.
        fov_deg: The camera's field of view across the frame's longer side, for `distance_m`.
        context_masks: Whether each hand comes with its context mask.
        gestures: The interaction zone, the dwell time and the length of a swipe.
        settings: Switches parts off, for measuring.
        forest, networks, flow: Stand in for `classic`'s detector, `hybrid`'s, and sparse flow.
    """

    def __init__(
        self,
        profile: str = DEFAULT_PROFILE,
        *,
        models: Path | str | None = None,
        seed: int = 0,
        mirror: bool = False,
        max_hands: int | None = None,
        min_score: float = 0.0,
        region: Box | None = None,
        ignore: Iterable[Box] = (),
        fov_deg: float = USUAL_FOV_DEG,
        context_masks: bool = False,
        gestures: GestureSettings | None = None,
        settings: Settings | None = None,
        forest: ForestSource | None = None,
        networks: NetworkSource | None = None,
        flow: FlowSource | None = None,
    ) -> None:
        check_profile(profile)
        compile_ahead(profile)
        self._profile, self._models, self.context_masks = profile, models, context_masks
        self._gestures = Recogniser(gestures, mirror)
        self._selector = Selector(Selection(max_hands, min_score, region, ignore))
        self._reporter = Reporter(mirror, checked_fov(fov_deg), PoseClassifier.load(models))
        self.stopwatch = Stopwatch()
        """What each stage of the last frame took."""
        rng = np.random.default_rng(seed)
        self.scene = Scene(models, flow or FlowEstimator(), rng)
        parts = self.scene, models, settings or Settings(), self.stopwatch, rng
        self.follower: Follower = (
            ClassicFollower(forest or ForestFinder(models), *parts)
            if profile == "classic"
            else HybridFollower(networks or Networks(models), *parts)
        )
        self._clock, self._unit, self._identities = Clock(), MillisecondCheck(), Identities()
        self._order, self._size = ChannelOrder(), (0, 0)
        self._frames = self._last_event = 0

    def update(self, frame_bgr: Image, time_s: float) -> FrameResult:
        """Take the next frame: uint8 of any size. After BadInputError the session is unchanged."""
        self.stopwatch.start()
        frame = Frame(self._order.as_bgr(as_bgr(frame_bgr)), relight=True, lazy=True)
        self._selector.check(frame.source.shape[1], frame.source.shape[0])
        self._unit.check(self._clock.gap_to(time_s))
        self._clock.tick(time_s)
        self._adapt_to(frame)
        self.stopwatch.lap("observe")
        degraded = self.follower.follow(frame, self._clock, bool(self._identities.lost))
        self._identities.update(self.follower, frame, self._clock.now_s)
        self._order.check(frame, self.follower.face_colours(self._clock.now_s))
        self.scene.remember(frame)
        return self._report(frame, float(time_s), degraded)

    def cue_maps(self) -> CueMaps | None:
        """What the last frame was judged by, for drawing. None before the first."""
        return self.scene.for_drawing()

    def memory(self) -> Memory:
        """A copy of what another tracker would need to go on from here."""
        known = [t for t in self.follower.tracks if t.state is not State.ENDED]
        hands = [KnownHand(t.id, t.box, t.rightness) for t in known + self._identities.lost if t.id]
        progress = Progress(self._identities.next_id - 1, self._last_event, self._frames)
        learning = Learning.of(self.scene.colours, self.follower.priors)
        return Memory(progress, learning, self._size, hands)

    def recall(self, memory: Memory) -> None:
        """Take on another tracker's learning and, if no frame has come yet, its hands."""
        self.advance(memory.progress)
        memory.learning.add_to(self.scene.colours, self.follower.priors)
        if not self.scene.started:
            self._size = memory.size
            self._identities.expect(memory.hands, self._clock.now_s)

    def advance(self, progress: Progress) -> None:
        """Never again give out an ID or a number that has been seen."""
        self._identities.next_id = max(self._identities.next_id, progress.hand_id + 1)
        self._last_event = max(self._last_event, progress.event)
        self._frames = max(self._frames, progress.frames)

    def forget(self) -> None:
        """Drop the hands and all that was learned. The counts go on."""
        self._drop_hands()
        self._gestures.forget()
        self.scene.forget()
        self.follower.priors.replace(np.zeros(1, np.float32), np.zeros(1))

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no frame waits. The session is untouched."""
        spare = Tracker(self._profile, models=self._models, networks=NoNetworks())
        noise = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
        image = cv2.resize(noise, (320, 240))
        for index in range(3):
            spare.update(np.roll(image, index, axis=1), index / 5)
        frame = Frame(image)
        spare.follower.warm_up(frame, spare._clock)
        spare.scene.context.warm_up()
        if self._profile != "classic":  # which has no landmarks, and so no poses
            spare._reporter.warm_up()
        for track in spare.follower.tracks:
            track.state = State.OBSERVED
        for time_s in (1, 2):
            spare._clock.tick(time_s)
            spare._report(frame, time_s, [])
        note_compiled(self._profile)

    def close(self) -> None:
        """As `forget`: a tracker holds no file, thread or connection."""
        self.forget()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _drop_hands(self) -> None:
        self.follower.clear()
        self._identities.lost = []

    def _adapt_to(self, frame: Frame) -> None:
        """Deal with a break in the stream, or a change in the size of its frames."""
        if self._clock.after_break:
            self._drop_hands()
        self.scene.cues.flow, size = None, (frame.width, frame.height)
        if not self.scene.started or size != self._size:
            if all(self._size):
                factors = np.divide(size, self._size, dtype=np.float32)
                self.follower.stretch(factors)
                self._identities.stretch(factors)
            self._size = size
            self.scene.restart(frame)
            self._reporter.restart()

    def _report(self, frame: Frame, time_s: float, degraded: list[str]) -> FrameResult:
        hands = self._reporter.hands(self.follower.tracks, frame, self._clock, self.context_masks)
        self._unit.note(self._clock.gap_s, hands)
        hands = self._selector.select(hands)
        self._frames += 1
        height, width = frame.source.shape[:2]
        self.stopwatch.lap("report")
        faces = owners(self.follower.tracks, frame)
        events, gestures = self._gestures.update(
            hands, (width, height), self._clock.real_s, self._last_event, faces
        )
        self._last_event = gestures.last_event
        self.stopwatch.lap("gestures")
        return FrameResult(
            self._frames - 1, time_s, width, height, tuple(hands), events, gestures, tuple(degraded)
        )
