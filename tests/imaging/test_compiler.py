import json
import os
import subprocess
import sys

KERNELS = """
import gc, json, sys
from handloop.imaging.compiler import before_compiling, kernel

@kernel
def inner(x):
    return x + 1

@kernel
def outer(x):
    return inner(1) + inner(2) + x

missed = []
before_compiling(lambda: missed.append(1))
answer = outer(4)
loaded = "numba.np.linalg" in sys.modules  # with the rest of the compiler
print(json.dumps([answer, len(missed), len(inner.signatures), loaded, gc.isenabled()]))
"""


def python(*words, **variables):
    command, environment = [sys.executable, *words], os.environ | variables
    return subprocess.run(command, env=environment, capture_output=True, check=True).stdout


def test_a_kernel_is_compiled_once_for_all_constants_and_then_comes_from_the_cache(tmp_path):
    (script := tmp_path / "kernels.py").write_text(KERNELS)
    first, second = (json.loads(python(script, NUMBA_CACHE_DIR=str(tmp_path))) for _ in range(2))
    assert (first, second) == ([9, 1, 1, True, True], [9, 0, 0, False, True])


def test_a_cache_that_cannot_be_written_is_still_read(tmp_path):
    """Root may write anywhere, so numba's trial of a folder is made to fail."""
    (script := tmp_path / "kernels.py").write_text(KERNELS)
    python(script, NUMBA_CACHE_DIR=str(cache := tmp_path / "cache"))
    files = {path: path.read_bytes() for path in cache.rglob("*.nb?")}
    code = f"""
import runpy, tempfile
tempfile.TemporaryFile = lambda **_: open("/", "w")
assert runpy.run_path({str(script)!r}, run_name="__main__")["outer"](0.5) == 5.5
"""
    assert json.loads(python("-c", code, NUMBA_CACHE_DIR=str(cache))) == [9, 0, 0, False, True]
    assert files == {path: path.read_bytes() for path in cache.rglob("*.nb?")} != {}


SUMS = """
import numpy as np
from handloop.imaging.compiler import kernel

@kernel
def normalise(values):
    for _ in range(2):
        mean, spread, most = np.float32(0), np.float32(0), np.float32(0)
        for value in values:
            mean += value / np.float32(len(values))
        for index in range(len(values)):
            spread += (values[index] - mean) * (values[index] - mean)
        for index in range(len(values)):
            values[index] = min(values[index] / np.sqrt(spread), np.float32(0.2))
        for index in range(0, len(values) - 8, 8):
            for near in range(8):
                most += values[index + near] * values[index + 8 - near] / np.float32(3)
        for index in range(len(values)):
            values[index] = values[index] * mean / most + values[index] * spread

@kernel
def twice(first, second):
    normalise(first)
    normalise(second)

rows = np.random.default_rng(0).random((2, 333), np.float32)
twice(*rows)
print(rows.tobytes().hex())
"""


def test_a_first_run_gives_the_same_floats_as_later_ones(tmp_path):
    (script := tmp_path / "sums.py").write_text(SUMS)
    first, second = (python(script, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert first == second != b""


CACHED_CALLEE = """
import sys
import numpy as np
from numba.core.runtime import rtsys
from handloop.imaging.compiler import kernel

@kernel
def ramp(count):
    return np.arange(count) * 2

@kernel
def total(count):
    return ramp(count).sum()

print(ramp(3).tolist(), len(ramp.stats.cache_hits), rtsys._init, *[total(4) for _ in sys.argv[1:]])
"""


def test_a_cached_kernel_runs_without_the_compiler_and_can_be_built_into_a_new_one(tmp_path):
    (script := tmp_path / "kernels.py").write_text(CACHED_CALLEE)
    runs = [python(script, *more, NUMBA_CACHE_DIR=str(tmp_path)) for more in ([], ["+"], ["+"])]
    assert [run.decode().strip() for run in runs] == [
        "[0, 2, 4] 0 True",
        "[0, 2, 4] 1 False 12",
        "[0, 2, 4] 1 False 12",
    ]
