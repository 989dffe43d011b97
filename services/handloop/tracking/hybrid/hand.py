"""One track's pose, and how flow, a proposal and a reading each change it."""

import math
from dataclasses import replace

import numpy as np

from handloop.detection.neural.landmark_net import hand_angle
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.boxes import centre_and_size, centres, landmark_box, overlap
from handloop.imaging.frame import Frame
from handloop.tracking.hybrid.features import PRESENT, History
from handloop.tracking.hybrid.landmark_flow import LandmarkFlow
from handloop.tracking.hybrid.outline import hand_contour
from handloop.tracking.hybrid.recovery import Cause, Recovery
from handloop.tracking.hybrid.schedule import FAIR_TRIES, MOST_DRIFT, Schedule
from handloop.tracking.track import State, Track

NOISE = 0.006  # the drift in a frame that a still hand shows too
BY_MISFIT = 0.1  # the drift that a frame's misfit adds
CROWDED = 0.7  # what drift counts for when several hands share the readings
CHANGED = 0.6  # of the hand's contrast
BROKEN = 0.1  # drift since the hand was last seen whole, at which flow may have lost it
OUTRUN = 0.25  # drift since the last reading, at which a crop may miss the hand
HALF_TRUST = 0.2  # the drift at which flow and a fair proposal count alike
AGREE_IOU = 0.3
SAME_IOU, SAME_TURN = 0.45, 1.2  # a proposal further off than this questions the pose
FAINT, FAIR = 0.15, 0.3  # scores of proposals
PART = 0.55  # of a hand's usual score and area
SURE, HOPELESS, LONG_SHOT = 0.5, 0.04, 0.015  # beliefs
SIDE_MEMORY = 12.0  # sure readings: one wrong one cannot flip the side, nor a wrong start fix it
STEADY = 2.5  # hand sizes a second
REWIND_S, NARROWED_S = 0.5, 0.1
WHOLE, EXTENT_S = 0.85, 0.5  # of a hand's width and height over about that time
CLEAR, CLEAR_MISFIT = 0.85, 0.5  # a reading's score, and the misfit of flow
VELOCITY_S, LAG_S = 0.04, 0.1  # time constants


class FollowedHand:
    """If `eager`, it is worth a reading at a lower belief."""

    def __init__(self, proposal: Sighting, now_s: float, eager: bool = False) -> None:
        self._least_belief = LONG_SHOT if eager else HOPELESS
        *self._start, size = centre_and_size(proposal.box)
        self.track = Track(proposal.box, now_s)
        self.history = History(proposal.score, size, now_s, now_s)
        self.pose = proposal
        """Where the hand is now, with the landmarks of its best reading."""
        self.proposal: Sighting | None = proposal
        """This frame's, if there is one."""
        self.features: list[Floats] = []
        """What it was judged by in this frame: a candidate is judged before it is read, too."""
        self.recovery: Recovery | None = None
        """Set while the hand is lost."""
        self.searched_s, self.learned_s = now_s, -math.inf
        self.side_evidence = 0.0
        self.arm_turn = math.pi
        """From the direction of the fingers to that of the elbow."""
        self._flow: LandmarkFlow | None = None
        self.schedule = Schedule()
        self._last_whole = proposal, self.track.velocity, now_s
        self._changed, self._narrowed_s = False, -math.inf
        self._carried: Boxes | None = None
        self._extent = proposal.box[2:] - proposal.box[:2]
        self._add_side(proposal.rightness, proposal.score)

    @property
    def worth_watching(self) -> bool:
        return self.track.id is not None or self.track.belief > self._least_belief

    @property
    def in_doubt(self) -> bool:
        """Whether the judge is unsure of it, or flow may have left it behind."""
        if self.track.reported and self.history.drift > OUTRUN:
            return True
        return HOPELESS < self.track.belief < SURE and self.track.state is not State.MISSING

    @property
    def unconvincing(self) -> bool:
        """Whether the judge doubts it even after a fair number of readings."""
        return self.schedule.count > FAIR_TRIES and self.track.belief < SURE

    @property
    def astray(self) -> bool:
        doubted = self.history.score < FAINT or self.history.presence < PRESENT
        return self.track.state is not State.OBSERVED or (doubted and self.history.score < FAIR)

    @property
    def is_held(self) -> bool:
        """Whether it was seen to go behind something, and its context says that it is there."""
        went_behind = self.track.seen_s - self._narrowed_s < NARROWED_S
        return went_behind and self.recovery is not None and self.recovery.held

    @property
    def is_lost(self) -> bool:
        """Whether both nets have just missed a hand that flow cannot be trusted with."""
        broken = not self.history.seen and self.history.unchecked > BROKEN
        return broken and self.track.id is not None and self.recovery is None

    def carry(self, frame: Frame, elapsed_s: float) -> None:
        if self._flow is None or self.pose.landmarks is None:
            return
        track, history = self.track, self.history
        expected = track.velocity * np.float32(0.8 * elapsed_s)
        moved = self._flow.carry(frame, self.pose.landmarks, self.pose.box, expected)
        doubt = max(0.0, moved.bend + BY_MISFIT * moved.misfit - NOISE)
        history.misfit, self._changed = moved.misfit, moved.change > CHANGED
        history.drift, history.unchecked = history.drift + doubt, history.unchecked + doubt
        share = 1 - math.exp(-elapsed_s / VELOCITY_S)
        track.velocity = track.velocity * (1 - share) + moved.shift * (share / elapsed_s)
        self.pose = replace(self.pose, box=landmark_box(moved.landmarks), landmarks=moved.landmarks)
        track.box = self._carried = self.pose.box

    def take_proposal(self, proposal: Sighting | None, now_s: float) -> None:
        """The search's opinion. It moves the hand as far as flow has lost its trust."""
        history = self.history
        if proposal is None:
            history.score, history.fit, history.supported = 0.0, 0.0, False
            return
        self.proposal, history.score, history.proposed_s = proposal, proposal.score, now_s
        history.fit = overlap(proposal.box, self.pose.box)
        size = centre_and_size(proposal.box)[2]
        history.supported = not self.track.id or history.is_usual(proposal.score, size, PART)
        if not history.supported:  # a sleeve, or what still shows of a hand that is being hidden
            return
        self._add_side(proposal.rightness, proposal.score)
        if self._flow is None or history.fit < AGREE_IOU:
            trust = 1.0 if self._flow is None or self.schedule.failures else 0.0
        else:
            error = HALF_TRUST * (2 - 1.8 * proposal.score)
            trust = history.drift**2 / (history.drift**2 + error**2)
        if trust:
            self.recovery, history.hidden = None, False
            self.move_to(self.pose.box + np.float32(trust) * (proposal.box - self.pose.box))

    def move_to(self, box: Boxes) -> None:
        self.pose = self.pose.fitted_to(box)
        self.track.box = box

    def urgency(self, now_s: float, crowded: bool) -> float:
        """How much the hand needs reading, alone or among others. From 1 it is due."""
        track, history, schedule = self.track, self.history, self.schedule
        if track.id is None:
            ready = self.proposal and self.worth_watching
            doubted = track.belief < SURE
            return 1 + track.belief if ready and schedule.may_retry(now_s, doubted) else 0.0
        if schedule.failures:
            carried = track.reported and not self.recovery
            chance = history.score > FAINT if self.proposal else carried
            return float(chance and schedule.may_retry(now_s))
        questioned = not history.supported or self._questioned()
        drift = history.drift * (CROWDED if crowded else 1)
        return schedule.urgency(drift, self._changed, questioned, now_s)

    def guess(self) -> Sighting:
        """How to frame a reading. By its own landmarks, the net can keep a wrong pose for ever."""
        untrusted = self.schedule.failures or self.pose.landmarks is None or self._questioned()
        if self.proposal and untrusted:
            return self.proposal
        assert self.pose.landmarks is not None
        return replace(self.pose, angle=hand_angle(self.pose.landmarks))

    def take_reading(self, reading: Sighting, frame: Frame, taken: bool, now_s: float) -> None:
        """`taken` says that it is of a hand that another track has."""
        history, guess = self.history, self.guess()
        fit = overlap(reading.box, (self.proposal or self.pose).box)
        history.presence = reading.score if fit > AGREE_IOU and not taken else 0.0
        self.schedule.note(history.presence >= PRESENT, now_s)
        if history.presence < PRESENT:
            history.drift = max(history.drift, HALF_TRUST)
            if self.pose.landmarks is None or (self.proposal and history.presence > 0.1):
                self.pose = reading.fitted_to(self.pose.box)  # the net's best guess, as in a glove
            return
        self.adopt(reading, frame, now_s)
        if guess.landmarks is not None:
            history.drift = 0.0
        if self.proposal:
            history.fit = fit

    def adopt(self, reading: Sighting, frame: Frame, now_s: float) -> None:
        """Unless its own landmarks framed a reading, it is rough, and the next will be better."""
        history = self.history
        self.pose, self.track.box, self.recovery, self._flow = reading, reading.box, None, None
        self.schedule.failures, history.read_s, history.hidden = 0, now_s, False
        history.presence, history.drift = reading.score, 0.7 * MOST_DRIFT
        # The net often takes a hand that is cut off for the other one.
        self._add_side(reading.rightness, reading.score * frame.share_in_view(reading.box) ** 4)

    def absorb(self, double: FollowedHand) -> None:
        """End another track of this hand, and take its ID if that is the older."""
        own, other = self.track, double.track
        if other.id and (own.id is None or other.id < own.id):
            own.id, self.side_evidence = other.id, double.side_evidence
        other.id, other.state = None, State.ENDED

    def lose(self, crossing: bool, rng: np.random.Generator, now_s: float) -> None:
        """A slow hand that vanishes is behind something, and a fast one is a blur."""
        pose, velocity, whole_s = self._last_whole
        fast = math.hypot(*velocity.tolist()) > STEADY * self.history.size
        cause = Cause.CROSSED if crossing else Cause.BLURRED if fast else Cause.HIDDEN
        if cause is Cause.BLURRED or now_s - whole_s > REWIND_S:
            velocity = self.track.velocity
        else:  # flow has clung to what covers it
            kept = math.exp(-(now_s - whole_s) / cause.value)
            move: Floats = velocity * np.float32(cause.value * (1 - kept))
            self.pose, velocity = pose, velocity * np.float32(kept)
            self.move_to(pose.box + np.concatenate([move, move]))
        self.recovery = Recovery(cause, self.pose.box, velocity, rng)
        self._flow, self.schedule.failures = None, max(self.schedule.failures, 1)
        history = self.history
        history.hidden, history.supported, history.misfit = cause is Cause.HIDDEN, False, 0.0
        if history.presence >= PRESENT:  # that reading was of the hand in front
            history.presence = 0.0

    def finish(self, crossing: bool, elapsed_s: float, now_s: float) -> None:
        """End the frame: bring the track and its history up to date."""
        track, history = self.track, self.history
        x, y, size = centre_and_size(track.box)
        if self._carried is not None and self._carried is not track.box and not self.recovery:
            self._correct_velocity(self._carried, elapsed_s)
        self._carried = None
        history.travel = max(history.travel, math.dist((x, y), self._start) / size)
        history.age(size, math.hypot(*track.velocity.tolist()) / size, elapsed_s, now_s)
        track.landmarks, track.solid = self.pose.landmarks, self.pose.solid
        if track.landmarks is not None:
            track.contour = hand_contour(track.landmarks, size)
        track.arm = math.remainder(self.pose.angle + self.arm_turn, math.tau)
        track.rightness = 0.5 + self.side_evidence / (2 * SIDE_MEMORY)
        # Going behind something, a hand gets narrower from one frame to the next.
        extent = track.box[2:] - track.box[:2]
        narrower = min((extent / self._extent).tolist()) < WHOLE
        if narrower and not self.recovery:
            self._narrowed_s = now_s
        self._extent = np.maximum(extent, self._extent * math.exp(-elapsed_s / EXTENT_S))
        clear = history.presence > CLEAR or (history.supported and self.proposal is not None)
        clear &= history.misfit < CLEAR_MISFIT or history.read_s == now_s or bool(self.proposal)
        if (clear and not (narrower or crossing)) or self._last_whole[0].landmarks is None:
            history.unchecked = 0.0
            self._last_whole = self.pose, track.velocity, now_s

    def prepare_flow(self, frame: Frame) -> None:
        if self.recovery or not self.worth_watching or self.pose.landmarks is None:
            self._flow = None
        elif self._flow is None:
            self._flow = LandmarkFlow(frame, self.pose.box)

    def stretch(self, factors: Floats) -> None:
        self.pose, self._flow, self.recovery = self.pose.scaled(factors), None, None
        self.track.box, self.searched_s = self.pose.box, -math.inf
        self._last_whole = self.pose, self.track.velocity, self._last_whole[2]
        self.history.size, self.history.drift = centre_and_size(self.pose.box)[2], HALF_TRUST

    def _correct_velocity(self, carried: Boxes, elapsed_s: float) -> None:
        """Flow lags a hand that passes over a busy background. The nets show by how much."""
        if overlap(carried, self.track.box) > SAME_IOU:
            lag = centres(self.track.box) - centres(carried)
            self.track.velocity = self.track.velocity + lag * (1 / max(LAG_S, elapsed_s))

    def _questioned(self) -> bool:
        if self.proposal is None or self.proposal.score < FAIR:
            return False
        turn = abs(math.remainder(self.proposal.angle - self.pose.angle, math.tau))
        return self.history.fit < SAME_IOU or turn > SAME_TURN

    def _add_side(self, rightness: float, weight: float) -> None:
        evidence = self.side_evidence + weight * (2 * rightness - 1)
        self.side_evidence = min(max(evidence, -SIDE_MEMORY), SIDE_MEMORY)
