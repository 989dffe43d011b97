import csv
import dataclasses
import io
import json

import numpy as np
import PIL.Image
import pytest
from matplotlib import pyplot
from pycocotools.coco import COCO

from handloop.output.coco import coco_document
from handloop.output.destinations import STDOUT, check_destinations
from handloop.output.records import PhotoResult
from handloop.output.tables import CsvWriter, JsonlWriter, MotWriter
from handloop.training.dataset import load_examples
from handloop_types import BadInputError, Detection, FrameResult, Hand

BARE = Hand(1, (0.0, 0.0, 10.0, 20.0), 1.0)


def written(writer_type, *hands, degraded=()):
    writer = writer_type(file := io.StringIO())
    writer.write(FrameResult(0, 0.0, 640, 480))
    writer.write(FrameResult(1, 0.5, 640, 480, hands, degraded=degraded))
    return file.getvalue().splitlines()


def test_json_lines_hold_every_frame_and_every_field(full_hand):
    empty, full = map(json.loads, written(JsonlWriter, full_hand, BARE))
    assert empty.pop("gestures")["cursors"] == []
    assert empty == {
        "frame": 0,
        "time_s": 0.0,
        "width": 640,
        "height": 480,
        "hands": [],
        "events": [],
        "degraded": [],
    }
    for record, hand in zip(full["hands"], [full_hand, BARE], strict=True):
        fields = dataclasses.asdict(hand)
        del fields["context"]  # a picture, which only the rendered video shows
        assert record.keys() == fields.keys()
        for name, value in fields.items():
            assert np.asarray(record[name]) == pytest.approx(np.asarray(value), abs=0.006)


def test_mot_counts_frames_and_pixels_from_one():
    assert written(MotWriter, BARE) == ["2,1,1.00,1.00,10.00,20.00,1.0000,-1,-1,-1"]


def test_csv_has_a_row_for_each_hand_and_leaves_unknowns_empty(full_hand):
    full, bare = csv.DictReader(written(CsvWriter, full_hand, BARE, degraded=("flow",)))
    assert "" not in full.values()
    assert (full["frame"], full["id"], full["x1"], full["side"]) == ("1", "7", "100.3", "left")
    assert float(full["landmark_20_y"]) == pytest.approx(full_hand.landmarks[20, 1], abs=0.006)
    assert [float(v) for v in full["contour"].split()] == pytest.approx(
        full_hand.contour.ravel(), abs=0.006
    )
    assert bare["side"] == bare["arm"] == bare["landmark_0_x"] == ""


def test_every_line_says_whether_it_was_degraded():
    both = ("flow", "detection")
    assert json.loads(written(JsonlWriter, BARE, degraded=both)[1])["degraded"] == list(both)
    assert written(MotWriter, BARE, degraded=both)[0].endswith(",-1,-1,1")
    for degraded, cell in ((both, "flow detection"), ((), "")):
        [row] = csv.DictReader(written(CsvWriter, BARE, degraded=degraded))
        assert row["degraded"] == cell


def test_pycocotools_draws_a_hand_without_its_landmarks_outside_the_picture(tmp_path, full_hand):
    points = full_hand.landmarks.copy()
    points[4], points[20] = (-3, 50), (50, 480)
    found = Detection(full_hand.box, 0.9, points, "left")
    coco = COCO()
    coco.dataset = coco_document([PhotoResult(tmp_path / "a.jpg", 640, 480, [found])], tmp_path)
    coco.createIndex()
    [note] = coco.dataset["annotations"]
    assert note["num_keypoints"] == 19
    assert note["keypoints"][12:15] == note["keypoints"][60:] == [0, 0, 0]
    bones = np.array(coco.dataset["categories"][0]["skeleton"]) - 1
    assert bones[:5].tolist() == [[0, 1], [1, 2], [2, 3], [3, 4], [0, 5]] and len(bones) == 20
    pyplot.switch_backend("agg")
    coco.showAnns([note])
    assert len(pyplot.gca().lines) == 18 + 2  # the bones in view, and two sets of dots
    pyplot.close()


def test_the_trainer_reads_coco_output_back(tmp_path, full_hand):
    PIL.Image.new("RGB", (640, 480)).save(photo := tmp_path / "photo.jpg")
    (folder := tmp_path / "labels").mkdir()
    found = Detection(full_hand.box, 0.9, full_hand.landmarks, "left")
    document = coco_document([PhotoResult(photo, 640, 480, [found])], folder)
    (folder / "hands.json").write_text(json.dumps(document))
    [example] = load_examples(folder / "hands.json")
    assert example.path.samefile(photo)
    assert example.boxes[0] == pytest.approx(full_hand.box)
    keypoints = document["annotations"][0]["keypoints"]
    assert len(keypoints) == 3 * len(document["categories"][0]["keypoints"])


@pytest.mark.parametrize("name", ["in.mp4", "new/../in.mp4", "soft.mp4", "hard.mp4"])
def test_an_input_is_never_an_output_under_any_name(tmp_path, name):
    (source := tmp_path / "in.mp4").touch()
    (tmp_path / "soft.mp4").symlink_to(source)
    (tmp_path / "hard.mp4").hardlink_to(source)
    with pytest.raises(BadInputError, match="is an input"):
        check_destinations([source], [], tmp_path / name)


def test_two_outputs_cannot_share_a_place():
    with pytest.raises(BadInputError, match="two outputs"):
        check_destinations([], [STDOUT, STDOUT])


def test_text_is_not_written_over_a_photo_that_a_glob_put_first(tmp_path):
    with pytest.raises(BadInputError, match="picture or video"):
        check_destinations([tmp_path / "b.jpg"], [tmp_path / "a.JPG"])
