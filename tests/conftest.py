import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real pictures and clips, which is no part of the repository."""
    folder = os.environ.get("HANDLOOP_DATA")
    if not folder:
        pytest.skip("HANDLOOP_DATA is not set")
    if not Path(folder).is_dir():
        pytest.fail(f"HANDLOOP_DATA names {folder}, which is not a folder")
    return Path(folder).resolve()
