"""Which of the tracked hands the caller is told about."""

from handloop_types import BadInputError, Box, Hand
from handloop_types.selection import Selection


class Selector:
    """The others are still followed, so that they keep their IDs and are not found anew."""

    def __init__(self, selection: Selection) -> None:
        self._selection, self._all = selection, selection == Selection()
        self._chosen: set[int] = set()

    def check(self, width: int, height: int) -> None:
        """Refuse a frame in which no hand could be reported."""
        if region := self._selection.region:
            x0, y0, x1, y1 = region
            if x0 >= width or y0 >= height or min(x1, y1) <= 0:
                raise BadInputError(f"the region {region} lies outside the {width}x{height} frame")

    def select(self, hands: list[Hand]) -> list[Hand]:
        """A hand keeps its place under `max_hands`, so that two do not take turns."""
        if self._all:
            return hands
        wanted = sorted(
            filter(self._admits, hands), key=lambda hand: (hand.id not in self._chosen, -hand.score)
        )
        self._chosen = {hand.id for hand in wanted[: self._selection.max_hands]}
        return [hand for hand in hands if hand.id in self._chosen]

    def _admits(self, hand: Hand) -> bool:
        region = self._selection.region
        return (
            hand.score >= self._selection.min_score
            and (region is None or _centred_in(hand.box, region))
            and not any(_centred_in(hand.box, box) for box in self._selection.ignore)
        )


def _centred_in(box: Box, place: Box) -> bool:
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return place[0] <= x <= place[2] and place[1] <= y <= place[3]
