"""Label files as people and tools write them, read for training and for scoring."""

import json

import PIL.Image
import pytest

from handloop.evaluation.labels import coco_pairs
from handloop.training.dataset import load_examples
from handloop_client import read_image
from handloop_client.stills import photo_size
from handloop_types import BadInputError

BOX = [10, 20, 40, 60]
ENTRY = {"image": "a.png", "hands": [{"box": BOX}]}
NOTE = {"image_id": 2, "category_id": 1, "bbox": [10, 20, 30, 40]}


@pytest.fixture
def folder(tmp_path):
    PIL.Image.new("RGB", (100, 80)).save(tmp_path / "a.png")
    return tmp_path


def lines(folder, *entries, name="labels.jsonl"):
    (folder / name).write_text("\n".join(map(json.dumps, entries)))
    return load_examples(folder)


def coco(path, notes, names=("hand",), **image):
    categories = [
        {"id": index, **(name if isinstance(name, dict) else {"name": name})}
        for index, name in enumerate(names, 1)
    ]
    images = [{"id": 2, "file_name": "a.png"} | image]
    path.write_text(json.dumps({"images": images, "annotations": notes, "categories": categories}))
    return path


@pytest.fixture(params=["train", "eval"])
def boxes(request, folder):
    """The corners of the hands that one of the two commands takes from a COCO file."""

    def read(notes, *names, **image):
        labels = coco(folder / "labels.json", notes, *names, **image)
        if request.param == "train":
            return load_examples(labels)[0].boxes.tolist()
        [(_, marks)] = coco_pairs(coco(folder / "run.json", [], width=100, height=80), labels)
        return [mark.corners for mark in marks if not mark.crowd]

    return read


@pytest.mark.parametrize("split", ["Train", " train ", "training", "Train.", "", None])
def test_the_training_split_may_be_spelled_in_many_ways(folder, split, caplog):
    examples = lines(folder, ENTRY | {"split": split}, ENTRY | {"Split": "Test"})
    assert [example.boxes.tolist() for example in examples] == [[BOX]]
    assert "left out for their split, 'test': 1" in caplog.text


def test_faces_sides_and_boxes_that_reach_past_the_edge_are_kept(folder):
    hands = [{"box": [-30, "70", 5, 120], "side": "Left"}, {"box": BOX}]
    [example] = lines(folder, {"image": ".\\a.png", "hands": hands, "faces": [BOX]})
    assert example.boxes.tolist() == [[-30, 70, 5, 120], BOX]
    assert (example.sides, example.faces.tolist()) == (["left", None], [BOX])


def test_an_accent_matches_whether_or_not_it_is_split_from_its_letter(folder):
    (folder / "a.png").rename(folder / "\u00e9.png")
    labels = coco(folder / "labels.json", [NOTE], file_name="e\u0301.png")
    run = coco(folder / "run.json", [NOTE], file_name="\u00e9.png")
    assert load_examples(labels)[0].path.is_file()
    assert [len(found) for found, _ in coco_pairs(run, labels)] == [1]


def test_a_label_file_may_be_named_in_capitals(folder):
    assert len(lines(folder, ENTRY, name="Labels.JSONL")) == 1
    assert len(load_examples(folder / "Labels.JSONL")) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"hands": [{"box": [0.1, 0.2, 0.4, 1.1]}]}, "fractions"),
        ({"hands": [{"box": BOX, "landmarks": [[0.3, i / 30] for i in range(21)]}]}, "fractions"),
        ({"ignore": [[0.1, 0.2, 0.4, 0.6]]}, "fractions"),
        ({"hands": [{"box": [100, 20, 140, 60]}]}, "outside the photo, which is 100x80"),
        ({"hands": [{"box": [0, 0, 5000, 5000]}]}, "outside the photo"),
        ({"hands": [{"box": BOX, "landmarks": [[11, 22]] * 20}]}, "21 points"),
        ({"hands": [{"box": [1, 2, None, 4]}]}, "None is not a number"),
        ({"hands": [BOX]}, "list of objects"),
        ({"hands": []}, "put all its hands on one"),
        ({"width": 200, "height": 160}, "labelled at 200x160"),
        ({"mask": "gone.png"}, "gone.png, which does not exist"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(folder, change, cause):
    with pytest.raises(BadInputError, match=f"labels.jsonl, line 2: .*{cause}"):
        lines(folder, ENTRY, ENTRY | change)


@pytest.mark.parametrize(
    "change",
    [{"image_id": "2"}, {"image_id": 2.0}, {"iscrowd": "0"}, {"iscrowd": "False"}, {"score": None}],
)
def test_coco_values_may_be_spelled_in_many_ways(boxes, change):
    assert boxes([NOTE | change, NOTE | {"iscrowd": "1"}]) == [BOX]


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["Left_Hand", "person"], 1),
        (["hand", "handbag"], 1),
        (["red ball", "blue ball"], 2),
        ([{"name": name, "supercategory": "hands"} for name in ("fist", "face")] + ["hands"], 1),
    ],
)
def test_only_hands_or_the_users_own_object_are_taken(boxes, names, count):
    notes = [NOTE, NOTE | {"category_id": "2", "bbox": [0, 0, 90, 70]}]
    assert boxes(notes, names) == [BOX, [0, 0, 90, 70]][:count]


@pytest.mark.parametrize(
    ("change", "names", "image", "cause"),
    [
        ({}, ["person"], {}, "none of its categories"),
        ({"category_id": 3}, ["hand", "person"], {}, "'3', which is not listed"),
        ({"image_id": 3}, ["hand"], {}, "annotation 1: no image has the id 3"),
        ({"iscrowd": "maybe"}, ["hand"], {}, "iscrowd is 0 or 1"),
        ({"bbox": [0.9, 0.8, 0.2, 0.4]}, ["hand"], {}, "fractions"),
        ({"bbox": [10, 80, 30, 40]}, ["hand"], {}, "outside the photo"),
        ({"bbox": "1234"}, ["hand"], {}, "list of 4 numbers"),
        ({}, ["hand"], {"width": 50, "height": 40}, "labelled at 50x40"),
    ],
)
def test_bad_coco_is_refused_alike(boxes, change, names, image, cause):
    with pytest.raises(BadInputError, match=f"labels.json: .*{cause}"):
        boxes([NOTE | change], names, **image)


def test_a_search_names_what_it_skips_and_passes_over_hidden_files(folder, caplog):
    coco(folder / "hands.JSON", [NOTE])
    coco(folder / "test kitchen.json", [NOTE])
    (folder / ".handloop").mkdir()
    for name in (".handloop/hands.json", "._hands.json", "hands.json.1.bak"):
        (folder / name).write_text("{}")
    assert len(load_examples(folder)) == 1
    assert "test kitchen.json is left out" in caplog.text


@pytest.mark.parametrize("ending", ["jpg", "png", "webp", "tiff", "avif"])
def test_a_photos_size_is_that_of_the_upright_picture(tmp_path, ending):
    exif = PIL.Image.Exif()
    exif[PIL.ExifTags.Base.Orientation] = 6
    PIL.Image.new("RGB", (30, 20)).save(path := tmp_path / f"a.{ending}", exif=exif)
    assert photo_size(path) == read_image(path).shape[1::-1] == (20, 30)
