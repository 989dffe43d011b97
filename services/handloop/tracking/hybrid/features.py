"""What the judge is told of a track: its history, and what lies round it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from handloop.detection.sighting import logit
from handloop.imaging.boxes import centre_and_size, overlap
from handloop.imaging.frame import Frame
from handloop.tracking.cues.scene import Scene
from handloop.tracking.hybrid.faces import Faces
from handloop.tracking.track import Track

RECENT_S, LONG_S = 0.15, 1.0  # time constants
PRESENT = 0.5  # the landmark net's score from which a reading counts
FEATURES = 19 + 11


@dataclass
class History:
    """What the nets and the flow have said of one track. Lengths are in hand sizes."""

    score: float
    """The proposal net's, in the last search that covered it; 0 if that missed it."""
    size: float
    proposed_s: float
    born_s: float
    fit: float = 1.0
    """The IoU of that proposal with the track's box."""
    supported: bool = True
    """Whether that proposal was of the whole hand, by its score and size."""
    presence: float = 0.5
    """The landmark net's score in its last reading; 0 if it read something else."""
    read_s: float = -math.inf
    """When a reading was last taken."""
    drift: float = 0.0
    """How far flow may have led the landmarks astray since."""
    unchecked: float = 0.0
    """The same, since the hand was last seen whole."""
    misfit: float = 0.0
    travel: float = 0.0
    """The farthest that it has been from where it began."""
    hidden: bool = False
    """Whether it is taken to be behind something."""

    def __post_init__(self) -> None:
        self._recent_score = self._long_score = self.score
        self._recent_presence = self._long_presence = self.presence
        self._speed = self._growth = 0.0
        self._seen_s = self._aged_s = self.born_s

    @property
    def seen(self) -> bool:
        """Whether either net saw the hand when it last looked."""
        return self.supported or self.presence >= PRESENT

    def is_usual(self, score: float, size: float, share: float) -> bool:
        """Whether a proposal has this share of the usual score and area."""
        return score >= share * self._long_score and size * size >= share * self.size**2

    def age(self, size: float, speed: float, elapsed_s: float, now_s: float) -> None:
        """Move the running means on to now."""
        elapsed_s, self._aged_s = max(now_s - self._aged_s, elapsed_s), now_s
        young = elapsed_s / (now_s - self.born_s + elapsed_s)
        recent = max(1 - math.exp(-elapsed_s / RECENT_S), young)
        long = max(1 - math.exp(-elapsed_s / LONG_S), young)
        self._recent_score += recent * (self.score - self._recent_score)
        self._recent_presence += recent * (self.presence - self._recent_presence)
        if self.seen:
            self._seen_s = now_s
            self._long_score += long * (self.score - self._long_score)
            self._long_presence += long * (self.presence - self._long_presence)
            self._speed += recent * (speed - self._speed)
            self.size += long * (size - self.size)
        self._growth = math.log(size / self.size)

    def features(self, now_s: float) -> list[float]:
        """The first 19 of FEATURES."""
        return [
            logit(self.score) / 2,
            logit(self._recent_score) / 2,
            logit(self._long_score) / 2,
            self.fit,
            logit(self.presence) / 3,
            logit(self._recent_presence) / 3,
            logit(self._long_presence) / 3,
            math.sqrt(min(now_s - self.proposed_s, 1)),
            math.sqrt(min(now_s - self.read_s, 1)),
            math.sqrt(min(now_s - self.born_s, 0.5)),
            math.sqrt(min(self.drift, 1)),
            math.sqrt(min(self.unchecked, 1)),
            min(self.misfit, 1.5),
            min(self.travel, 1),
            math.sqrt(min(self._speed / 5, 2)),
            min(abs(self._growth), 1),
            float(self.hidden),
            float(self.seen),
            math.sqrt(min(now_s - self._seen_s, 1)),
        ]


def setting_features(
    track: Track, tracks: Sequence[Track], faces: Faces, frame: Frame, scene: Scene
) -> list[float]:
    """The last 11: its place, colour and motion, and how it compares with its person's face."""
    x, y, size = centre_and_size(track.box)
    colour = frame.colour_at(x, y, 0.15 * size)
    smaller = larger = on_face = other_hue = other_light = 0.0
    if face := faces.owner(x, y):
        ratio = math.log(size / face.size)
        smaller, larger = min(max(-ratio - 0.3, 0), 1.5), min(max(ratio - 0.4, 0), 1.5)
        on_face = max(0.0, 1 - math.hypot(x - face.x, y - face.y) / face.size)
        pairs = zip(colour, face.colour, strict=True)
        logs = [math.log((own + 15) / (its + 15)) for own, its in pairs]
        other_hue, other_light = min(2 * (max(logs) - min(logs)), 1.5), min(abs(logs[1]), 1.5)
    rivals = (other for other in tracks if other.belief > track.belief and other.reported)
    shared = max((overlap(track.box, rival.box) for rival in rivals), default=0.0)
    grey = float(max(colour) - min(colour) < 3)
    place = [smaller, larger, on_face, shared, 1 - frame.share_in_view(track.box)]
    looks = [other_hue, other_light, scene.colours.probability(colour), grey]
    return [*place, *looks, *scene.cues.activity_at(x, y)]
