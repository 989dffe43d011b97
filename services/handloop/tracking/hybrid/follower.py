"""The hybrid loop: flow carries each hand, and the nets are asked only when they are needed."""

import math
from pathlib import Path

import numpy as np

from handloop.detection.neural.landmark_net import hand_crop, reading_of, video_crop
from handloop.detection.neural.networks import NetworkSource
from handloop.detection.neural.views import View
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Floats
from handloop.imaging.boxes import as_boxes, centre_and_size
from handloop.imaging.frame import Frame
from handloop.imaging.light import is_colourless, is_dark
from handloop.tracking.clock import Clock
from handloop.tracking.cues.maps import FOREGROUND, MOTION
from handloop.tracking.cues.scene import Scene
from handloop.tracking.hybrid.association import (
    assign,
    distinct,
    is_crossing,
    is_part_of,
    owner_of,
    same_hand,
)
from handloop.tracking.hybrid.faces import Faces
from handloop.tracking.hybrid.features import PRESENT, setting_features
from handloop.tracking.hybrid.hand import FollowedHand
from handloop.tracking.hybrid.judge import Judge
from handloop.tracking.hybrid.learning import CLEAR, TRAVELLED, Learner
from handloop.tracking.hybrid.recovery import Cause, Recovery
from handloop.tracking.hybrid.search import SearchPlanner, holds, sees
from handloop.tracking.hybrid.verdict import WORTH_JUDGING, decide, drop_doubles, pair_sides
from handloop.tracking.settings import Settings
from handloop.tracking.stopwatch import Stopwatch
from handloop.tracking.track import State, Track

READINGS, TRACKS_PER_READING, MOST_READINGS = 2, 3, 32  # in a frame; more tracks bring more
OBSERVE_LOST_S, OBSERVE_IDLE_S = 0.06, 0.24  # between updates of the scene's maps
BUSY_S = 0.2  # for this long, learning waits for a frame that the nets have not filled


class HybridFollower:
    def __init__(
        self,
        nets: NetworkSource,
        scene: Scene,
        models: Path | str | None,
        settings: Settings,
        stopwatch: Stopwatch,
        rng: np.random.Generator,
    ) -> None:
        self._nets, self._scene, self._settings = nets, scene, settings
        self._lap, self._rng = stopwatch.lap, rng
        self.judge, self._learner = Judge.load(models), Learner(scene, models, settings)
        self.priors = self._learner.priors
        self._answered_s, self._blind = 0.0, False
        self.hands: list[FollowedHand] = []
        self._faces, self._planner, self._observed_s = Faces(), SearchPlanner(), -math.inf

    @property
    def tracks(self) -> list[Track]:
        return [hand.track for hand in self.hands]

    def follow(self, frame: Frame, clock: Clock, awaited: bool) -> list[str]:
        now_s = clock.now_s
        self.hands = [hand for hand in self.hands if hand.track.state is not State.ENDED]
        for hand in self.hands:
            hand.proposal, hand.features = None, []
            hand.carry(frame, clock.step_s)
        self._lap("flow")
        degraded = self._recover(frame, clock)
        self._lap("particles")
        views = self._planner.plan(frame, self.hands, self._faces.known, now_s)
        for view in views:
            self._search(frame, view, awaited, now_s)
        for hand in self.hands:
            if hand.proposal and hand.track.id is None:
                self._weigh(hand, frame, now_s)
        readings = self._read(frame, now_s)
        self._lap("detection")
        self._judge(frame, clock)
        self._lap("judge")
        self._learn(frame, now_s, busy=len(views) + readings > 1)
        self._lap("learning")
        return degraded + ["detection"] * self._blind

    def face_colours(self, now_s: float) -> list[tuple[float, ...]]:
        fresh = (face for face in self._faces.known if face.seen_s == now_s)
        return [colour for face in fresh for colour in (face.colour, face.brow)]

    def astray(self) -> list[Track]:
        return [hand.track for hand in self.hands if hand.astray]

    def stretch(self, factors: Floats) -> None:
        self._faces, self._planner, self._observed_s = Faces(), SearchPlanner(), -math.inf
        for hand in self.hands:
            hand.stretch(factors)

    def clear(self) -> None:
        self.hands = []
        self.stretch(np.ones(2, np.float32))

    def warm_up(self, frame: Frame, clock: Clock) -> None:
        box = as_boxes([90, 90, 140, 140])[0]
        hand = FollowedHand(Sighting(box, 1.0, 0.0), 0)
        hand.track.id, self.hands = 1, [hand]
        landmarks = self._rng.uniform(95, 135, (21, 2)).astype(np.float32)
        hand.pose = Sighting(box, 1.0, 0.0, landmarks)
        hand.finish(False, 1, 0)
        self._weigh(hand, frame, 0)
        same_hand(hand.pose, hand.pose)
        is_part_of(hand.pose, [])
        hand.prepare_flow(frame)
        hand.carry(frame, 1)
        self._learner.learn_hand(frame, hand, 0)
        self._learner.learn_refuted(frame, box)
        hand.recovery = Recovery(Cause.BLURRED, box, hand.track.velocity, self._rng)
        self._recover(frame, clock)

    def _weigh(self, hand: FollowedHand, frame: Frame, now_s: float) -> None:
        around = setting_features(hand.track, self.tracks, self._faces, frame, self._scene)
        hand.features.append(np.array(hand.history.features(now_s) + around, np.float32))
        hand.track.belief = self.judge.belief(hand.features[-1])

    def _recover(self, frame: Frame, clock: Clock) -> list[str]:
        lost = [(hand, hand.recovery) for hand in self.hands if hand.recovery]
        if not (lost and self._settings.use_recovery):
            return []
        self._observe(frame, clock.now_s, OBSERVE_LOST_S)
        regions = as_boxes(
            [recovery.box for _, recovery in lost if recovery.cause is Cause.BLURRED]
        )
        wanted = len(regions) and self._scene.previous and self._settings.use_flow
        flow = self._scene.flow(frame, regions) if wanted else None
        for hand, recovery in lost:
            own = hand.track.surroundings
            recovery.step(self._scene, frame, flow, own, self._settings, clock.step_s)
            hand.move_to(recovery.box)
            hand.track.velocity = recovery.velocity
        return ["flow"] if wanted and flow is None else []

    def _search(self, frame: Frame, view: View, awaited: bool, now_s: float) -> None:
        """One pass is the second opinion on known hands, and finds new ones."""
        cutting = view.cut(frame)
        found = self._nets.propose(cutting.image)
        self._blind = found is None
        if found is None:
            return
        self._answered_s = now_s
        self._faces.update(frame, view, cutting.to_frame(found.faces), now_s)
        if view.right - view.left == frame.width:
            self._scene.cues.show_votes(view.cells_of(found.centre_map))
        proposals = distinct(cutting.hands(found))
        pairs = assign(self.hands, proposals)
        for index, hand in enumerate(self.hands):
            found_again = index in pairs and not hand.track.reported
            if found_again or sees(view, frame, *centre_and_size(hand.track.box)):
                hand.take_proposal(proposals[pairs[index]] if index in pairs else None, now_s)
        for index, proposal in enumerate(proposals):
            if index not in pairs.values() and self._is_new(proposal, frame, view):
                # Without colour, or in the dark, the proposal net is less sure of every hand.
                eager = awaited or is_dark(frame.gains) or is_colourless(cutting.image)
                self.hands.append(FollowedHand(proposal, now_s, eager))

    def _is_new(self, proposal: Sighting, frame: Frame, view: View) -> bool:
        if proposal.score < WORTH_JUDGING or is_part_of(proposal, self.hands):
            return False
        x, y, size = centre_and_size(proposal.box)
        return holds(view, frame, x, y, 0.8 * size)

    def _read(self, frame: Frame, now_s: float) -> int:
        """Read the hands that need it most. The others can wait for the next frame."""
        crowded = sum(hand.track.reported for hand in self.hands) > 1
        urgencies = [(hand.urgency(now_s, crowded), hand) for hand in self.hands]
        due = [hand for need, hand in sorted(urgencies, key=lambda pair: -pair[0]) if need >= 1]
        due = [hand for hand in due if not self._is_known_false(hand, frame, now_s)]
        due = due[: min(READINGS + len(self.hands) // TRACKS_PER_READING, MOST_READINGS)]
        if not due:
            return 0
        crops = [(video_crop if h.track.id else hand_crop)(frame, h.guess()) for h in due]
        answers = self._nets.read([cut.image for cut in crops])
        for hand, cut, answer in zip(due, crops, answers, strict=True):
            reading = reading_of(answer, cut)
            owner = owner_of(reading, hand, self.hands)
            hand.take_reading(reading, frame, owner is not hand, now_s)
            refuted = reading.score < PRESENT or hand.unconvincing
            if refuted and hand.track.id is None and hand.history.travel < TRAVELLED:
                self._learner.learn_refuted(frame, hand.track.box)
            if owner is not hand and reading.score >= owner.history.presence - 0.05:
                owner.adopt(reading, frame, now_s)
        return len(due)

    def _is_known_false(self, hand: FollowedHand, frame: Frame, now_s: float) -> bool:
        """Whether the leaf priors can stand in for a candidate's reading."""
        if hand.track.id or hand.track.belief >= CLEAR or hand.history.travel > TRAVELLED:
            return False
        if known := self._learner.is_known_false(frame, hand.track.box):
            hand.schedule.note(False, now_s)
        return known

    def _judge(self, frame: Frame, clock: Clock) -> None:
        now_s = clock.now_s
        pair_sides(self.hands, self._faces)
        for hand in self.hands:
            if hand.worth_watching or hand.proposal:
                crossing = is_crossing(hand, self.hands)
                if hand.is_lost:
                    hand.lose(crossing, self._rng, now_s)
                hand.finish(crossing, clock.step_s, now_s)
            if hand.worth_watching and not self._blind:
                self._weigh(hand, frame, now_s)
            decide(hand, frame, now_s - self._answered_s if self._blind else None, now_s)
        drop_doubles(self.hands, self._rng, now_s)
        for hand in self.hands:
            hand.prepare_flow(frame)

    def _learn(self, frame: Frame, now_s: float, busy: bool) -> None:
        """From one hand at most, and not in a frame that the nets have already filled."""
        for hand in self.hands:
            if self._learner.is_scenery(frame, hand, now_s):
                hand.track.id, hand.track.state = None, State.ENDED
        seen = (hand for hand in self.hands if hand.track.state is State.OBSERVED)
        sure = [h for h in seen if h.track.belief > CLEAR and h.history.presence >= PRESENT]
        if not sure:
            self._learner.rest(now_s)
            self._observe(frame, now_s, OBSERVE_IDLE_S)
        elif teacher := self._learner.next_teacher(sure, now_s - BUSY_S * busy):
            self._observe(frame, now_s, 0)
            self._learner.learn_hand(frame, teacher, now_s)

    def _observe(self, frame: Frame, now_s: float, every_s: float) -> None:
        if (elapsed_s := now_s - self._observed_s) > every_s:
            hands = as_boxes([track.box for track in self.tracks if track.id])
            self._scene.observe(frame, hands, min(elapsed_s, 1))
            maps = self._scene.cues.maps
            self._planner.note(maps[MOTION], 1 - maps[FOREGROUND])
            self._observed_s = now_s
