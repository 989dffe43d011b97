"""A first-ever run, with no kernel and no net compiled."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from handloop.evaluation.bench import Row
from handloop.evaluation.bench.clips import FPS, JPEG_QUALITY, Bench
from handloop.evaluation.bench.processes import Worker
from handloop.imaging.arrays import Image
from handloop.models.landmarks import landmark_net_path
from handloop_client import Client

STALL_S, PLAYS = 0.3, 8

# A user's program, which prints when each frame began and ended.
_PROGRAM = """
import handloop, json, numpy, sys, time
profile, models, clip, plays, fps = json.loads(sys.argv[1])
tracker, images = handloop.Tracker(profile, models=models), list(numpy.load(clip, "r"))
for index, image in enumerate((images + images[::-1]) * (plays // 2)):
    started_s = time.perf_counter()
    hands = tracker.update(image, index / fps).hands
    print(started_s, time.perf_counter(), len(hands))
    time.sleep(max(started_s + 1 / fps - time.perf_counter(), 0))
"""


def first(bench: Bench) -> Iterator[Row]:
    """From the start of a process to its first result, its first hand and its last wait."""
    clip = bench.clips()[0]
    yield _server(bench, clip)
    yield _library(bench, clip)


def _server(bench: Bench, clip: Sequence[Image]) -> Row:
    caches, row = _empty_caches(bench), Row(process="server")
    started_s = time.perf_counter()
    with (
        Worker(bench.folder, *bench.options, variables=caches) as server,
        Client(server.address, connect_timeout_s=120) as client,
    ):
        server.wait_for("Listening")
        with client.session(jpeg_quality=JPEG_QUALITY) as session:
            for index, image in enumerate(clip):
                hands = session.update(image, index / FPS).hands
                row.setdefault("result_s", time.perf_counter() - started_s)
                if hands:
                    row["hand_s"] = time.perf_counter() - started_s
                    break
        server.ready()
        return row | {"all_compiled_s": time.perf_counter() - started_s}


def _library(bench: Bench, clip: Sequence[Image]) -> Row:
    np.save(path := bench.folder / "first.npy", clip)
    arguments = json.dumps([bench.profile, bench.models, path, PLAYS, FPS], default=str)
    variables, started_s = os.environ | _empty_caches(bench), time.perf_counter()
    command = [sys.executable, "-c", _PROGRAM, arguments]
    run = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
    began_s, ended_s, hands = (np.loadtxt(run.stdout.splitlines()) - [started_s, started_s, 0]).T
    row: Row = {"process": "library", "result_s": float(ended_s[0])}
    if hands.any():
        row["hand_s"] = float(ended_s[hands > 0][0])
    return row | {"last_stall_s": float(ended_s[ended_s - began_s > STALL_S].max(initial=0))}


def _empty_caches(bench: Bench) -> dict[str, str]:
    """As variables. The landmark net is there already, since fetching it is not timed."""
    folder = Path(tempfile.mkdtemp(dir=bench.folder))
    if bench.profile != "classic":
        (folder / "handloop").mkdir()
        shutil.copy(landmark_net_path(bench.models), folder / "handloop")
    return {"NUMBA_CACHE_DIR": str(folder), "XDG_CACHE_HOME": str(folder)}
