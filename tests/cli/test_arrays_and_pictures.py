import csv
import json
import re
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import cv2
import numpy as np
import pytest
from browser import browser, page  # noqa: F401

import handloop


def test_npz_has_a_row_for_each_frame_and_agrees_with_the_text_files(command, short_clip):
    outputs = "--npz", "a.npz", "--jsonl", "a.jsonl", "--csv", "a.csv"
    assert command("track", short_clip, *outputs, "--ignore", "0,0,320,480")[0] == 0
    lines = [json.loads(line) for line in Path("a.jsonl").read_text().splitlines()]
    *_, row = csv.DictReader(Path("a.csv").read_text().splitlines())
    (hand,) = lines[-1]["hands"]
    with np.load("a.npz", allow_pickle=False) as arrays:
        assert arrays["frame"].tolist() == list(range(6)) and arrays["left"].shape == (6, 21, 3)
        assert np.isnan(arrays["right"]).all() and np.isnan(arrays["right_pinch"]).all()
        assert arrays["right_id"].tolist() == [0] * 6 and arrays["right_pose"].tolist() == [""] * 6
        points = np.column_stack([hand["landmarks"], hand["depths"]])
        assert np.allclose(arrays["left"][-1], points, atol=0.01)
        for name in "world_landmarks", "box", "fingers", "pinch", "distance_m", "id", "side_score":
            assert np.allclose(arrays[f"left_{name}"][-1], hand[name], atol=0.006)
    assert float(row["world_8_z"]) == hand["world_landmarks"][8][2]
    assert float(row["landmark_8_z"]) == hand["depths"][8] and row["fingers"] == "1 1 1 1 1"


def test_npz_keeps_a_users_file_and_a_batch_notices_other_options(command, short_clip):
    Path("a.npz").write_text("mine")
    assert command("track", short_clip, "--npz", "a.npz")[0] == 0
    assert Path("a.npz.1.bak").read_text() == "mine"
    batch = "track", short_clip, "--out", "all", "--formats", "npz", "--jobs", 1
    assert "Tracked: 1" in command(*batch)[2] and "Already done: 1" in command(*batch)[2]
    assert "Tracked: 1" in command(*batch, "--max-hands", 1)[2]
    with np.load("all/short.npz") as arrays:
        assert (arrays["left_id"][-1] > 0) != (arrays["right_id"][-1] > 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--npz", "a.mp4"], "must end in .npz"),
        (["--npz", "a.npz", "--profile", "classic"], "cannot tell apart"),
        (["--show", "--out", "all"], "one source"),
        (["--region", "0,0,0.5,1"], "fractions"),
        (["--max-hands", "0"], "from 1 to"),
    ],
)
def test_track_refuses_options_that_cannot_work(command, short_clip, options, cause):
    status, out, err = command("track", short_clip, *options)
    assert (status, out) == (1, "") and cause in err and not list(Path().iterdir())


def test_detect_renders_copies_and_replaces_no_photo(command, wave_shots):
    image = wave_shots[5].image
    for name in "a.png", "a.bmp":
        cv2.imwrite(name, image)
    for _ in range(2):
        assert command("detect", "a.png", "--render", "one.png")[:2] == (0, "")
    drawn = handloop.draw(image, handloop.Detector().detect(image))
    assert np.array_equal(cv2.imread("one.png"), drawn) and (drawn != image).any()
    assert command("detect", "a.png", "a.bmp", "--render", "all")[0] == 0
    assert sorted(path.name for path in Path("all").glob("*.jpg")) == [
        "a-2-hands.jpg",
        "a-hands.jpg",
    ]
    for words, cause in [
        (["--render", "a.bmp", "a.png"], "--force"),
        (["a.png", "--render", "a.png", "--force"], "is an input"),
        (["a.png", "a.bmp", "--render", "two.jpg"], "needs a folder"),
        (["a.png", "--render", "a.mp4"], "like OUT.jpg"),
    ]:
        status, _, err = command("detect", *words)
        assert status == 1 and cause in err
    assert all(np.array_equal(cv2.imread(name), image) for name in ("a.png", "a.bmp"))


def test_show_plays_in_a_browser_that_knows_the_address(page, clip, monkeypatch):  # noqa: F811
    monkeypatch.setenv("BROWSER", "true")  # on a desktop, no second browser opens
    argv = [sys.executable, "-m", "handloop", "track", clip, "--show"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        found = (re.search(r"(http://127\.0\.0\.1:\d+/)\S+", line) for line in run.stderr)
        url, root = next(filter(None, found)).group(0, 1)
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{root}frames")
        page.goto(url, wait_until="commit")
        page.wait_for_function("document.images[0]?.naturalWidth == 640", timeout=120_000)
        out, err = run.communicate(timeout=120)
    assert (run.returncode, out) == (0, "") and "Frames: 45. Hands: 2." in err


@pytest.mark.parametrize(
    ("argv", "module", "extra"),
    [
        (["eval", "run.txt", "labels.txt"], "motmetrics", "eval"),
        (["train", "--only", "poses", "game"], "sklearn", "train-light"),
    ],
)
def test_a_missing_extra_is_named_in_one_line(command, monkeypatch, argv, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    status, _, err = command(*argv)
    assert status == 1 and err.count("\n") == 1 and f"pip install '.[{extra}]'" in err
