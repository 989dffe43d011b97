import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import cv2
import pytest

from handloop.output.mp4 import Mp4Writer

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "clients" / "examples"


def assert_prints_both_hands(*command, cwd=None):
    run = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert sorted(re.findall(r"frame 8: hand [12] is a (\w+) hand", run.stdout)) == [
        "left",
        "right",
    ]


@pytest.mark.parametrize("name", ["track_video.py", "feed_and_watch.py"])
def test_the_python_examples(server, wave_shots, tmp_path, name):
    with closing(Mp4Writer(tmp_path / "clip.mp4")) as video:
        for shot in wave_shots[:15]:
            video.write(shot.image, shot.time_s)
    assert_prints_both_hands(sys.executable, EXAMPLES / name, server.address, tmp_path / "clip.mp4")


def test_the_node_example_needs_only_the_protos(server, wave_shots, tmp_path):
    if not shutil.which("npm"):
        pytest.skip("npm is not installed")
    folder = shutil.copytree(EXAMPLES / "node", tmp_path / "node")
    install = ["npm", "install", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run(install, cwd=folder, check=True, capture_output=True)
    frames = [tmp_path / f"{index}.jpg" for index in range(10)]
    for path, shot in zip(frames, wave_shots, strict=False):
        cv2.imwrite(str(path), shot.image)
    assert_prints_both_hands("node", folder / "track.mjs", ROOT / "protos", server.address, *frames)
