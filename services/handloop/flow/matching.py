"""144-bin CS-LBP descriptors, and the cost of each match in reach (thesis eq. 3.2).

A descriptor is 3x3 cells of 6x6 pixels, each a histogram of 16 codes. Cells are counted once, at
every second pixel, so a descriptor anywhere on that lattice is nine look-ups.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from handloop.imaging.arrays import Bytes, Ints
from handloop.imaging.compiler import kernel

Costs = NDArray[np.int16]
"""(N, S, S): [i, row, column] is for point i moving (column, row) - S // 2 lattice steps."""

LATTICE_PX = 2
HALF_PATCH_PX = (
    8  # a descriptor starts this far up and left of its point, then snaps to the lattice
)
OUT_OF_REACH = 10_000  # the largest true cost is 648

_LOW_NIBBLES = np.uint64(0x0F0F_0F0F_0F0F_0F0F)


@kernel
def cell_histograms(codes: Bytes) -> Bytes:
    """(H // 2 - 2, W // 2 - 2, 16) counts of each code in the 6x6 cell at every second pixel.

    The even codes come first, then the odd ones.
    """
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
    cells = np.empty((rows - 2, columns - 2, 2), np.uint64)
    four = np.uint64(4)
    for y in range(rows - 2):
        a, b, c, cell = strips[y], strips[y + 1], strips[y + 2], cells[y].reshape(-1)
        for x in range(columns - 2):
            cell[2 * x] = (a[x] & _LOW_NIBBLES) + (b[x] & _LOW_NIBBLES) + (c[x] & _LOW_NIBBLES)
            cell[2 * x + 1] = (
                (a[x] >> four & _LOW_NIBBLES)
                + (b[x] >> four & _LOW_NIBBLES)
                + (c[x] >> four & _LOW_NIBBLES)
            )
    return cells.view(np.uint8)


@intrinsic
def _cell_distance(typing_context: Any, first: Any, second: Any) -> Any:
    """The L1 distance between the 16 bytes at two addresses.

    As a plain loop it is not vectorised. This is portable LLVM, and one instruction on x86.
    """

    def build(context: Any, builder: Any, signature: Any, addresses: Any) -> Any:
        cell, wide = ir.VectorType(ir.IntType(8), 16), ir.VectorType(ir.IntType(32), 16)
        a, b = (
            builder.zext(builder.load(builder.inttoptr(at, cell.as_pointer()), align=1), wide)
            for at in addresses
        )
        gap = builder.sub(a, b)
        size = builder.select(builder.icmp_signed("<", gap, wide(None)), builder.neg(gap), gap)
        total = builder.module.declare_intrinsic(
            "llvm.vector.reduce.add.v16i32", fnty=ir.FunctionType(wide.element, [wide])
        )
        return builder.call(total, [size])

    return types.int32(types.intp, types.intp), build


@kernel
def match_costs(
    before: Bytes, after: Bytes, points: Ints, offset_x: int, offset_y: int, radius_px: int
) -> Costs:
    """The L1 distance from each point's descriptor to every one within `radius_px` of it.

    Args:
        before, after: Cell histograms of two windows.
        points: (N, 2) in the first window, each with its whole descriptor inside it.
        offset_x, offset_y: Even numbers that turn the first window's pixels into the second's.
    """
    reach = radius_px // LATTICE_PX
    costs = np.full((len(points), 2 * reach + 1, 2 * reach + 1), OUT_OF_REACH, np.int16)
    before_row, after_row = before.strides[0], after.strides[0]
    for i in range(len(points)):
        x = (points[i, 0] - HALF_PATCH_PX) // LATTICE_PX
        y = (points[i, 1] - HALF_PATCH_PX) // LATTICE_PX
        own = np.intp(before.ctypes.data) + y * before_row + 16 * x
        x, y = x + offset_x // LATTICE_PX, y + offset_y // LATTICE_PX
        for dy in range(max(-reach, -y), min(reach + 1, after.shape[0] - 6 - y)):
            span = int(np.sqrt(reach * (reach + 1) - dy * dy))
            for dx in range(max(-span, -x), min(span + 1, after.shape[1] - 6 - x)):
                other = np.intp(after.ctypes.data) + (y + dy) * after_row + 16 * (x + dx)
                cost = 0
                for down in range(0, 9, 3):
                    for across in range(0, 144, 48):
                        cost += _cell_distance(
                            own + down * before_row + across, other + down * after_row + across
                        )
                costs[i, np.uintp(dy + reach), np.uintp(dx + reach)] = cost
    return costs
