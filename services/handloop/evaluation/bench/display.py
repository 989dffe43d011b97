"""The display service's two jobs, on a 1920x1200 panel."""

import time
import timeit
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from statistics import median

import cv2

from handloop.display.cache import warm_up
from handloop.display.content import calibration_pattern
from handloop.display.profile import parse_profile
from handloop.display.renderer import Renderer
from handloop.display.warp import build_table
from handloop.evaluation.bench import Row
from handloop.evaluation.bench.clips import Bench

PROFILES = ("prototype", "tablet-cone", "ghost", "monitor")
CONTENT_WIDTHS = (640, 1280, 1920)


def display(bench: Bench) -> Iterator[Row]:
    """Median CPU time for the table, for getting ready for a size of content, and for a frame."""
    warm_up()
    for name in PROFILES:
        profile = parse_profile(name)
        profile = replace(profile, panel=replace(profile.panel, width_px=1920, height_px=1200))
        table, table_ms = build_table(profile), _median_ms(partial(build_table, profile), 5)
        for width in CONTENT_WIDTHS:
            size = width, round(width / table.aspect)
            content = cv2.resize(calibration_pattern(table.aspect), size)
            yield {
                "profile": name,
                "content": "{}x{}".format(*size),
                "table_ms": table_ms,
                "prepare_ms": _median_ms(partial(Renderer, table, *size), 1),
                "frame_ms": _median_ms(partial(Renderer(table, *size).render, content), 30),
            }


def _median_ms(job: Callable[[], object], count: int) -> float:
    return 1e3 * median(timeit.repeat(job, timer=time.process_time, repeat=count, number=1))
