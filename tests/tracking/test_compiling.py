import os
import subprocess
import sys

import pytest

from handloop.profiles import PROFILES
from handloop.tracking import compiling, warm_up


@pytest.mark.parametrize("part", sorted(set(PROFILES).union(*compiling.PARTS.values())))
def test_a_process_that_compiles_ahead_runs_its_part_to_the_end(part):
    """In use its errors go nowhere, so a broken one would only make a first run slower."""
    command = [sys.executable, "-P", "-m", warm_up.__name__, part]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:  # closing that ends it
        assert process.wait(300) == 0


def helpers_started_by(code, cache):
    program = f"""
import handloop
from handloop.imaging.boxes import as_boxes, overlap
from handloop.tracking import compiling

compiling._start_helpers = print
{code}
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    return output.split()


def test_a_tracker_compiles_ahead_until_a_run_has_finished_or_if_a_kernel_is_missing(tmp_path):
    twice = "handloop.Tracker('classic'), handloop.Tracker('classic')"
    finishing = f"{twice}; compiling.note_compiled('classic')"
    missing = f"{twice}; overlap(*as_boxes([[0, 0, 2, 2], [1, 1, 3, 3]]))"
    started = [helpers_started_by(code, tmp_path) for code in (twice, finishing, twice, missing)]
    assert started == [["classic"], ["classic"], [], ["classic"]]
