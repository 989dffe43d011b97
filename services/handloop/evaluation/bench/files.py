"""The real `handloop track` on a 1080p H.264 file: its speed, and whether its memory grows."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av

from handloop.evaluation.bench import Row
from handloop.evaluation.bench.clips import FPS, Bench, to_and_fro
from handloop.evaluation.bench.commands import run_command
from handloop.output.mp4 import Mp4Writer

SIZE = 1920, 1080


def files(bench: Bench) -> Iterator[Row]:
    """The time includes the start of the process."""
    yield _track(bench)


def render(bench: Bench) -> Iterator[Row]:
    """The same, writing an annotated video too."""
    yield _track(bench, f"--render={bench.folder / 'rendered.mp4'}")


def _track(bench: Bench, *options: str) -> Row:
    video, lines = bench.folder / "long.mp4", bench.folder / "long.jsonl"
    command = "track", video, f"--jsonl={lines}", *options, *bench.options
    once = encoded(bench, SIZE)
    _repeat(once, video, FPS)
    run_command(bench, *command)  # so that the kernels are compiled
    frames = round(bench.seconds * FPS)
    _repeat(once, video, frames)
    cost = run_command(bench, *command)
    with lines.open() as file:
        results = sum(1 for _ in file)
    memory_mb = cost.memory_mb
    return {
        "frames": frames,
        "results": results,
        "mbit_per_s": video.stat().st_size * 8e-6 / bench.seconds,
        "wall_s": cost.wall_s,
        "times_real_time": bench.seconds / cost.wall_s,
        "cpu_ms": 1e3 * cost.cpu_s / frames,
        "mb_at_quarter": memory_mb[len(memory_mb) // 4],
        "mb_at_half": memory_mb[len(memory_mb) // 2],
        "mb_near_end": memory_mb[len(memory_mb) * 95 // 100],
        "mb_peak": max(memory_mb),
    }


def encoded(bench: Bench, size: tuple[int, int]) -> Path:
    """Each clip forwards and backwards. One at a time, since a clip in 1080p takes 750 MB."""
    path, count = bench.folder / "once.mp4", 0
    with closing(Mp4Writer(path)) as writer:
        for videos in [[video] for video in bench.videos] or [[]]:
            (clip,) = replace(bench, videos=videos).clips(size)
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
