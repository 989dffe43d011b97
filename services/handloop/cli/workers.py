"""Jobs shared among processes, so that even a crash in a decoder costs only its own file."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from handloop.imaging.threads import use_one_thread
from handloop.output.interrupts import handled, uninterrupted
from handloop_types import HandloopError

type Work[Job] = Callable[[Job, Callable[[], None]], str]
"""Takes a job and a function to call at each step, and returns a summary."""
News = str | Exception | None
"""A job's summary, its failure, or None for one more step."""


@contextmanager
def working[Job](
    work: Work[Job], jobs: Iterable[Job], count: int
) -> Iterator[Iterator[tuple[Job, News]]]:
    """News from `count` processes. Leaving early stops each at its next step, and waits for it."""
    context = multiprocessing.get_context("spawn")  # gRPC and OpenVINO do not survive a fork
    waiting = deque(jobs)
    busy: dict[Connection, Job] = {}
    processes: dict[Connection, BaseProcess] = {}

    def start() -> Connection:
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(work, theirs))
        # Inherited, so that Ctrl-C is the parent's alone even while a worker is still importing.
        with theirs, handled(signal.SIGINT, signal.SIG_IGN):
            process.start()
            processes[ours] = process
        return ours

    def employ(pipe: Connection) -> None:
        busy[pipe] = waiting.popleft()
        with suppress(ConnectionError):  # a dead worker is noticed when it is read from
            pipe.send(busy[pipe])

    def news() -> Iterator[tuple[Job, News]]:
        while waiting or busy:
            while waiting and len(busy) < count:
                employ(start())
            for pipe in wait(list(busy)):
                assert isinstance(pipe, Connection)
                try:
                    item = pipe.recv()
                except EOFError, ConnectionError:
                    processes[pipe].join()
                    status = processes[pipe].exitcode
                    pipe.close()
                    yield busy.pop(pipe), HandloopError(f"its process died with status {status}")
                    continue
                yield busy[pipe], item
                if item is not None:
                    del busy[pipe]
                    employ(pipe) if waiting else pipe.close()

    try:
        yield news()
    finally:
        with uninterrupted():
            for pipe in processes:
                pipe.close()
            for process in processes.values():
                process.join()


def _serve[Job](work: Work[Job], pipe: Connection) -> None:
    """The closing of the pipe is the order to stop, so a killed parent leaves no worker behind."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    use_one_thread()
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            job = pipe.recv()
            outcome: News
            try:
                outcome = work(job, lambda: pipe.send(None))
            except (HandloopError, OSError) as error:
                outcome = HandloopError(str(error))  # not every error can be pickled
            pipe.send(outcome)
