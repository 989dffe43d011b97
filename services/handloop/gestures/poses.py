"""When each hand takes up a pose, and when it leaves it."""

from collections.abc import Sequence
from typing import NamedTuple

from handloop_types import EventKind, Hand


class PoseChange(NamedTuple):
    kind: EventKind
    hand: Hand
    """As it was when it last had the pose."""


class PoseChanges:
    """Every start gets exactly one end, which comes before that hand's next start."""

    def __init__(self) -> None:
        self._posed: dict[int, Hand] = {}

    def update(self, hands: Sequence[Hand]) -> list[PoseChange]:
        before, self._posed = self._posed, {hand.id: hand for hand in hands if hand.pose}
        return _only_in(before, self._posed, "pose_end") + _only_in(
            self._posed, before, "pose_start"
        )


def _only_in(these: dict[int, Hand], those: dict[int, Hand], kind: EventKind) -> list[PoseChange]:
    return [
        PoseChange(kind, hand)
        for hand in these.values()
        if hand.id not in those or those[hand.id].pose != hand.pose
    ]
