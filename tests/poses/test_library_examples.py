import runpy
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from posing import scene_of

from handloop.evaluation.synthetic import Placement
from handloop.output.mp4 import Mp4Writer

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """An open right hand, which then pinches."""
    path = tmp_path_factory.mktemp("clips") / "pinch.mp4"
    hand = {0.4: Placement(200, 300, 140), 0.7: Placement(200, 300, 140, pose="pinch")}
    with closing(Mp4Writer(path)) as video:
        for shot in scene_of(hand, duration_s=1.2).shots(15):
            video.write(shot.image, shot.time_s)
    return path


@pytest.fixture
def example(clip, monkeypatch, capsys):
    def run(name, *more):
        monkeypatch.setenv("BROWSER", "true")  # on a desktop, no browser opens
        monkeypatch.setattr(sys, "argv", [name, str(clip), *map(str, more)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return run


def test_the_finger_counter(example):
    counts = example("count_fingers.py")
    assert len(counts) == 18 and counts[5] == "5" and counts[-1] in "34"


def test_the_volume_control(example):
    levels = [int(line[7:-1]) for line in example("pinch_volume.py")]
    assert levels[2] > 60 and levels[-1] < 15


def test_the_feature_extractor(example, tmp_path):
    example("sign_features.py", tmp_path / "features.npy")
    features = np.load(tmp_path / "features.npy")
    assert features.shape == (18, 126) and not features[:, :63].any()
    assert 0.14 < np.linalg.norm(features[5, 63:66] - features[5, 99:102]) < 0.21  # wrist to tip
