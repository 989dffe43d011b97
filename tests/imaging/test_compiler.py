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
with before_compiling(lambda: missed.append(1)):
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
