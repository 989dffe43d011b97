"""What serving adds to the library, how many cameras it holds, and whether it stays flat."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle

import numpy as np

from handloop.evaluation.bench import Row
from handloop.evaluation.bench.clips import FPS, JPEG_QUALITY, Bench, to_and_fro
from handloop.evaluation.bench.processes import Process, Redis, Worker, eventually
from handloop.imaging.arrays import Image
from handloop.tracking.tracker import Tracker
from handloop_client import Client
from handloop_client.pipeline import Pending
from handloop_client.wire_images import image_from_message, image_to_message

SOAK_FRAMES, SOAK_SESSIONS, SOAK_ROUNDS = 100_000, 1000, 5
HOLDS_P99_MS, HOLDS_DROPPED_PERCENT = 50, 1
MOST_CAMERAS, GROWTH = 1000, 1.3
OPENING_S = 0.04  # for each camera's session, before the filming starts


def overhead(bench: Bench) -> Iterator[Row]:
    """CPU time of every process for a JPEG frame, beside the library on the same frames."""
    clips = bench.clips()
    for name in ("one process", "split", *["workers"] * (bench.workers != 1)):
        with _deployment(bench, name) as (address, processes), Client(address) as client:
            _by_turns(bench, client, processes, clips[:1])
            rounds = [_by_turns(bench, client, processes, clips) for _ in range(3)]
        row: Row = {"deployment": name}
        yield row | {f"{x}_ms": float(np.median([one[x] for one in rounds])) for x in rounds[0]}


def load(bench: Bench) -> Iterator[Row]:
    """Live cameras at 30 frames a second on one server. This process films."""
    with _filming(bench, max(bench.cameras)) as film:
        yield from map(film, bench.cameras)


def capacity(bench: Bench) -> Iterator[Row]:
    """The same for more and more cameras, to find the most that hold."""
    holding, failing = 0, MOST_CAMERAS + 1
    with _filming(bench, MOST_CAMERAS) as film:
        count = min(max(bench.cameras), MOST_CAMERAS)
        while failing - holding > 1:
            yield (row := film(count))
            holding, failing = (count, failing) if row["holds"] == "yes" else (holding, count)
            count = min(math.ceil(GROWTH * count), (holding + failing) // 2)
    yield {"most_cameras": holding}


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
    options = [*bench.options, f"--workers={bench.workers}", "--session-ttl-s=3"]
    with (
        Redis(bench.folder) as store,
        Worker(bench.folder, *options, f"--redis={store.url}") as worker,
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
                "mb": _memory_mb(worker),
                "threads": sum(one.num_threads() for one in worker.family),
            }
            yield row | {"redis_keys": store.client.dbsize(), "series": len(worker.samples())}


@contextmanager
def _filming(bench: Bench, most: int) -> Iterator[Callable[[int], Row]]:
    """Starts a server, and gives the function that tries it with so many cameras."""
    clips = bench.clips()

    def film(count: int) -> Row:
        before_s, start_s = _cpu_s([server]), time.perf_counter() + OPENING_S * (10 + count)
        own_s, starts = time.process_time(), start_s + np.arange(count) / count / FPS
        with ThreadPoolExecutor(count) as pool:
            each = pool.map(partial(_camera, bench.seconds, server.address), starts, cycle(clips))
            waits = np.concatenate(list(each))
        p50, p99 = (1e3 * np.nanpercentile(waits, [50, 99])).tolist()
        dropped, wall_s = 100 * float(np.isnan(waits).mean()), time.perf_counter() - start_s
        return {
            "cameras": count,
            "p50_ms": p50,
            "p99_ms": p99,
            "dropped_percent": dropped,
            "holds": "yes" if p99 < HOLDS_P99_MS and dropped < HOLDS_DROPPED_PERCENT else "no",
            "server_cores": (_cpu_s([server]) - before_s) / wall_s,
            "camera_cores": (time.process_time() - own_s) / wall_s,
            "server_mb": _memory_mb(server),
        }

    options = [*bench.options, f"--max-sessions={most}", f"--workers={bench.workers}"]
    with Worker(bench.folder, *options) as server:
        server.ready()
        yield film


@contextmanager
def _deployment(bench: Bench, kind: str) -> Iterator[tuple[str, list[Process]]]:
    with ExitStack() as stack:
        processes: list[Process] = []
        options = [*bench.options, *[f"--workers={bench.workers}"] * (kind == "workers")]
        for name in ("detection", "flow") if kind == "split" else ():
            part = stack.enter_context(Worker(bench.folder, *bench.options, f"--only={name}"))
            processes.append(part.ready())
            # A frame that missed the usual deadline would do less work, and so flatter the figure.
            options += ["--only=tracking", "--deadline-ms=60000", f"--{name}={part.address}"]
        front = stack.enter_context(Worker(bench.folder, *options)).ready()
        yield front.address, [*processes, front]


def _by_turns(
    bench: Bench, client: Client, processes: Sequence[Process], clips: Sequence[Sequence[Image]]
) -> dict[str, float]:
    """Each frame is encoded, decoded and tracked here, and then sent. The values are in ms.

    So both sides meet the same drift in the machine's speed, and caches that other work has used.
    """
    servers_s, own_s, steps_s = -_cpu_s(processes), 0.0, np.zeros(3)
    for clip in clips:
        tracker = Tracker(bench.profile, models=bench.models)
        own_s -= time.process_time()
        with client.session(f"at-{time.monotonic_ns()}", jpeg_quality=JPEG_QUALITY) as session:
            marks_s = []
            for index, image in enumerate(clip):
                started_s = time.thread_time()
                jpeg = image_to_message(image, JPEG_QUALITY)
                encoded_s = time.thread_time()
                decoded = image_from_message(jpeg)
                decoded_s = time.thread_time()
                tracker.update(decoded, index / FPS)
                marks_s.append((started_s, encoded_s, decoded_s, time.thread_time()))
                session.update(image, index / FPS)
        own_s += time.process_time()
        steps_s += np.diff(marks_s).sum(axis=0)
    spent_s = np.array([*steps_s, servers_s + _cpu_s(processes), own_s - steps_s.sum()])
    encoding, decoding, library, servers, sdk = (1e3 * spent_s / sum(map(len, clips))).tolist()
    return {
        "library": library,
        "servers": servers,
        "decoding": decoding,
        "added_beyond_it": servers - library - decoding,
        "encoding": encoding,
        "sdk_beyond_it": sdk - encoding,
    }


def _cpu_s(processes: Sequence[Process]) -> float:
    return sum(sum(one.cpu_times()[:2]) for process in processes for one in process.family)


def _memory_mb(server: Process) -> float:
    """Resident. A library that several of its processes share counts for each."""
    return sum(one.memory_info().rss for one in server.family) / 1e6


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
