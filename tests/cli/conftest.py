"""Fixtures for running `handloop` in this process."""

from contextlib import closing

import pytest

from handloop.cli.main import main
from handloop.output.mp4 import Mp4Writer


def filmed(path, shots):
    with closing(Mp4Writer(path)) as writer:
        for shot in shots:
            writer.write(shot.image, shot.time_s)
    return path


@pytest.fixture(scope="module")
def clip(tmp_path_factory, wave_shots):
    return filmed(tmp_path_factory.mktemp("clips") / "wave.mp4", wave_shots)


@pytest.fixture(scope="module")
def short_clip(tmp_path_factory, wave_shots):
    return filmed(tmp_path_factory.mktemp("clips") / "short.mp4", wave_shots[:6])


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    return lambda *argv: (main([str(word) for word in argv]), *capfd.readouterr())
