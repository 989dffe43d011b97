"""What the real camera agent costs its device, for one camera that sends H.264."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from handloop.evaluation.bench import Row
from handloop.evaluation.bench.clips import Bench
from handloop.evaluation.bench.files import encoded
from handloop.evaluation.bench.processes import Worker, eventually

SIZES = (640, 480), (1920, 1080)


def agent(bench: Bench) -> Iterator[Row]:
    """A file that plays at its own speed stands in for the camera. The server is not counted."""
    with Worker(bench.folder, *bench.options) as server:
        for size in SIZES:
            yield {"camera": "{}x{}".format(*size)} | _film(bench, encoded(bench, size), server)


def _film(bench: Bench, video: Path, server: Worker) -> Row:
    config = bench.folder / "camera.toml"
    config.write_text(
        f'server = "{server.ready().address}"\n'
        f'[[camera]]\nname = "bench"\nsource = {json.dumps(str(video), ensure_ascii=False)}\n',
        "utf-8",
    )
    command = [sys.executable, "-m", "handloop_client", "camera", str(config)]

    def answered() -> float:
        return server.metric("frames_total", outcome="tracked")

    before = answered()
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as run:
        try:
            eventually(lambda: answered() > before, 60)
            start = time.perf_counter(), sum(run.cpu_times()[:2]), answered()
            time.sleep(bench.seconds)
            end = time.perf_counter(), sum(run.cpu_times()[:2]), answered()
            memory_mb = run.memory_info().rss / 1e6
        finally:
            run.terminate()
    wall_s, cpu_s, frames = np.subtract(end, start).tolist()
    return {"sent_per_s": frames / wall_s, "cores": cpu_s / wall_s, "mb": memory_mb}
