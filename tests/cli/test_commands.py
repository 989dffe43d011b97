import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import handloop
from handloop_client import Client, Video, read_image

HANDLOOP = [sys.executable, "-m", "handloop"]


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def frame_count(path):
    with Video(path) as video:
        return sum(1 for _ in video)


def test_track_writes_the_same_hands_to_every_output(command, clip, tmp_path, wave_shots):
    outputs = ["--jsonl", "a.jsonl", "--mot", "a.txt", "--csv", "a.csv", "--render", "new/a.mp4"]
    assert command("track", clip, *outputs)[:2] == (0, "")
    frames = records((tmp_path / "a.jsonl").read_text())
    hands = [(frame["frame"], hand["id"]) for frame in frames for hand in frame["hands"]]
    assert hands
    assert len(frames) == frame_count("new/a.mp4") == len(wave_shots)
    mot = csv.reader((tmp_path / "a.txt").read_text().splitlines())
    assert [(int(row[0]) - 1, int(row[1])) for row in mot] == hands
    table = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert [(int(row["frame"]), int(row["id"])) for row in table] == hands


def test_track_prints_the_same_lines_here_and_through_a_server(command, clip, server):
    _, local, _ = command("track", clip)
    assert any(frame["hands"] for frame in records(local))
    assert command("track", clip, "--server", server.address)[:2] == (0, local)


def test_a_server_gives_the_same_annotated_video(command, clip, server):
    assert command("track", clip, "--render=a.mp4")[0] == 0
    assert command("track", clip, "--render=b.mp4", "--server", server.address)[0] == 0
    with Video("a.mp4") as here, Video("b.mp4") as there:
        for ours, theirs in zip(here, there, strict=True):
            assert cv2.PSNR(ours.image, theirs.image) > 40


def test_a_truncated_video_gives_readable_outputs_and_a_failure(command, clip, tmp_path):
    (tmp_path / "cut.mp4").write_bytes(clip.read_bytes()[: clip.stat().st_size * 3 // 4])
    status, out, err = command("track", "cut.mp4", "--jsonl", "-", "--render", "out.mp4")
    assert status == 1
    assert f"truncated or damaged: only {len(records(out))} frames" in err
    assert frame_count("out.mp4") == len(records(out)) > 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("track missing.mp4 --jsonl old.jsonl", "missing.mp4 does not exist"),
        ("track in.mp4 --render ./in.mp4", "is an input"),
        ("track in.mp4 --render out.avi", ".mp4"),
        ("track in.mp4 --jsonl .", "is a folder"),
        ("track in.mp4 --jsonl old.jsonl/under", "old.jsonl"),
        ("track in.mp4 --jsonl old.jsonl --models nowhere", "nowhere"),
        ("track in.mp4 --server nowhere", "HOST:PORT"),
        ("track in.mp4 --server nowhere --profile classic", "its own --profile"),
        ("track in.mp4 in.mp4", "--out DIR"),
        ("track in.mp4 --out old.jsonl", "must be a folder"),
        ("track in.mp4 --out new --csv a.csv", "--formats"),
        ("track in.mp4 --out new --formats avi", "no format 'avi'"),
        ("track in.mp4 --server nowhere --wait-s 0", "--wait-s"),
        ("track in.mp4 --render-cues", "needs --render"),
        ("track in.mp4 --render a.mp4 --render-cues --server nowhere", "leave out --server"),
        ("demo in.mp4 --render in.mp4", "is an input"),
        ("detect in.mp4 --jsonl old.jsonl", "not a readable image"),
        ("detect in.mp4 --min-score nan", "from 0 to 1"),
        ("serve --listen 50051", "HOST:PORT"),
        ("serve --listen 127.0.0.1:0 --max-sessions 0", "--max-sessions"),
    ],
)
def test_a_failure_is_one_line_and_harms_no_file(command, clip, tmp_path, words, cause):
    files = {"in.mp4": clip.read_bytes(), "old.jsonl": b"earlier results"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    status, out, err = command(*words.split())
    assert (status, out) == (1, "")
    assert re.fullmatch(rf"handloop: error: .*{re.escape(cause)}.*\n", err.split("once.\n")[-1])
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


@pytest.mark.parametrize(
    "words",
    [
        "track --render a.mp4 b.mp4",
        "demo --render a.mp4 b.mp4",
        "display warp monitor -o a.mp4 b.mp4",
    ],
)
def test_a_video_that_a_glob_put_first_is_replaced_only_by_force(command, short_clip, words):
    for name in ("a.mp4", "b.mp4"):
        shutil.copy(short_clip, name)
    status, _, err = command(*words.split())
    assert status == 1 and "--force" in err
    assert Path("a.mp4").read_bytes() == short_clip.read_bytes()
    assert command(*words.split(), "--force")[0] == 0
    assert Path("a.mp4").read_bytes() != short_clip.read_bytes()
    assert command(*words.split())[0] == 0
    assert sorted(os.listdir()) == [".handloop", "a.mp4", "b.mp4"]


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("detect dot.png --coco", "hands.json"),
        ("track dot* --csv", "hands.csv"),
        ("eval gt.txt gt.txt --plot", "mine.svg"),
        ("display warp monitor dot.png -o", "mine.png"),
    ],
)
def test_an_output_that_was_changed_is_kept_beside_the_new_one(command, words, name):
    cv2.imwrite("dot.png", np.zeros((8, 8), np.uint8))
    Path("gt.txt").write_text("1,1,1,1,5,5\n")
    for _ in range(2):
        assert command(*words.split(), name)[0] == 0
    assert not list(Path().glob("*.bak"))
    for number in (1, 2):
        Path(name).write_text(f"correction {number}")
        status, _, err = command(*words.split(), name)
        assert status == 0 and f"kept as {name}.{number}.bak" in err
    assert [p.read_text() for p in sorted(Path().glob("*.bak"))] == ["correction 1", "correction 2"]
    assert b"correction" not in Path(name).read_bytes()


@pytest.mark.parametrize("remote", [False, True])
def test_a_damaged_image_shifts_no_frame_number(command, wave_shots, server, remote):
    for index, shot in enumerate(wave_shots[:8]):
        cv2.imwrite(f"{index}.jpg", shot.image)
    for name in ("0.jpg", "5.jpg"):
        Path(name).write_bytes(b"junk")
    options = ["--server", server.address] if remote else []
    status, out, _ = command("track", "*.jpg", "--jsonl=-", "--mot=a.txt", *options)
    assert (status, [frame["frame"] for frame in records(out)]) == (1, [1, 2, 3, 4, 6, 7])
    numbers = {int(row.split(",")[0]) for row in Path("a.txt").read_text().splitlines()}
    assert numbers & {6, 7, 8} == {7, 8}


def test_detect_reports_a_bad_photo_and_does_the_rest(command, tmp_path, wave_shots):
    cv2.imwrite("wave.png", wave_shots[30].image)
    cv2.imwrite("dot.png", np.zeros((1, 1), np.uint8))
    (tmp_path / "empty.jpg").touch()
    photos = ["empty.jpg", "wave.png", "dot.png"]
    status, out, err = command("detect", *photos, "--min-score=0", "--jsonl=-", "--coco=c.json")
    assert status == 1 and "empty.jpg is empty" in err
    wave, dot = records(out)
    expected = handloop.Detector().detect(read_image("wave.png"), min_score=0)
    assert expected and (dot["image"], dot["width"]) == ("dot.png", 1)
    boxes = [hand["box"] for hand in wave["hands"]]
    np.testing.assert_allclose(boxes, [found.box for found in expected], atol=0.006)
    coco = json.loads((tmp_path / "c.json").read_text())
    assert [image["file_name"] for image in coco["images"]] == photos[1:]
    assert len(coco["annotations"]) == len(wave["hands"]) + len(dot["hands"])


def test_detect_takes_folders_and_globs_and_does_each_photo_once(command, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("in/10.png", "in/2.png", "a.png"):
        cv2.imwrite(name, np.zeros((8, 8), np.uint8))
    status, out, _ = command("detect", "in", "*.png", "a.png")
    assert (status, [r["image"] for r in records(out)]) == (0, ["in/2.png", "in/10.png", "a.png"])


def test_detect_gives_the_same_lines_in_the_same_order_with_any_number_of_jobs(command, wave_shots):
    for index, shot in enumerate(wave_shots[::6]):  # the first takes longest
        scale = 1 if index else 3
        cv2.imwrite(f"{index}.png", cv2.resize(shot.image, None, fx=scale, fy=scale))
    status, alone, _ = command("detect", ".", "--jobs=1")
    assert status == 0 and sum(len(photo["hands"]) for photo in records(alone)) > 8
    assert command("detect", ".", "--jobs=3")[:2] == (0, alone)
    status, _, err = command("detect", ".", "--jobs=0")
    assert status == 1 and "--jobs must be 1 or more" in err


def test_cue_panels_widen_the_video_and_change_no_result(command, clip):
    _, plain, _ = command("track", clip)
    assert command("track", clip, "--jsonl=-", "--render=a.mp4", "--render-cues")[:2] == (0, plain)
    with Video("a.mp4") as video:
        assert next(iter(video)).image.shape[1] == 2 * records(plain)[0]["width"]


@pytest.fixture
def no_screen(monkeypatch):
    monkeypatch.setattr("handloop.cli.demo.has_screen", lambda: False)


def test_demo_annotates_a_given_video(command, clip, no_screen):
    assert command("demo", clip)[0] == 0
    assert frame_count("out/wave-tracked.mp4") == frame_count(clip)


def test_demo_finds_hands_in_a_scene_of_its_own(command, no_screen):
    status, _, err = command("demo")
    assert status == 0 and re.search(r"Hands: [1-9]", err)
    assert frame_count("out/demo-tracked.mp4") > 30


def test_serve_takes_variables_lets_options_win_and_stops_cleanly():
    variables = {"HANDLOOP_LISTEN": "127.0.0.1:0", "HANDLOOP_MAX_SESSIONS": "0"}
    argv = [*HANDLOOP, "serve", "--max-sessions", "1"]
    with subprocess.Popen(
        argv, env=os.environ | variables, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            address = next(json.loads(line) for line in run.stderr if "Listening" in line)[
                "address"
            ]
            assert address != "127.0.0.1:50051"
            with Client(address) as client, client.session("lobby") as session:
                assert session.update(np.zeros((48, 64, 3), np.uint8), 0.0).width == 64
                run.terminate()
                assert run.wait(60) == 0
            assert "Traceback" not in run.stderr.read()
        finally:
            run.kill()


@pytest.mark.parametrize("name", ["INSECURE", "MAX_SESSIONS", "PROFILE", "SESSION_TTL_S"])
def test_a_bad_variable_is_named(command, monkeypatch, name):
    monkeypatch.setenv(f"HANDLOOP_{name}", "perhaps")
    status, _, err = command("serve", "--listen", "127.0.0.1:0")
    assert status == 1 and f"HANDLOOP_{name} must be" in err


def test_a_reader_that_leaves_early_causes_no_noise(clip):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*HANDLOOP, "track", clip], text=True, **pipes) as run:
        run.stdout.close()
        assert "pipe" not in run.stderr.read().lower()
        assert run.wait() == 141


def test_help_loads_nothing_heavy():
    argv = [sys.executable, "-X", "importtime", "-m", "handloop", "--help"]
    run = subprocess.run(argv, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "track" in run.stdout and "argparse" in loaded
    assert loaded.isdisjoint({"av", "cv2", "grpc", "numba", "openvino", "sklearn"})
