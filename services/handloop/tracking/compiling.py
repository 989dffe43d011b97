"""Has the other cores compile the kernels that a first run is about to need.

numba compiles one function at a time in a process, and holds Python's lock meanwhile. Further
processes each run some parts of the tracker, and so leave their kernels in the cache.
"""

import multiprocessing
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial

from handloop.imaging.compiler import before_compiling, is_missing_from_cache, kernel
from handloop.imaging.cores import usable_cores

# In the order in which a tracker comes to need them, once it has its detector's kernels.
PARTS = {"hybrid": ["poses", "context", "flow"], "classic": ["flow", "context"]}

taken_care_of: set[str] = set()
"""The profiles for which this process starts no more helpers."""


def compile_ahead(profile: str) -> None:
    """Start now if no earlier run has compiled the whole profile, else if a kernel proves missing.

    The helpers end with this process. A pool's workers start none, since they fill the cores.
    """
    # A frozen program's `sys.executable` is the program itself.
    if profile in taken_care_of or multiprocessing.parent_process() or hasattr(sys, "frozen"):
        return
    taken_care_of.add(profile)
    if is_missing_from_cache(_LAST_KERNELS[profile]):
        _start_helpers(profile)
    else:
        before_compiling(partial(_start_helpers, profile))


def note_compiled(profile: str) -> None:
    """For later processes. The note is a kernel, so that it is lost whenever their cache is."""
    if is_missing_from_cache(last := _LAST_KERNELS[profile]):
        last()


def _start_helpers(profile: str) -> None:
    parts = [*PARTS[profile], profile]  # the last is whatever is left
    count = min(usable_cores(), len(parts)) - 1
    for index in range(count):
        threading.Thread(target=_run_helper, args=[parts[index::count]], daemon=True).start()


def _run_helper(parts: list[str]) -> None:
    command = [sys.executable, "-P", "-m", "handloop.tracking.warm_up", *parts]
    quiet = subprocess.DEVNULL  # what goes wrong there will go wrong here too
    with (
        suppress(OSError),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as helper,
    ):
        helper.wait()


@kernel
def _after_hybrid() -> None:
    pass


@kernel
def _after_classic() -> None:
    pass


_LAST_KERNELS = {"hybrid": _after_hybrid, "classic": _after_classic}
