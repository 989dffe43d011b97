"""The real `handloop track` on a 1080p H.264 file: its speed, and whether its memory grows."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import psutil

from handloop.evaluation.bench import Row
from handloop.evaluation.bench.clips import FPS, Bench, to_and_fro
from handloop.output.mp4 import Mp4Writer
from handloop_types import HandloopError

SIZE = 1920, 1080


def files(bench: Bench) -> Iterator[Row]:
    """The time includes the start of the process."""
    video, lines = bench.folder / "long.mp4", bench.folder / "long.jsonl"
    once = _encode(bench)
    _repeat(once, video, FPS)
    _track(bench, video, lines)  # so that the kernels are compiled
    frames = round(bench.seconds * FPS)
    _repeat(once, video, frames)
    wall_s, memory_mb = _track(bench, video, lines)
    with lines.open() as file:
        results = sum(1 for _ in file)
    yield {
        "frames": frames,
        "results": results,
        "mbit_per_s": video.stat().st_size * 8e-6 / bench.seconds,
        "wall_s": wall_s,
        "times_real_time": bench.seconds / wall_s,
        "mb_at_quarter": memory_mb[len(memory_mb) // 4],
        "mb_at_half": memory_mb[len(memory_mb) // 2],
        "mb_near_end": memory_mb[len(memory_mb) * 95 // 100],
        "mb_peak": max(memory_mb),
    }


def _encode(bench: Bench) -> Path:
    """Each clip forwards and backwards. One at a time, since a clip in 1080p takes 750 MB."""
    path, count = bench.folder / "once.mp4", 0
    with closing(Mp4Writer(path)) as writer:
        for videos in [[video] for video in bench.videos] or [[]]:
            (clip,) = replace(bench, videos=videos).clips(SIZE)
            for step in range(min(2 * len(clip) - 1, round(bench.seconds * FPS) - count)):
                writer.write(clip[to_and_fro(len(clip), step)], count / FPS)
                count += 1
    return path


def _repeat(source: Path, target: Path, frames: int) -> None:
    """Copies packets, since encoding an hour would take longer than tracking it."""
    with av.open(str(source)) as reader, av.open(str(target), "w") as writer:
        stream = writer.add_stream_from_template(reader.streams.video[0])
        packets = [(bytes(p), p.is_keyframe) for p in reader.demux(video=0) if p.size]
        for index in range(frames):
            data, is_keyframe = packets[index % len(packets)]
            packet = av.Packet(data)
            packet.stream, packet.time_base = stream, Fraction(1, FPS)
            packet.pts = packet.dts = index
            packet.duration, packet.is_keyframe = 1, is_keyframe
            writer.mux(packet)


def _track(bench: Bench, video: Path, lines: Path) -> tuple[float, list[float]]:
    command = [sys.executable, "-m", "handloop", "track", str(video), f"--jsonl={lines}"]
    log, memory_mb, started_s = bench.folder / "track.log", [], time.perf_counter()
    with log.open("w") as errors, psutil.Popen(command + bench.options, stderr=errors) as run:
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                memory_mb.append(run.memory_info().rss / 1e6)
            time.sleep(0.05)
    if run.returncode:
        raise HandloopError(f"`handloop track` failed: {log.read_text()[-500:]}")
    return time.perf_counter() - started_s, memory_mb
