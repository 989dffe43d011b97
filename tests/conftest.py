import os
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from handloop_types import Hand, Mask

NO_DATA = "HANDLOOP_DATA is not set"


def pytest_addoption(parser):
    parser.addoption(
        "--forbid-skips",
        action="store_true",
        help="fail the run if a test is skipped for any reason but the lack of HANDLOOP_DATA",
    )


def pytest_sessionfinish(session):
    if session.config.getoption("--forbid-skips"):
        reporter = session.config.pluginmanager.get_plugin("terminalreporter")
        for report in reporter.stats.get("skipped", []):
            if NO_DATA not in str(report.longrepr):
                reporter.write_line(f"\nSkipped, but must run: {report.nodeid}", red=True)
                session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def data():
    """The folder of real pictures and clips, which is no part of the repository."""
    folder = os.environ.get("HANDLOOP_DATA")
    if not folder:
        pytest.skip(NO_DATA)
    if not Path(folder).is_dir():
        pytest.fail(f"HANDLOOP_DATA names {folder}, which is not a folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def wave_shots():
    """A second and a half of a rendered person waving."""
    from handloop.evaluation.synthetic import make_scene

    return list(islice(make_scene("wave", 0).shots(fps=30), 45))


@pytest.fixture(scope="session")
def server():
    """A warm server on a free loopback port, with the default settings."""
    from handloop.serving.server import Server
    from handloop.serving.settings import ServerSettings

    with Server(ServerSettings(listen="127.0.0.1:0")) as running:
        running.warm_up()
        yield running


@pytest.fixture
def full_hand():
    """A hand with no field left at its default."""
    points = np.random.default_rng(0).uniform(30, 90, (33, 2)).astype(np.float32)
    return Hand(
        id=7,
        box=(20.1, 25.2, 100.3, 95.4),
        score=0.7,
        landmarks=points[:21],
        side="left",
        velocity=(-1.1, 2.2),
        contour=points[21:],
        arm=0.0,
        observed=False,
        context=Mask((-5.5, 0.0, 130.0, 120.5), np.arange(6, dtype=np.uint8).reshape(2, 3)),
        depths=points[:21, 0] - 60,
        world_landmarks=points.ravel()[:63].reshape(21, 3) / 1000,
        distance_m=0.81,
        side_score=0.93,
        pose="victory",
        pose_score=0.88,
        fingers=(False, True, True, False, False),
        pinch=0.0,
    )
