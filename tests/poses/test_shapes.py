import numpy as np
import pytest
from posing import THUMB_OUT, joints

from handloop.poses.classifier import PoseClassifier
from handloop.poses.fingers import read_fingers
from handloop.poses.holding import HeldPose
from handloop.poses.solid import in_3d
from handloop_types import ModelError

ROLLS = range(0, 360, 45)


def reading(metres, crop_pixels_per_m=900):
    """What a net would answer whose one fault is the size of the hand."""
    crop = crop_pixels_per_m * (metres - metres[0]) * (1, 1, 0.4) + (112, 200, 0)
    return np.array([crop, 0.8 * (metres - metres[9])], np.float32)


@pytest.mark.parametrize("roll", [0, 70, 180])
def test_a_reading_turns_and_grows_with_the_landmarks(roll):
    now = joints("relaxed", roll)
    points, world, pixels_per_m = in_3d(reading(joints("relaxed")), 500 * now[:, :2] + 300)
    assert pixels_per_m == pytest.approx(500, rel=1e-3)
    assert np.allclose(world, now - now.mean(axis=0), atol=1e-4)
    assert np.allclose(points[:, 2], 500 * now[:, 2], atol=0.05)


def test_world_landmarks_follow_a_finger_that_moves_between_readings():
    read, now = joints("open"), joints("open")
    now[8, 0] += 0.01
    world = in_3d(reading(read), 500 * now[:, :2])[1]
    assert np.abs(world - (now - now.mean(axis=0))).max() < 0.002


@pytest.mark.parametrize(
    ("shape", "pose", "fingers"),
    [
        ("open", "open_palm", "11111"),
        ("flat", "open_palm", "11111"),
        ("fist", "fist", "00000"),
        ("point", "point", "01000"),
        ("peace", "victory", "01100"),
    ],
)
def test_pose_and_fingers_hold_at_any_roll_and_size_in_either_hand(shape, pose, fingers):
    for roll in ROLLS:
        for scale in (1, 1, 1), (-700, 700, 700):
            points = joints(shape, roll) * np.float32(scale)
            assert PoseClassifier.load().classify(points)[0] == pose
            assert "".join(str(int(out)) for out in read_fingers(points, points)[0]) == fingers


def test_only_roll_tells_the_thumbs_apart_and_sideways_is_neither():
    poses = [PoseClassifier.load().classify(joints(THUMB_OUT, roll))[0] for roll in (-80, 10, 100)]
    assert poses == ["thumbs_up", None, "thumbs_down"]


def test_pinch_rises_as_the_tips_close_and_a_half_bent_finger_keeps_its_state():
    apart, closed = joints("open"), joints("pinch")
    steps = [apart + np.float32(share) * (closed - apart) for share in np.linspace(0, 1, 200)]
    pinches = [read_fingers(points, points)[1] for points in steps]
    assert pinches == sorted(pinches) and pinches[0] < 0.35 and pinches[-1] == 1
    index_out = [
        sum(read_fingers(points, points, (before,) * 5)[0][1] for points in steps)
        for before in (False, True)
    ]
    assert 0 < index_out[0] < index_out[1] < len(steps)


@pytest.mark.parametrize("fps", [10, 30, 120])
def test_a_pose_must_be_held_calmly_to_start_and_outlasts_one_misread_frame(fps):
    held, none, posed = HeldPose(), [1.0, 0.0], [0.0, 1.0]

    def play(chances, seconds, speed=0.0):
        seen = set()
        for _ in range(round(seconds * fps)):
            held.update(chances, speed, 1 / fps)
            seen.add(held.index)
        return seen

    assert play(none, 0.5) | play(posed, 0.1) | play(none, 0.5) | play(posed, 1, speed=4) == {0}
    play(posed, 0.4)
    assert play([0.9, 0.1], max(1 / fps, 1 / 30)) | play(posed, 0.5, speed=4) == {1}
    play(none, 0.2)
    assert (held.index, held.score) == (0, 0)


def test_a_classifier_whose_layers_do_not_fit_is_refused_by_name(tmp_path):
    arrays = {name: getattr(PoseClassifier.load(), name) for name in ("names", "first", "second")}
    np.savez(tmp_path / "poses.npz", format=1, last=np.zeros((3, 13), np.float32), **arrays)
    with pytest.raises(ModelError, match=r"poses\.npz.*layers"):
        PoseClassifier.load(tmp_path)
