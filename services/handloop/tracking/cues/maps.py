"""Where a hand may be, pixel by pixel: skin, foreground, motion, background and votes.

Thesis ch. 4, 3.3.2 to 3.3.4. What must remember the whole scene does so at low resolution; the cues
are multiplied together only in a window round each track.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from handloop.context.patches import Place
from handloop.imaging.arrays import Boxes, Bytes, FloatImage, Floats, Image
from handloop.imaging.boxes import centres, sizes
from handloop.imaging.colour import CellImage, colour_cells
from handloop.imaging.compiler import kernel
from handloop.imaging.frame import Frame
from handloop.tracking.cues.colour import ColourModels, chroma_bins
from handloop_types import FlowField

COARSE = 4  # working pixels to a pixel of the whole-scene maps
WINDOW, HAND = 64, 18  # cells across a window, and across the hand in it
MIDDLE = (slice((WINDOW - HAND) // 2, (WINDOW + HAND) // 2),) * 2
FOREGROUND_S, BACKGROUND_S, CHANGED_S = 0.4, 3.0, 0.5  # time constants
MOVED = 10.0  # the change of grey level in 1/30 s that counts as full motion
# No cue may veto a pixel: a hand can lie still, or in front of a face, or get no vote.
FOREGROUND_FLOOR, DYNAMIC_FLOOR, VOTE_FLOOR, MOTION_FLOOR = 0.65, 0.2, 0.4, 0.3
FOREGROUND, DYNAMIC, VOTES, MOTION, CHANGED = range(5)


@dataclass(frozen=True, eq=False)
class Window:
    """The cues round one track, on a grid that is scaled to the hand."""

    origin: Floats
    """(2,) in working pixels."""
    step: float
    """Working pixels to a cell."""
    image: Image
    cells: CellImage
    skin: FloatImage
    likelihood: FloatImage
    """All cues multiplied together, scaled so that the best cell has about 1."""
    changed: FloatImage
    """How much each cell has lately differed from the background."""
    motion: float
    """The mean of the motion cue over the hand."""

    @cached_property
    def place(self) -> Place:
        return Place(self.origin + np.float32(self.step * WINDOW / 2), self.step * HAND)


@dataclass(frozen=True, eq=False)
class CueMaps:
    """Maps from 0 to 1 that each cover the whole picture, at a size of their own."""

    votes: FloatImage | None
    """From the last search, since most frames have none."""
    skin: FloatImage
    flow: FlowField | None
    """In the pixels of `skin`."""


class Cues:
    """The whole-scene maps of one session, for frames of one size."""

    def __init__(self, width: int, height: int) -> None:
        self._size = max(1, width // COARSE), max(1, height // COARSE)
        self.maps = np.ones((5, *self._size[::-1]), np.float32)
        self.maps[[MOTION, CHANGED]] = 0
        self.skin = np.zeros_like(self.maps[0])
        self._background = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
        self._background.setNMixtures(3)
        self._usual = 1.0, 0.0
        self._coarse: Image | None = None
        self._last_votes: FloatImage | None = None
        self.flow: FlowField | None = None

    def observe(self, frame: Frame, colours: ColourModels, hands: Boxes, elapsed_s: float) -> None:
        """Bring the maps up to this frame. `hands` are where the last frame had them."""
        half = cv2.resize(frame.image, (2 * self._size[0], 2 * self._size[1]))
        coarse = cv2.resize(half, self._size, interpolation=cv2.INTER_AREA)
        rate = 1.0 if self._coarse is None else 1 - math.exp(-elapsed_s / BACKGROUND_S)
        changed = cv2.blur(self._background.apply(coarse, learningRate=rate), (3, 3))
        self.maps[DYNAMIC] = changed * np.float32(1 / 255)
        if self._coarse is not None:
            difference = cv2.cvtColor(cv2.absdiff(coarse, self._coarse), cv2.COLOR_BGR2GRAY)
            # Differences grow less than in proportion to the time between frames.
            full = MOVED * math.sqrt(30 * elapsed_s)
            smooth = cv2.GaussianBlur(difference, (3, 3), 0) * np.float32(1 / full)
            np.minimum(smooth, 1, out=self.maps[MOTION])
            faded = self.maps[CHANGED] * math.exp(-elapsed_s / CHANGED_S)
            np.maximum(self.maps[DYNAMIC], faded, out=self.maps[CHANGED])
        self._coarse = coarse
        self._usual = cv2.mean(self.maps[DYNAMIC])[0], cv2.mean(self.maps[MOTION])[0]

        # Skin that no track explains is taken for background: a face, a door, a lamp.
        self.skin = colours.static.take(colour_cells(coarse)) * np.float32(1 / 255)
        cv2.accumulateWeighted(
            1 - self.skin, self.maps[FOREGROUND], 1 - math.exp(-elapsed_s / FOREGROUND_S)
        )
        for x0, y0, x1, y1 in (hands / COARSE).clip(0).astype(int).tolist():
            self.maps[FOREGROUND, y0 : y1 + 1, x0 : x1 + 1] = 1

    def activity_at(self, x: float, y: float) -> tuple[float, float]:
        """How much more a point differs from the background, and moves, than the mean does."""
        column = min(max(int(x / COARSE), 0), self._size[0] - 1)
        row = min(max(int(y / COARSE), 0), self._size[1] - 1)
        return (
            self.maps.item(DYNAMIC, row, column) - self._usual[0],
            self.maps.item(MOTION, row, column) - self._usual[1],
        )

    def take_votes(self, votes: FloatImage | None) -> None:
        """Votes are for a hand's centre, so they are spread to cover it. Stale ones are dropped."""
        if votes is None:
            self.maps[VOTES] = 1
        else:
            self._last_votes = votes
            self.maps[VOTES] = cv2.dilate(cv2.resize(votes, self._size), np.ones((5, 5), np.uint8))

    def show_votes(self, votes: FloatImage) -> None:
        """Keep votes for drawing only."""
        self._last_votes = votes

    def for_drawing(self, frame: Frame, colours: ColourModels) -> CueMaps:
        """Skin is worked out here for the whole frame; tracking needs it only in windows."""
        table = colours.static_share / 255 * colours.static + colours.adaptive[chroma_bins()]
        skin = table.astype(np.float32).take(colour_cells(frame.image))
        return CueMaps(self._last_votes, skin, self.flow)

    def window(self, frame: Frame, colours: ColourModels, box: Boxes, speed: float) -> Window:
        """The faster the hand, in hand sizes a second, the more motion counts (eq. 3.32)."""
        step = float(sizes(box)) / HAND
        origin = centres(box) - np.float32(step * WINDOW / 2)
        warp = np.array([[step, 0, origin[0] + step / 2], [0, step, origin[1] + step / 2]])
        warp[:, 2] -= 0.5
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        image = cv2.warpAffine(frame.image, warp, (WINDOW, WINDOW), flags=flags)
        cells, out = colour_cells(image), np.empty((3, WINDOW, WINDOW), np.float32)
        models = colours.static, colours.static_share, chroma_bins(), colours.adaptive
        motion_share = min(speed / 3, 1.0) * (1 - MOTION_FLOOR)
        motion = _multiply(cells, *models, self.maps, origin, step, motion_share, out)
        return Window(origin, step, image, cells, out[0], out[1], out[2], motion)


@kernel
def _multiply(
    cells: CellImage,
    static: Bytes,
    static_share: float,
    bins: Bytes,
    adaptive: Floats,
    maps: Floats,
    origin: Floats,
    step: float,
    motion_share: float,
    out: Floats,
) -> float:
    skin, likelihood, changed = out[0], out[1], out[2]
    peak = 0.1  # this floor keeps noise from being scaled up to a blob
    moved = 0.0
    for j in range(WINDOW):
        row = min(max(int((origin[1] + (j + 0.5) * step) / COARSE), 0), maps.shape[1] - 1)
        for i in range(WINDOW):
            column = min(max(int((origin[0] + (i + 0.5) * step) / COARSE), 0), maps.shape[2] - 1)
            value = static_share / 255 * static[cells[j, i]] + adaptive[bins[cells[j, i]]]
            skin[j, i], changed[j, i] = value, maps[CHANGED, row, column]
            value *= FOREGROUND_FLOOR + (1 - FOREGROUND_FLOOR) * maps[FOREGROUND, row, column]
            value *= 1 - motion_share + motion_share * maps[MOTION, row, column]
            value *= DYNAMIC_FLOOR + (1 - DYNAMIC_FLOOR) * maps[DYNAMIC, row, column]
            value *= VOTE_FLOOR + (1 - VOTE_FLOOR) * maps[VOTES, row, column]
            likelihood[j, i] = value
            if max(abs(2 * i + 1 - WINDOW), abs(2 * j + 1 - WINDOW)) < HAND:
                peak, moved = max(peak, value), moved + maps[MOTION, row, column]
    for j in range(WINDOW):
        for i in range(WINDOW):
            likelihood[j, i] = min(likelihood[j, i] / peak, 1)
    return moved / HAND**2
