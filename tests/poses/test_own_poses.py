import cv2
import numpy as np
import pytest
from posing import joints, scene_of

import handloop
from handloop.cli.main import main
from handloop.evaluation.synthetic import Placement
from handloop.output.mp4 import Mp4Writer
from handloop.training.poses.own import fit_few


def test_a_folder_of_photos_and_clips_gives_a_model_folder(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for name in "Ciseaux à deux", "stone":
        (tmp_path / "game" / name).mkdir(parents=True)
    scissors = scene_of(
        {0: Placement(200, 300, 130, -0.3, "peace"), 1: Placement(220, 280, 150, 0.3, "peace")}
    )
    for index in range(3):
        photo = cv2.imencode(".jpg", scissors.render(index / 2).image)[1]
        photo.tofile(f"game/Ciseaux à deux/IMG_{index}.JPG")
    video = Mp4Writer(tmp_path / "game/stone/clip.mp4")
    for shot in scene_of(Placement(200, 300, 140, pose="fist"), duration_s=0.6).shots(5):
        video.write(shot.image, shot.time_s)
    video.close()
    for litter in ".DS_Store", "stone/Thumbs.db", "stone/notes.txt":
        (tmp_path / "game" / litter).write_text("no picture")

    assert main(["train", "--only", "poses", "game"]) == 0
    out, err = capfd.readouterr()
    assert out == "Ciseaux à deux: 3 of 3 right\nstone: 3 of 3 right\nHeld-out accuracy: 1.00\n"
    assert err.count("Left out") == 1 and "notes.txt" in err
    hands = Placement(180, 300, 130), Placement(460, 300, 130, 1.0, "peace")
    found = handloop.Detector(models="game-models").detect(scene_of(*hands, seed=1).render(0).image)
    assert {one.side: one.pose for one in found} == {"right": None, "left": "Ciseaux à deux"}

    before = (tmp_path / "game-models/poses.npz").read_bytes()
    assert main(["train", "game", "--only", "poses", "--seed", "1"]) == 1
    assert "--overwrite" in capfd.readouterr().err
    assert (tmp_path / "game-models/poses.npz").read_bytes() == before


@pytest.mark.parametrize(
    ("folder", "cause"), [("game", "gave 0 hands"), ("game/empty", "subfolder")]
)
def test_a_folder_without_examples_is_refused(tmp_path, capfd, folder, cause):
    (tmp_path / "game/empty").mkdir(parents=True)
    assert (
        main(["train", "--only", "poses", str(tmp_path / folder), "--out", str(tmp_path / "m")])
        == 1
    )
    assert cause in capfd.readouterr().err and not (tmp_path / "m").exists()


def test_poses_named_for_directions_keep_them():
    left = joints("point", -90)
    right = left * np.float32((-1, 1, 1))
    examples = {"go_left": left[None], "go_right": right[None]}
    classifier = fit_few(examples, np.random.default_rng(0))
    poses = [classifier.classify(points)[0] for points in (left, right, joints("point"))]
    assert poses == ["go_left", "go_right", None]
