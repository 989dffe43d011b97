"""Real servers on loopback, each in a process of its own."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Self

import psutil
import redis
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from handloop_types import HandloopError


def free_port() -> int:
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return unused.getsockname()[1]


def eventually[Found](condition: Callable[[], Found], within_s: float = 20) -> Found:
    until_s = time.monotonic() + within_s
    while not (found := condition()):
        if time.monotonic() > until_s:
            raise TimeoutError(f"a server did not respond within {within_s:g} s")
        time.sleep(0.02)
    return found


class Process:
    process: subprocess.Popen[bytes]

    def start(self) -> Self:
        raise NotImplementedError

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    @property
    def usage(self) -> psutil.Process:
        return psutil.Process(self.process.pid)

    @property
    def family(self) -> list[psutil.Process]:
        """With its own workers."""
        return [self.usage, *self.usage.children(recursive=True)]

    @contextlib.contextmanager
    def hung(self) -> Iterator[None]:
        self.usage.suspend()
        try:
            yield
        finally:
            self.usage.resume()

    @contextlib.contextmanager
    def down(self) -> Iterator[None]:
        self.kill()
        yield
        self.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class Redis(Process):
    def __init__(self, folder: Path, *options: str) -> None:
        port = free_port()
        self.url, self.client = f"redis://127.0.0.1:{port}", redis.Redis("127.0.0.1", port)
        self._command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        self._command += ["--dir", str(folder), *options]
        self.start()

    def start(self) -> Self:
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        eventually(self._answers)
        return self

    def _answers(self) -> bool:
        with contextlib.suppress(redis.RedisError):
            return bool(self.client.ping())
        return False


class Worker(Process):
    """`handloop serve`, which is starting until `ready` returns."""

    def __init__(
        self, folder: Path, *options: object, variables: Mapping[str, str] | None = None
    ) -> None:
        port, self._variables = free_port(), dict(variables or {})
        self.address, self.log = f"127.0.0.1:{port}", folder / f"worker-{port}.log"
        self._command = [sys.executable, "-m", "handloop", "serve", "--listen", self.address]
        self._command += ["--metrics", "127.0.0.1:0", *map(str, options)]
        self._launch()

    def start(self) -> Self:
        self._launch()
        return self.ready()

    def ready(self) -> Self:
        return self.wait_for('"Ready"')

    def wait_for(self, logged: str) -> Self:
        eventually(lambda: logged in self.log.read_text() or self.process.poll(), 300)
        if self.process.poll() is not None:
            raise HandloopError(f"a server did not start: {self.log.read_text()[-500:]}")
        return self

    def samples(self) -> list[Sample]:
        line = next(line for line in self.log.read_text().splitlines() if "Listening" in line)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{json.loads(line)['metrics']}/metrics") as page:
            families = text_string_to_metric_families(page.read().decode())
        return [sample for family in families for sample in family.samples]

    def metric(self, name: str, **labels: str) -> float:
        own = [sample for sample in self.samples() if sample.name == f"handloop_{name}"]
        return sum(sample.value for sample in own if labels.items() <= sample.labels.items())

    def _launch(self) -> None:
        # A user's own settings could point it at their real Redis.
        variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("HANDLOOP_") or name == "HANDLOOP_PRECISION"
        }
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                self._command, stderr=log, env=variables | self._variables
            )
