import json
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from handloop.cli.main import main
from handloop.output.mp4 import Mp4Writer
from handloop_client import Video

STORED = str(Path(__file__).with_name("format-1.toml"))
WHITE = np.full((64, 64, 3), 255, np.uint8)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("in.png", WHITE)
    with closing(Mp4Writer(Path("in.mp4"))) as writer:
        for index in range(3):
            writer.write(WHITE, index / 10)


def display(*words):
    return main(["display", *words])


def test_a_printed_profile_gives_the_shipped_report(capsys):
    display("profile", "fresnel")
    Path("mine.toml").write_text(capsys.readouterr().out)
    display("report", "mine.toml", "--json")
    assert json.loads(capsys.readouterr().out)["display"]["floating_distance_mm"] == 840
    display("report", "fresnel")
    assert "ghost_image_percent     R    8.78" in capsys.readouterr().out


def test_a_square_picture_is_not_stretched():
    assert display("preview", STORED, "in.png", "-o", "new/seen.png") == 0
    _, _, width, height = cv2.boundingRect((cv2.imread("new/seen.png", 0) > 60).astype(np.uint8))
    assert width == pytest.approx(height, rel=0.03)


def test_the_pattern_and_a_video_come_at_the_size_of_the_panel():
    assert display("pattern", STORED, "-o", "pattern.png") == 0
    assert cv2.imread("pattern.png").shape == (600, 800, 3)
    assert display("warp", STORED, "in.mp4", "-o", "out.mp4") == 0
    with Video("out.mp4") as video:
        frames = list(video)
    assert [frame.time_s for frame in frames] == pytest.approx([0, 0.1, 0.2])
    assert frames[0].image.shape == (600, 800, 3)
    assert 0.005 < (frames[0].image > 60).mean() < 0.2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("warp ghost in.png -o ./in.png", "is an input"),
        ("warp ghost in.mp4 -o new/../in.mp4", "is an input"),
        ("warp ghost in.mp4 -o in.png", "must end in .mp4"),
        ("warp ghost in.png -o in.mp4", "must end in one of"),
        ("warp ghost gone.png -o out.png", "does not exist"),
        ("report gone.toml", "no display profile"),
        ("preview ghost --viewer 1 -o out.png", "from 0 to 0"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(words, message, capsys):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert display(*words.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
