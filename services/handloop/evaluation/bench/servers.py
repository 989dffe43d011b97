"""What serving adds to the library, how many cameras it holds, and whether it stays flat."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, cycle
from typing import Any

import numpy as np

from handloop.evaluation.bench import Row
from handloop.evaluation.bench.clips import FPS, JPEG_QUALITY, Bench, to_and_fro
from handloop.evaluation.bench.library import time_clips
from handloop.evaluation.bench.processes import Process, Redis, Worker, eventually
from handloop.imaging.arrays import Image
from handloop_client import Client
from handloop_client.pipeline import Pending
from handloop_client.wire_images import image_from_message, image_to_message

SOAK_FRAMES, SOAK_SESSIONS, SOAK_ROUNDS = 100_000, 1000, 5


def overhead(bench: Bench) -> Iterator[Row]:
    """CPU time of every process for a JPEG frame, beside the library on the same frames."""
    clips = bench.clips()
    count = sum(map(len, clips))
    jpegs = [[image_to_message(image, JPEG_QUALITY) for image in clip] for clip in clips]
    decoded = [[image_from_message(jpeg) for jpeg in clip] for clip in jpegs]
    encode_ms = _each_ms(partial(image_to_message, jpeg_quality=JPEG_QUALITY), clips)
    decode_ms = _each_ms(image_from_message, jpegs)
    for split in (False, True):
        with _deployment(bench, split) as (address, processes), Client(address) as client:
            _play(client, clips[:1])
            rounds = []
            for _ in range(3):  # by turns, since a machine's speed drifts
                library_ms = float(time_clips(bench, decoded)["cpu_ms"])
                before = _cpu_s(processes), time.process_time()
                _play(client, clips)
                spent = np.subtract((_cpu_s(processes), time.process_time()), before) * 1e3 / count
                rounds.append([library_ms, spent[0], spent[0] - library_ms, spent[1] - encode_ms])
        library_ms, servers_ms, added_ms, sdk_ms = np.median(rounds, axis=0).tolist()
        row: Row = {"deployment": "split" if split else "one process", "library_ms": library_ms}
        row |= {"servers_ms": servers_ms, "added_ms": added_ms, "of_it_decoding_ms": decode_ms}
        yield row | {"encoding_ms": encode_ms, "sdk_beyond_it_ms": sdk_ms}


def load(bench: Bench) -> Iterator[Row]:
    """Live cameras at 30 frames a second, shared among all-in-one servers. This process films."""
    clips, options = bench.clips(), [*bench.options, f"--max-sessions={max(bench.cameras)}"]
    with ExitStack() as stack:
        workers = [
            stack.enter_context(Worker(bench.folder, *options)) for _ in range(bench.workers)
        ]
        addresses = [worker.ready().address for worker in workers]
        for count in bench.cameras:
            before_s, start_s = _cpu_s(workers), time.perf_counter() + 0.5
            starts = [start_s + index / count / FPS for index in range(count)]
            with ThreadPoolExecutor(count) as pool:
                each = pool.map(
                    partial(_camera, bench.seconds), cycle(addresses), starts, cycle(clips)
                )
                waits = np.concatenate(list(each))
            p50, p99 = 1e3 * np.nanpercentile(waits, [50, 99])
            row: Row = {"cameras": count, "p50_ms": p50, "p99_ms": p99}
            row["dropped_percent"] = 100 * float(np.isnan(waits).mean())
            row["server_cores"] = (_cpu_s(workers) - before_s) / (time.perf_counter() - start_s)
            yield row | {"server_mb": sum(one.usage.memory_info().rss for one in workers) / 1e6}


def failover(bench: Bench) -> Iterator[Row]:
    """From killing a session's worker to its next result, from another."""
    clip = bench.clips()[0]
    with Redis(bench.folder) as store, ExitStack() as stack:
        options = [*bench.options, f"--redis={store.url}"]
        pair = [stack.enter_context(Worker(bench.folder, *options)).ready() for _ in range(2)]
        with Client([worker.address for worker in pair]) as client, client.session("a") as session:
            for index, image in enumerate(clip):
                session.update(image, index / FPS)
            eventually(client.list_sessions)
            started_s = time.perf_counter()
            next(worker for worker in pair if worker.address == session.address).kill()
            session.update(clip[-1], len(clip) / FPS)
            yield {"resumed": str(session.resumed), "ms": 1e3 * (time.perf_counter() - started_s)}


def soak(bench: Bench) -> Iterator[Row]:
    """100,000 small frames on one session, while 1,000 others come and go. It takes minutes."""
    clip, frames = bench.clips((320, 240))[0], 0
    with (
        Redis(bench.folder) as store,
        Worker(bench.folder, *bench.options, f"--redis={store.url}", "--session-ttl-s=3") as worker,
        Client(worker.ready().address) as client,
        client.session("long") as session,
    ):
        for turn in range(1, SOAK_ROUNDS + 1):
            for index in range(SOAK_SESSIONS // SOAK_ROUNDS):
                abandoned = client.session(f"{turn}-{index}")
                abandoned.update(clip[0], 0)
                abandoned.give_up()
            while frames < turn * SOAK_FRAMES // SOAK_ROUNDS:
                session.submit(clip[to_and_fro(len(clip), frames)], frames / FPS)
                frames += 1
            row: Row = {"frames": frames, "abandoned": turn * SOAK_SESSIONS // SOAK_ROUNDS}
            row |= {
                "mb": worker.usage.memory_info().rss / 1e6,
                "threads": worker.usage.num_threads(),
            }
            yield row | {"redis_keys": store.client.dbsize(), "series": len(worker.samples())}


@contextmanager
def _deployment(bench: Bench, split: bool) -> Iterator[tuple[str, list[Process]]]:
    with ExitStack() as stack:
        processes: list[Process] = []
        options = list(bench.options)
        for name in ("detection", "flow") if split else ():
            part = stack.enter_context(Worker(bench.folder, *bench.options, f"--only={name}"))
            processes.append(part.ready())
            options += ["--only=tracking", f"--{name}={part.address}"]
        front = stack.enter_context(Worker(bench.folder, *options)).ready()
        yield front.address, [*processes, front]


def _each_ms(work: Callable[[Any], object], clips: Sequence[Sequence[object]]) -> float:
    started_s = time.process_time()
    for frame in chain(*clips):
        work(frame)
    return 1e3 * (time.process_time() - started_s) / sum(map(len, clips))


def _cpu_s(processes: Sequence[Process]) -> float:
    return sum(sum(process.usage.cpu_times()[:2]) for process in processes)


def _play(client: Client, clips: Sequence[Sequence[Image]]) -> None:
    for clip in clips:
        with client.session(f"at-{time.monotonic_ns()}", jpeg_quality=JPEG_QUALITY) as session:
            for index, image in enumerate(clip):
                session.update(image, index / FPS)


def _camera(seconds: float, address: str, start_s: float, clip: Sequence[Image]) -> list[float]:
    """Each frame's wait from when it was due to be taken, or NaN if it was dropped."""
    waits: list[float] = []

    def note(due_s: float, future: Pending) -> None:
        waits.append(time.perf_counter() - due_s if future.result() else np.nan)

    with Client(address) as client, client.session(live=True, jpeg_quality=JPEG_QUALITY) as session:
        for index in range(round(seconds * FPS)):
            due_s = start_s + index / FPS
            time.sleep(max(due_s - time.perf_counter(), 0))
            future = session.submit(clip[to_and_fro(len(clip), index)], index / FPS)
            future.add_done_callback(partial(note, due_s))
    return waits
