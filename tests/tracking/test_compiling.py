import subprocess
import sys

import pytest

from handloop.tracking import compiling


@pytest.mark.parametrize("part", sorted(set().union(*compiling._PARTS.values())))
def test_a_process_that_compiles_ahead_runs_its_part_to_the_end(part):
    """In use its errors go nowhere, so a broken one would only make a first run slower."""
    command = [sys.executable, "-P", "-m", compiling.__name__, part]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:  # closing that ends it
        assert process.wait(300) == 0
