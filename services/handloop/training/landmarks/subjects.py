"""What the landmark net is shown of each photo: its hands, and what might be taken for one."""

from dataclasses import dataclass

from handloop.detection.neural.landmark_net import LargeNet
from handloop.detection.neural.proposal_net import ProposalNet
from handloop.imaging.boxes import as_boxes, covered, extents
from handloop.imaging.frame import Frame
from handloop.training.landmarks.teacher import Annotation, annotate
from handloop.training.nets.photos import Photo, Shape, outline

SMALLEST_READ_PX = 20
FAINT, UNLABELLED = 0.06, 0.5  # scores of proposals; the best are mostly hands without a label
CLEAR, MOST_ALARMS = 0.1, 2


@dataclass(frozen=True, eq=False)
class Subjects:
    photo: Photo
    annotations: list[Annotation | None]
    """For each of its hands."""
    false_alarms: list[Shape]


def subjects_of(photo: Photo, teacher: LargeNet, proposals: ProposalNet | None) -> Subjects:
    frame = Frame(photo.image, 1.0, relight=True, lazy=True)
    annotations = [
        annotate(teacher, frame, hand) if extents(hand.box).max() >= SMALLEST_READ_PX else None
        for hand in photo.hands
    ]
    if proposals is None:
        return Subjects(photo, annotations, [])
    found = proposals.propose(photo.image, FAINT)
    taken = as_boxes([shape.box for shape in (*photo.hands, *photo.ignore)])
    false = (covered(found.boxes, taken).sum(axis=1) < CLEAR) & (found.scores < UNLABELLED)
    worst = false.nonzero()[0][:MOST_ALARMS]
    return Subjects(photo, annotations, [outline(found.boxes[n], found.angles[n]) for n in worst])
