"""The benchmarks' real servers, for tests."""

import shutil

import pytest

from handloop.evaluation.bench import processes
from handloop.evaluation.bench.processes import Worker, eventually, free_port

__all__ = ["Redis", "Worker", "eventually", "free_port"]


class Redis(processes.Redis):
    def start(self):
        if not shutil.which("redis-server"):
            pytest.skip("redis-server is not installed")
        return super().start()
