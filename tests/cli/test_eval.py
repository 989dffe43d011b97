import json
from pathlib import Path

import pytest

from handloop_client import read_image

LABELS = "".join(f"{frame},1,10,10,20,20,1,1,1\n" for frame in (1, 2, 3, 4)) + "4,2,90,9,5,5,0\n"
# Two frames as ID 7, one as ID 8, one missed, and a false hand with the lowest score.
RUN = "1,7,10,10,20,20,0.9\n2,7,10,10,20,20,0.9\n3,8,10,10,20,20,0.9\n5,9,50,50,20,20,0.1\n"


@pytest.fixture
def score(command):
    def run(found, labels, *options, ending=".txt"):
        Path(f"run{ending}").write_text(found)
        Path(f"labels{ending}").write_text(labels, "utf-8")
        status, out, err = command("eval", f"run{ending}", f"labels{ending}", "--json", *options)
        return json.loads(out) if status == 0 else err

    return run


def coco(photos, first_id):
    images = [{"id": i, "file_name": name} for i, name in enumerate(photos, first_id)]
    notes = [
        {"image_id": i, "category_id": 1, "bbox": box[:4], "score": box[4]}
        for i, boxes in enumerate(photos.values(), first_id)
        for box in boxes
    ]
    return json.dumps({"images": images, "annotations": notes})


@pytest.mark.parametrize(
    "labels",
    [
        LABELS,
        "\ufeffsep=;\r\nframe;id;x;y;w;h\r\n" + LABELS.replace(",", ";") + ";;;\n",
        "Frame,ID,w,h,bb_left,bb_top,class\n"
        + "".join(f"{n},1,20,20,10,10,0\n" for n in (1, 2, 3, 4)),
    ],
)
def test_tracks_score_as_worked_out_on_paper(score, labels):
    ap = round(76 / 101, 4)  # precision is 1 at the recalls 0, 0.01 to 0.75
    assert score(RUN, labels, "--plot=new/pr.png") == {
        **{"labelled": 4, "found": 4, "ap": ap, "ap50": ap, "ap75": ap},
        **{"mota": 1 - 3 / 4, "idf1": 2 * 2 / 8, "precision": 0.75, "recall": 0.75},
        **{"false_hands": 1, "misses": 1, "id_switches": 1},
    }
    assert read_image("new/pr.png").std() > 10


def test_a_run_that_found_nothing_scores_zero_with_a_warning(score, caplog):
    scores = score("", LABELS)
    assert [scores[name] for name in ("ap", "mota", "misses", "precision")] == [0, 0, 4, None]
    assert "run.txt holds no hand" in caplog.text


def test_photos_are_matched_by_name_and_not_by_number(score):
    labels = coco({"a.jpg": [[0, 0, 10, 10, 1]], "b.jpg": [[50, 50, 10, 10, 1]]}, 0)
    # The surer box has an IoU of 0.62, so it counts at three of the ten thresholds.
    run = coco({"in/b.jpg": [[50, 50, 10, 6.2, 0.9]], "in/a.jpg": [[0, 0, 10, 10, 0.5]]}, 1)
    scores, strict = score(run, labels, ending=".json"), 0.5 * 51 / 101
    expected = [1, strict, 0.3 + 0.7 * strict]
    assert [scores["ap50"], scores["ap75"], scores["ap"]] == pytest.approx(expected, abs=1e-4)
    assert "cannot tell" in score(coco({"x/a.jpg": [], "y/a.jpg": []}, 1), labels, ending=".json")


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("0,1,1,1,5,5", "count from 1"),
        ("1,1,1,1,5,5\n1,1,2,2,5,5", "line 2"),
        ("1;1;1,5;1;5;5", "'1,5'"),
        ("1,1,1,1,5", "four finite"),
        ("1,1,nan,1,5,5", "'nan' is not a number"),
        ("1,1,0.2,0.3,0.1,0.1", "fractions"),
        ("frame,id,x1,y1,x2,y2\n1,1,10,10,30,30", "two corners"),
        ("#REF!,1,1,1,5,5", "is not a number"),
        ("", "labels no hand"),
    ],
)
def test_bad_labels_are_named_in_one_line(score, labels, cause):
    (line,) = score(RUN, labels).splitlines()
    assert "labels.txt" in line and cause in line
