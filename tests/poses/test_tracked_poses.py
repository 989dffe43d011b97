import dataclasses
import json
import math

import numpy as np
import pytest
from posing import joints, scene_of

import handloop
from handloop.evaluation.synthetic import Placement
from handloop.evaluation.synthetic.poses import HAND_CM
from handloop.imaging.boxes import as_boxes, ious
from handloop.training.poses.shipped import POSES
from handloop_client import Client
from handloop_types import BadInputError

STILL = Placement(180, 300, 120)


@pytest.fixture(scope="module")
def shots():
    """The right hand turns and comes nearer, then closes. The left one holds up two fingers."""
    turned = Placement(200, 290, 150, roll=0.6)
    right = {0.4: STILL, 0.9: turned, 1.1: turned, 1.3: dataclasses.replace(turned, pose="fist")}
    return list(scene_of(right, Placement(470, 300, 120, pose="peace"), duration_s=2).shots(15))


def tracked(shots, flip=False, **options):
    with handloop.Tracker(**options) as tracker:
        return [tracker.update(s.image[:, :: -1 if flip else 1], s.time_s) for s in shots]


@pytest.fixture(scope="module")
def results(shots):
    return tracked(shots)


def test_3d_keeps_up_with_a_hand_that_turns_and_comes_nearer(results):
    for result in results[4:16]:
        hand = result.right
        flat, world = (
            p[:, :2] - p[:, :2].mean(axis=0) for p in (hand.landmarks, hand.world_landmarks)
        )
        assert abs(np.angle(np.vdot(flat @ (1, 1j), world @ (1, 1j)))) < 0.1
        assert hand.depths[0] == 0 and np.abs(hand.world_landmarks.mean(axis=0)).max() < 1e-5
    for index, size, roll in (5, 120, 0), (15, 150, 0.6):
        hand, true = results[index].right, joints("open", math.degrees(roll))
        assert np.linalg.norm(hand.world_landmarks - true + true.mean(axis=0), axis=1).mean() < 0.02
        true_m = 320 / math.tan(math.radians(30)) * HAND_CM / 100 / size
        assert hand.distance_m == pytest.approx(true_m, rel=0.15)


def test_poses_start_and_end_once_each_and_end_with_the_hand(shots, results):
    right = results[-1].right
    events = [
        (e.kind, e.pose) for r in results for e in r.events if e.hand_id == right.id and e.pose
    ]
    assert events == [
        ("pose_start", "open_palm"),
        ("pose_end", "open_palm"),
        ("pose_start", "fist"),
    ]
    assert (right.pose, sum(right.fingers)) == ("fist", 0) and right.pose_score > 0.6
    assert (results[-1].left.pose, sum(results[-1].left.fingers)) == ("victory", 2)
    tracker = handloop.Tracker()
    for shot in shots[:8]:
        tracker.update(shot.image, shot.time_s)
    ended = tracker.update(np.zeros_like(shots[0].image), 60).events
    assert sorted((e.kind, e.pose) for e in ended) == [
        ("pose_end", "open_palm"),
        ("pose_end", "victory"),
    ]


def test_under_mirror_3d_follows_the_picture_and_the_side_the_person(shots, results):
    plain, mirrored = results[7].left, tracked(shots[:8], flip=True, mirror=True)[7].left
    assert mirrored.pose == plain.pose == "victory" and mirrored.side_score > 0.6
    assert np.abs(mirrored.world_landmarks * (-1, 1, 1) - plain.world_landmarks).mean() < 0.006
    assert np.corrcoef(mirrored.depths, plain.depths)[0, 1] > 0.8
    assert plain.depths[16] < 0  # a curled finger is in front of the palm


@pytest.mark.parametrize(
    ("options", "sides"),
    [
        ({"region": (0, 0, 320, 480)}, {"right"}),
        ({"ignore": np.array([[0, 0, 9, 9], [100, 200, 320, 480]])}, {"left"}),
        ({"min_score": 1}, set()),
    ],
)
def test_hands_that_are_left_out_are_not_reported_and_fire_nothing(shots, options, sides):
    results = tracked(shots[:8], **options)
    hands = [hand for result in results for hand in result.hands]
    assert {hand.side for hand in hands} == sides
    assert {e.hand_id for result in results for e in result.events} == {hand.id for hand in hands}


def test_max_hands_keeps_to_one_hand_and_a_server_agrees_in_every_field(server, shots):
    options = {"max_hands": 1, "min_score": 0.2, "fov_deg": 90}
    options |= {"region": (0, 100, 640, 480), "ignore": [(0, 0, 50, 50)]}
    local = tracked(shots, **options)
    assert len({hand.id for result in local for hand in result.hands}) == 1
    with Client(str(server.address)) as client, client.session(**options) as session:
        np.testing.assert_equal(
            *([dataclasses.asdict(r) for r in rs] for rs in (session.track(shots), local))
        )
        remote = client.detect(shots[0].image, fov_deg=90)
    found = handloop.Detector().detect(shots[0].image, fov_deg=90)
    np.testing.assert_equal(*([dataclasses.asdict(d) for d in ds] for ds in (remote, found)))
    assert {one.pose for one in found} == {"open_palm", "victory"}
    assert found[0].distance_m == pytest.approx(320 * HAND_CM / 100 / 120, rel=0.2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_hands": 0}, "max_hands must be a whole number from 1"),
        ({"max_hands": 1.5}, "max_hands"),
        ({"min_score": 50}, "min_score must be from 0 to 1"),
        ({"region": (0.1, 0.1, 0.9, 0.9)}, "fractions"),
        ({"region": (300, 0, 100, 50)}, "x0 < x1"),
        ({"region": (0, 0, math.nan, 50)}, "four numbers"),
        ({"region": (700, 0, 900, 50)}, "outside the 640x480 frame"),
        ({"ignore": (0, 0, 50, 50)}, "each box in ignore"),
        ({"fov_deg": 1.05}, "fov_deg must be from 5 to 170"),
    ],
)
def test_a_bad_option_is_named(shots, options, cause):
    with pytest.raises(BadInputError, match=cause):
        tracked(shots[:1], **options)


def test_real_photos_have_their_poses(data):
    folder, detector, hits = data / "stills/hagrid", handloop.Detector(), []
    photos = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    for photo in [each for each in photos if each["split"] == "test"][:80]:
        if pose := POSES.get((hand := photo["hands"][0]).get("gesture")):
            found = detector.detect(handloop.read_image(folder / photo["image"]))
            overlaps = ious(as_boxes([hand["box"]]), as_boxes([one.box for one in found]))[0]
            hits.append(
                any(f.pose == pose and o > 0.3 for f, o in zip(found, overlaps, strict=True))
            )
    assert len(hits) > 70 and np.mean(hits) > 0.82


@pytest.mark.parametrize("number", [28, 32, 36])
def test_a_real_thumb_counts_with_the_knuckles_towards_the_camera(data, number):
    results = tracked(handloop.Video(data / f"gestures/upgrad-{number:03}.mp4"))
    posed = [hand for result in results for hand in result.hands if hand.pose == "thumbs_up"]
    assert posed and np.mean([hand.fingers[1:] for hand in posed]) < 0.3
