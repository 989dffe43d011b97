"""Warp tables to pages of rows and back, with no loss of precision."""

from collections.abc import Callable

import numpy as np

from handloop_protos.v1.display_pb2 import GetWarpResponse
from handloop_types import BadInputError, WarpTable

_PAGE_PIXELS = 170_000  # of 24 bytes, so that a page fits gRPC's default limit of 4 MiB
_ARRAYS = {"places": (2,), "gains": (3,), "footprints": ()}


def warp_page(table: WarpTable, first_row: int) -> GetWarpResponse:
    height, width = table.footprints.shape
    if first_row >= height:
        raise BadInputError(f"first_row must be under the panel's {height} rows, not {first_row}")
    rows = min(_PAGE_PIXELS // width, height - first_row)
    arrays = {
        name: getattr(table, name)[first_row : first_row + rows].astype("<f4", copy=False).tobytes()
        for name in _ARRAYS
    }
    return GetWarpResponse(width=width, height=height, aspect=table.aspect, rows=rows, **arrays)


def warp_from_pages(page_at: Callable[[int], GetWarpResponse]) -> WarpTable:
    """Join the pages, given a way to get the one that starts at a row."""
    page, row = page_at(0), 0
    size = page.height, page.width
    arrays = {name: np.empty(size + shape, np.float32) for name, shape in _ARRAYS.items()}
    while True:
        for name, array in arrays.items():
            array[row : row + page.rows].ravel()[:] = np.frombuffer(getattr(page, name), "<f4")
        row += page.rows
        if row == page.height:
            return WarpTable(aspect=page.aspect, **arrays)
        page = page_at(row)
