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
