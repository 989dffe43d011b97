"""When to search, and where: the whole frame, far people close up, and wherever things move."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from handloop.detection.neural.views import View
from handloop.imaging.arrays import FloatImage
from handloop.imaging.boxes import centre_and_size
from handloop.imaging.frame import Frame
from handloop.tracking.hybrid.faces import Face
from handloop.tracking.hybrid.hand import FollowedHand

# Seconds between searches: for a hand in doubt, for a hand, for a person, and for anything else.
DOUBT_S, HAND_S, PERSON_S, ELSEWHERE_S = 0.06, 0.095, 0.095, 0.19
IDLE_S, IDLE_AFTER_S = 0.13, 1.0  # in place of PERSON_S, once no hand has been seen for that long
EXPLORE_S, EXPLORE_ZOOM = 0.5, 2.4  # that time is shared out if the frame has more pixels
SMALLEST_PX, WANTED_PX = 26.0, 38.0  # a hand or face in the net's pixels
MOST_ZOOM = 1.6  # of the source's pixels
BY_SKIN, CURIOSITY = 0.3, 0.005  # what skin, and any place at all, count for beside motion
BACKLOG = 4  # this many searches that are due bring a further one in the frame


class SearchPlanner:
    def __init__(self) -> None:
        self._whole_s = self._explored_s = -math.inf
        self._hand_s: float | None = None
        self._interest: FloatImage | None = None

    def note(self, motion: FloatImage, skin: FloatImage) -> None:
        """Take in coarse maps, from 0 to 1, of where a hand that has not been found may be."""
        if self._interest is None:
            self._interest = np.zeros_like(motion)
        self._interest += motion * motion + np.float32(BY_SKIN) * skin + np.float32(CURIOSITY)

    def plan(
        self, frame: Frame, hands: Sequence[FollowedHand], faces: Sequence[Face], now_s: float
    ) -> list[View]:
        """This frame's views, the most overdue first. What they cover is marked as searched."""
        whole = View.whole(frame)
        subjects: list[tuple[FollowedHand | Face, float, float, float, float]] = [
            (hand, *centre_and_size(hand.track.box), DOUBT_S if hand.in_doubt else HAND_S)
            for hand in hands
            if hand.worth_watching
        ]
        if self._hand_s is None or any(hand.track.id for hand in hands):
            self._hand_s = now_s
        person_s = IDLE_S if now_s - self._hand_s > IDLE_AFTER_S else PERSON_S
        subjects += [(face, face.x, face.y + face.size, face.size, person_s) for face in faces]
        closest = MOST_ZOOM * float(frame.to_source[0])
        near = any(face.size * whole.zoom >= SMALLEST_PX for face in faces)
        explore_s = EXPLORE_S * (10 if near else 1) * whole.zoom / float(frame.to_source[0])
        views: list[View] = []
        while True:
            due = [((now_s - self._whole_s) / (ELSEWHERE_S if subjects else person_s), whole)]
            for subject, x, y, size, every_s in subjects:
                if (overdue := (now_s - subject.searched_s) / every_s) >= 1:
                    zoom = min(WANTED_PX / size, closest)
                    far = size * whole.zoom < SMALLEST_PX and zoom > whole.zoom
                    due.append((overdue, View.around(frame, x, y, zoom) if far else whole))
            exploring = (now_s - self._explored_s) / explore_s
            overdue, view = max(due, key=lambda pair: pair[0])
            if views and sum(pair[0] >= 1 and pair[1] is not whole for pair in due) < BACKLOG:
                return views
            if exploring > max(overdue, 1) and closest >= EXPLORE_ZOOM * whole.zoom:
                view, self._explored_s = self._explore(frame, EXPLORE_ZOOM * whole.zoom), now_s
            elif overdue < 1:
                return views
            if view is whole:
                self._whole_s = now_s
            for subject, x, y, size, _ in subjects:
                if sees(view, frame, x, y, size):
                    subject.searched_s = now_s
            views.append(view)
            if len(views) > len(subjects):
                return views

    def _explore(self, frame: Frame, zoom: float) -> View:
        """The view that holds most of what has moved since it was last looked at."""
        view = View.around(frame, frame.width / 2, frame.height / 2, zoom)
        if (interest := self._interest) is None:
            return view
        cell = frame.width / interest.shape[1]
        reach = [max(1, round(0.7 * side / zoom / cell)) for side in view.size]
        sums = cv2.blur(interest, reach, borderType=cv2.BORDER_CONSTANT)
        column, row = cv2.minMaxLoc(cv2.blur(sums, reach))[3]
        view = View.around(frame, (column + 0.5) * cell, (row + 0.5) * cell, zoom)
        rows = slice(int(view.top / cell), math.ceil(view.bottom / cell))
        interest[rows, int(view.left / cell) : math.ceil(view.right / cell)] = 0
        return view


def sees(view: View, frame: Frame, x: float, y: float, size: float) -> bool:
    """Whether a view shows all of something, at a size at which the net should find it."""
    wanted = min(SMALLEST_PX / size, MOST_ZOOM * float(frame.to_source[0]))
    return view.zoom >= wanted and holds(view, frame, x, y, size)


def holds(view: View, frame: Frame, x: float, y: float, size: float) -> bool:
    """Whether no edge of the view cuts through something, unless that is the frame's own."""
    return (
        view.left <= max(x - size / 2, 0)
        and view.top <= max(y - size / 2, 0)
        and view.right >= min(x + size / 2, frame.width)
        and view.bottom >= min(y + size / 2, frame.height)
    )
