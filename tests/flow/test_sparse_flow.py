import cv2
import numpy as np
import pytest

from handloop.flow import FlowEstimator, corners, regulariser, sparse_flow
from handloop.imaging.boxes import as_boxes
from handloop.imaging.frame import Frame
from handloop_types import BadInputError


def texture(width=320, height=240, seed=0, blur=1.5, contrast=40):
    values = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(height, width)), None, blur)
    return np.dstack([np.clip(128 + contrast * values / values.std(), 0, 255)] * 3).astype(np.uint8)


def moved(image, dx, dy):
    return cv2.warpAffine(image, np.array([[1.0, 0, dx], [0, 1, dy]]), image.shape[1::-1])


def errors(field, truth):
    return np.linalg.norm(field.vectors - truth, axis=1)


@pytest.mark.parametrize("shift", [(0, 0), (1.4, -0.7), (-21.5, 19.25), (0, 29)])
def test_a_shift_is_found_to_a_fraction_of_a_pixel(shift):
    field = sparse_flow(texture(), moved(texture(), *shift))
    assert len(field.points) >= 200
    assert errors(field, shift).mean() < 0.1


def test_uneven_light_does_not_move_the_vectors():
    gain = np.linspace(1.0, 0.2, 240)[:, None, None]
    after = (255 * gain * (moved(texture(), 5.5, 3) / 255) ** 1.3).astype(np.uint8)
    field = sparse_flow(texture(), after)
    assert len(field.points) >= 200
    assert errors(field, (5.5, 3)).mean() < 0.15


def test_two_motions_stay_apart_at_their_border():
    after = moved(texture(), 0, 8)
    after[:, 160:] = moved(texture(), 0, -8)[:, 160:]
    field = sparse_flow(texture(), after)
    truth = np.where(field.points[:, :1] < 160, (0, 8), (0, -8))
    assert (errors(field, truth) < 0.5).mean() > 0.98
    assert (np.abs(field.points[:, 0] - 160) < 16).sum() > 10


def test_regularisation_rescues_matches_in_noise(monkeypatch):
    grain = np.random.default_rng(1).normal(0, 30, (240, 320, 1))
    after = np.clip(moved(texture(), 10, 6) + grain, 0, 255).astype(np.uint8)
    helped = (errors(sparse_flow(texture(), after), (10, 6)) < 1).sum()
    monkeypatch.setattr(regulariser, "ROUNDS", 0)
    assert helped > 1.05 * (errors(sparse_flow(texture(), after), (10, 6)) < 1).sum()


def test_unrelated_pictures_give_next_to_no_vectors():
    assert len(sparse_flow(texture(), texture(seed=1)).points) < 10


def test_a_large_picture_is_answered_in_its_own_pixels():
    before = texture(961, 541, blur=4)
    field = sparse_flow(before, moved(before, 40, -13), [(600, 300, 800, 500)])
    assert len(field.points) >= 8
    assert ((field.points >= (600, 300)) & (field.points < (800, 500))).all()
    assert errors(field, (40, -13)).mean() < 0.4


@pytest.mark.parametrize("shift", [(0, 0), (3, -2), (-18, 17)])
def test_a_soft_object_outvotes_the_sharp_background_in_its_box(shift):
    mask = cv2.ellipse(np.zeros((240, 320, 3)), (160, 120), (17, 22), 0, 0, 360, (1, 1, 1), -1)
    skin = texture(seed=1, blur=2.5, contrast=8)

    def scene(dx, dy):
        cover = moved(mask, dx, dy)
        return Frame((cover * moved(skin, dx, dy) + (1 - cover) * texture()).astype(np.uint8))

    field = FlowEstimator().estimate(scene(0, 0), scene(*shift), as_boxes([138, 94, 182, 146]))
    assert (errors(field, shift) < 1.5).sum() >= 5
    assert np.abs(np.median(field.vectors, axis=0) - shift).max() < 1


@pytest.mark.parametrize(
    "box", [(-20, -20, 31, 33), (1, 3, 40, 40), (280.5, 200.5, 400, 400), (100, 100, 115, 115)]
)
def test_points_lie_in_their_region_even_at_the_edge(box):
    shift = (5, 3) if box[0] < 200 else (-5, -3)
    field = sparse_flow(texture(), moved(texture(), *shift), [box])
    assert len(field.points) >= 3
    assert ((field.points >= box[:2]) & (field.points < box[2:])).all()
    assert np.median(errors(field, shift)) < 0.2


def test_a_large_region_is_covered_like_a_scene():
    field = sparse_flow(texture(), moved(texture(), 2, 2), [(0, 0, 160, 240)])
    assert len(field.points) > 100
    assert field.points[:, 0].max() < 160


@pytest.mark.parametrize("regions", [[], [(400, 0, 500, 50)], [(9, 9, 9, 9)]])
def test_regions_that_hold_no_pixel_give_no_vectors(regions):
    field = sparse_flow(texture(), texture(), regions)
    assert field.points.shape == field.vectors.shape == (0, 2)


def test_harsh_texture_gives_the_usual_number_of_vectors():
    harsh = texture(blur=1.0, contrast=200)
    assert 250 < len(sparse_flow(harsh, harsh).points) <= 300


def test_thresholds_follow_the_light_and_carry_over_to_the_next_frame(monkeypatch):
    bright, dark = Frame(texture(blur=1.0, contrast=60)), Frame(texture(blur=1.0, contrast=6))
    estimator = FlowEstimator()
    for frame in (bright, dark, bright):
        assert len(estimator.estimate(frame, frame).points) > 200
    monkeypatch.setattr(corners, "START_THRESHOLD", 1e6)  # too high to recover from in one frame
    assert len(FlowEstimator().estimate(bright, bright).points) == 0
    assert len(estimator.estimate(bright, bright).points) > 200


def test_a_stream_may_change_size():
    estimator = FlowEstimator()
    for size in [(64, 48), (240, 320)]:
        field = estimator.estimate(Frame(texture(*size)), Frame(moved(texture(*size), 2, 1)))
        assert np.median(errors(field, (2, 1))) < 0.1


@pytest.mark.parametrize("code", [cv2.COLOR_BGR2GRAY, cv2.COLOR_BGR2BGRA])
def test_grey_and_bgra_give_the_same_flow_as_bgr(code):
    pair = texture(), moved(texture(), 3, 1)
    field = sparse_flow(*(cv2.cvtColor(image, code) for image in pair))
    assert np.array_equal(field.vectors, sparse_flow(*pair).vectors)


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (500, 1), (2, 3), (7, 9), (33, 17)])
def test_tiny_and_thin_pictures_show_no_motion_against_themselves(shape):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    field = sparse_flow(image, image)
    assert field.points.shape == field.vectors.shape
    assert field.points.dtype == field.vectors.dtype == np.float32
    assert np.abs(field.vectors).max(initial=0) < 0.01


def test_a_flat_picture_has_no_vectors():
    flat = np.full((240, 320, 3), 90, np.uint8)
    assert sparse_flow(flat, flat).points.shape == (0, 2)


def test_a_flat_second_picture_has_no_vectors_even_in_a_box():
    flat = np.full((240, 320, 3), 90, np.uint8)
    assert len(sparse_flow(texture(), flat).points) == 0
    assert len(sparse_flow(texture(), flat, [(100, 100, 140, 140)]).points) == 0


def test_two_sizes_are_refused_even_if_they_shrink_to_one():
    with pytest.raises(BadInputError, match="320x240 and 640x480"):
        sparse_flow(texture(), texture(640, 480))
    with pytest.raises(BadInputError, match="one size"):
        FlowEstimator().estimate(Frame(texture()), Frame(texture(100, 100)))


@pytest.mark.parametrize(
    "regions", [[(0, 0, np.nan, 9)], [(1, 2, 3)], [(50, 50, 20, 20)], "hand", [(1, 2), (3, 4)]]
)
def test_regions_that_are_not_boxes_are_refused(regions):
    with pytest.raises(BadInputError, match="region"):
        sparse_flow(texture(), texture(), regions)


def test_middlebury_pairs_are_within_a_third_of_a_pixel(data):
    found = []
    for path in sorted(data.glob("flow/*.npz")):
        with np.load(path) as pair:
            field = sparse_flow(pair["before"], pair["after"])
            x, y = field.points.astype(int).T
            found.append(errors(field, pair["flow"][y, x]))
    assert min(map(len, found)) >= 200
    assert np.nanmean(np.concatenate(found)) < 0.33
