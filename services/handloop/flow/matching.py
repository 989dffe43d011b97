"""144-bin CS-LBP descriptors, and the search for the cheapest match (thesis eq. 3.2, 3.3).

A descriptor is 3x3 cells of 6x6 pixels, each a histogram of 16 codes. Cells are counted once, at
every second pixel, so a descriptor anywhere on that lattice is nine look-ups.
"""

import itertools
import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from handloop.imaging.arrays import Bytes, Floats, Image, Ints
from handloop.imaging.compiler import kernel
from handloop.imaging.texture import cs_lbp_codes

RADIUS_PX = 30
LATTICE_PX = 2
HALF_PATCH_PX = 8  # from a point up and left to where its descriptor starts, before snapping
MARGIN_PX = 10  # what a descriptor needs round its point
FLAT_THRESHOLD = 0  # smoothing has dealt with noise, and at 0 no change of gain alters a code

# In units of the descriptors' L1 distance, which runs from 0 to 648.
LENGTH_COST = 0.5  # for each pixel of a vector's length
DISAGREEMENT_COST = 5.0  # for each pixel between a vector and the expected one
BREAKAWAY_COST = 60.0  # the most that disagreeing can cost, so that a clear match stands

_LOW_NIBBLES = np.uint64(0x0F0F_0F0F_0F0F_0F0F)


class Matcher:
    """Finds where points of one grey window went in another, to the nearest lattice step.

    Args:
        points: (N, 2) in `before`, each at least MARGIN_PX from its edge.
        offset: Even x and y that turn the pixels of `before` into those of `after`.
    """

    def __init__(self, before: Image, after: Image, points: Ints, offset: tuple[int, int]) -> None:
        self._scene = (
            cell_histograms(cs_lbp_codes(before, FLAT_THRESHOLD)),
            cell_histograms(cs_lbp_codes(after, FLAT_THRESHOLD)),
            points,
            *offset,
        )
        # A cell is 6 pixels wide, so a match still shows when it is missed by 2: look at every
        # fourth pixel, then round the best.
        still, unmatched = (
            np.zeros(points.shape, np.int32),
            np.full(len(points), np.inf, np.float32),
        )
        rough = _search(*self._scene, still, unmatched, still, RADIUS_PX - 2, 4, 0.0, 0.0)
        self.unaided = _search(*self._scene, *rough, rough[0], 2, 2, 0.0, 0.0)
        """(N, 2) vectors and (N,) costs of the best matches, each point taken alone."""

    def near(self, expected: Ints) -> tuple[Ints, Floats]:
        """Vectors and costs of the best matches, once straying from `expected` has a price."""
        return _search(
            *self._scene, *self.unaided, expected, 2, 2, DISAGREEMENT_COST, BREAKAWAY_COST
        )


def cell_histograms(codes: Bytes) -> Bytes:
    """(H // 2 - 2, W // 2 - 2, 16) counts of each code in the 6x6 cell at every second pixel.

    The even codes come first, then the odd ones.
    """
    words = _cell_words(codes)
    return words.view(np.uint8).reshape(len(words), -1, 16)


@kernel
def _cell_words(codes: Bytes) -> NDArray[np.uint64]:
    rows, columns = codes.shape[0] // 2, codes.shape[1] // 2
    # A strip of 6x2 pixels holds at most 12 of a code, so its 16 counts fit the nibbles of a word.
    strips = np.empty((rows, columns - 2), np.uint64)
    pairs = np.empty(2 * columns, np.uint64)
    for y in range(rows):
        upper, lower, strip = codes[2 * y], codes[2 * y + 1], strips[y]
        for x in range(2 * columns):
            pairs[x] = (1 << 4 * upper[x]) + (1 << 4 * lower[x])
        for x in range(columns):
            pairs[x] = pairs[2 * x] + pairs[2 * x + 1]
        for x in range(columns - 2):
            strip[x] = pairs[x] + pairs[x + 1] + pairs[x + 2]
    cells = np.empty((rows - 2, 2 * (columns - 2)), np.uint64)
    four = np.uint64(4)
    for y in range(rows - 2):
        a, b, c, cell = strips[y], strips[y + 1], strips[y + 2], cells[y]
        for x in range(columns - 2):
            cell[2 * x] = (a[x] & _LOW_NIBBLES) + (b[x] & _LOW_NIBBLES) + (c[x] & _LOW_NIBBLES)
            cell[2 * x + 1] = (
                (a[x] >> four & _LOW_NIBBLES)
                + (b[x] >> four & _LOW_NIBBLES)
                + (c[x] >> four & _LOW_NIBBLES)
            )
    return cells


@intrinsic
def _distance(typing_context: Any, first: Any, first_row: Any, second: Any, second_row: Any) -> Any:
    """The L1 distance between two descriptors, given their addresses and bytes per row of cells.

    As a plain loop it is not vectorised. This is portable LLVM, and one instruction a cell on x86.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cell, wide = ir.VectorType(ir.IntType(8), 16), ir.VectorType(ir.IntType(32), 16)

        def load(start: Any, row: Any, down: int, across: int) -> Any:
            skip = builder.add(builder.mul(row, row.type(down)), row.type(16 * across))
            address = builder.inttoptr(builder.add(start, skip), cell.as_pointer())
            return builder.zext(builder.load(address, align=1), wide)

        a, a_row, b, b_row = arguments
        total = wide(None)
        for down, across in itertools.product((0, 3, 6), repeat=2):
            gap = builder.sub(load(a, a_row, down, across), load(b, b_row, down, across))
            negative = builder.icmp_signed("<", gap, wide(None))
            total = builder.add(total, builder.select(negative, builder.neg(gap), gap))
        add_up = builder.module.declare_intrinsic(
            "llvm.vector.reduce.add.v16i32", fnty=ir.FunctionType(wide.element, [wide])
        )
        return builder.call(add_up, [total])

    return types.int32(types.intp, types.intp, types.intp, types.intp), build


@kernel
def _search(
    before: Bytes,
    after: Bytes,
    points: Ints,
    offset_x: int,
    offset_y: int,
    held_vectors: Ints,
    held_costs: Floats,
    centres: Ints,
    reach_px: int,
    stride_px: int,
    pull: float,
    handicap: float,
) -> tuple[Ints, Floats]:
    """For each point, the cheaper of the match it holds and those on a grid round its centre.

    The held match costs `handicap` more, and the others `pull` for each pixel off the centre.
    """
    vectors, costs = np.empty((len(points), 2), np.int32), np.empty(len(points), np.float32)
    before_row, after_row = before.strides[0], after.strides[0]
    for i in range(len(points)):
        x, y = points[i, 0] - HALF_PATCH_PX, points[i, 1] - HALF_PATCH_PX
        own = np.intp(before.ctypes.data) + y // LATTICE_PX * before_row + x // LATTICE_PX * 16
        centre_u, centre_v = centres[i, 0], centres[i, 1]
        best_u, best_v, least = held_vectors[i, 0], held_vectors[i, 1], held_costs[i] + handicap
        for v in range(centre_v - reach_px, centre_v + reach_px + 1, stride_px):
            row = (y + offset_y + v) // LATTICE_PX
            if not 0 <= row < after.shape[0] - 6:
                continue
            for u in range(centre_u - reach_px, centre_u + reach_px + 1, stride_px):
                column, square = (x + offset_x + u) // LATTICE_PX, u * u + v * v
                if square > RADIUS_PX**2 or not 0 <= column < after.shape[1] - 6:
                    continue
                other = np.intp(after.ctypes.data) + row * after_row + column * 16
                distance = _distance(own, before_row, other, after_row)
                if distance < least:
                    stray = abs(u - centre_u) + abs(v - centre_v)
                    cost = distance + LENGTH_COST * math.sqrt(square) + pull * stray
                    if cost < least:
                        best_u, best_v, least = u, v, cost
        vectors[i, 0], vectors[i, 1], costs[i] = best_u, best_v, least
    return vectors, costs
