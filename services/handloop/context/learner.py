"""A session's knowledge of context, and what each of its hands remembers of its own."""

import math
from dataclasses import dataclass

import numpy as np

from handloop.context.forest import OnlineForest
from handloop.context.matching import Hint, match
from handloop.context.patches import FEATURES, GRID, Place, describe
from handloop.context.selection import pick_examples
from handloop.imaging.arrays import Bytes, FloatImage, Floats, Image

LEARN_EVERY_S = 0.09  # while the hand is clear
MOVED = 0.13  # hand sizes; over less, what moves with the hand looks like what does not
STALE_S = 0.8
TEMPLATE_S = 0.25  # time constant
LEAST_POSITIVES = 12
AT_REST = 0.15  # the weight of context that has not moved of late


@dataclass(frozen=True, eq=False)
class _Moment:
    time_s: float
    place: Place
    image: Image
    window: Image


class Surroundings:
    """One hand's context.

    Attributes:
        map: (GRID, GRID) probabilities of context when last looked at, which was at `place`.
        template: The same, averaged over the last moments in which the hand was clear.
    """

    def __init__(self) -> None:
        self.map: FloatImage = np.zeros((GRID, GRID), np.float32)
        self.template = self.map
        self.place: Place | None = None
        self.learned_s = -math.inf
        self.earlier: _Moment | None = None


class ContextLearner:
    """One forest serves all hands, so a hand that comes back finds its sleeve already known."""

    _image: Image
    _moving: FloatImage

    def __init__(self, skin_table: Bytes, rng: np.random.Generator) -> None:
        self._skin, self._rng = skin_table, rng
        self._forest = OnlineForest(FEATURES, rng)

    @property
    def ready(self) -> bool:
        """False until something has moved."""
        return self._forest.positives >= LEAST_POSITIVES

    def observe(self, image: Image, moving: FloatImage) -> None:
        """Take the next picture, and a coarse map, 0 to 1, of what is not its usual background."""
        self._image, self._moving = image, moving

    def learn(self, own: Surroundings, place: Place, now_s: float) -> None:
        """Learn from a hand that is in clear view."""
        if (elapsed_s := now_s - own.learned_s) < LEARN_EVERY_S:
            return
        window, features, moving = self._survey(place)
        now, earlier = _Moment(now_s, place, self._image, window), own.earlier
        if earlier is None or now_s - earlier.time_s > STALE_S:
            own.earlier = now
        elif math.dist(place.centre, earlier.place.centre) > MOVED * place.hand_size:
            halfway = Place((place.centre + earlier.place.centre) / 2, place.hand_size)
            with_hand = earlier.window, halfway.cut(earlier.image)
            in_place = place.cut(earlier.image)
            chosen, labels = pick_examples(window, with_hand, in_place, moving, self._rng)
            self._forest.learn(features[chosen], labels)
            own.earlier = now
        own.learned_s = now_s
        if self.ready:
            own.map, own.place = self._map(features, moving), place
            rate = np.float32(1 - math.exp(-elapsed_s / TEMPLATE_S))
            own.template = own.template + rate * (own.map - own.template)

    def look(self, own: Surroundings, place: Place) -> Hint | None:
        """Map the context round the place where a hand is expected, and find the hand by it."""
        if not self.ready:
            return None
        own.map, own.place = self._map(*self._survey(place)[1:]), place
        return match(own.template, own.map, place)

    def warm_up(self) -> None:
        """Run every kernel on the last picture. It spoils what has been learned."""
        own, self._forest.positives = Surroundings(), LEAST_POSITIVES
        for step in range(2):
            self.learn(own, Place(np.full(2, 50 + 20 * step, np.float32), 20), step * STALE_S / 2)
        match(own.template, own.map, Place(np.zeros(2, np.float32), 20))

    def _survey(self, place: Place) -> tuple[Image, Floats, FloatImage]:
        window = place.cut(self._image)
        moving = place.sample(self._moving, self._image.shape[1] / self._moving.shape[1])
        return window, describe(window, self._skin), moving

    def _map(self, features: Floats, moving: FloatImage) -> FloatImage:
        """A shirt looks like its sleeve, but stays where it is."""
        likeness = self._forest.predict(features).reshape(GRID, GRID)
        return likeness * (AT_REST + (1 - AT_REST) * moving)
