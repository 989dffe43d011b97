from dataclasses import replace

import numpy as np
import pytest

from handloop.context.learner import Surroundings
from handloop.imaging.boxes import as_boxes, centres, extents
from handloop.tracking.classic.contour import find_outline
from handloop.tracking.cues.maps import WINDOW, Window
from handloop.tracking.life.smoothing import OneEuro
from handloop.tracking.particles import filter as particles
from handloop.tracking.particles.arm_partition import limb_maps
from handloop.tracking.particles.filter import UNKNOWN, Evidence, ParticleFilter, blob_response

BOX = as_boxes([21, 21, 43, 43])[0]
STEP_S = 1 / 30


def window(likelihood):
    values = likelihood.astype(np.float32)
    cells = np.zeros(values.shape, np.uint16)
    image = np.zeros((*values.shape, 3), np.uint8)
    return Window(np.zeros(2, np.float32), 1.0, image, cells, values, values, 0 * values, 0.0)


def square(x, y):
    image = np.zeros((WINDOW, WINDOW))
    image[y - 11 : y + 11, x - 11 : x + 11] = 1
    return image


def evidence(
    likelihood, mean_shift=False, shift=(0, 0), shift_error=UNKNOWN, box=BOX, error=UNKNOWN
):
    flow = np.array(shift, np.float32), np.full(2, shift_error, np.float32)
    no_hint = np.zeros(2, np.float32), np.full(2, UNKNOWN, np.float32)
    return Evidence(window(likelihood), 0.2, mean_shift, *flow, box, error, *no_hint)


def after_one_step(measured, runs=200):
    places = []
    for seed in range(runs):
        filter_ = ParticleFilter(BOX, np.random.default_rng(seed))
        filter_.step(measured, STEP_S)
        places.append(centres(filter_.box))
    return np.mean(places, axis=0)


def test_blob_response_in_the_three_special_cases():
    def response(image):
        return blob_response(particles.summed_moments(image.astype(np.float32)), 32, 32, 22, 22)

    assert response(square(32, 32)) == pytest.approx(1)
    assert response(np.ones((WINDOW, WINDOW))) == pytest.approx(0, abs=0.15)
    assert response(1 - square(32, 32)) == pytest.approx(-1)


def test_the_weights_give_the_exact_gaussian_posterior():
    prior = (particles.WANDER * 22) ** 2 * STEP_S + (0.05 * 22) ** 2
    seen = evidence(np.zeros((WINDOW, WINDOW)), box=BOX + np.float32([5, 0, 5, 0]), error=2.0)
    assert after_one_step(seen) == pytest.approx([32 + 5 * prior / (prior + 4), 32], abs=0.12)


def test_mean_shift_draws_the_box_towards_a_blob():
    flat = (replace(evidence(square(38, 32), on), blob_sigma=UNKNOWN) for on in (False, True))
    plain, shifted = (after_one_step(one, 50)[0] for one in flat)
    assert plain == pytest.approx(32, abs=0.5)
    assert shifted > 34


def test_the_arm_moves_a_box_that_has_slipped_onto_it_back_to_the_hand():
    limb = np.zeros((WINDOW, WINDOW))
    limb[8:, 27:37] = limb[8:24, 25:39] = 1
    box = as_boxes([23, 23, 41, 41])[0]
    alone = evidence(limb, shift_error=1.0)
    with_arm = replace(alone, limb=limb_maps(alone.window, Surroundings()))
    ends = []
    for measured in (alone, with_arm):
        filters = [ParticleFilter(box, np.random.default_rng(seed)) for seed in range(15)]
        for filter_ in filters * 8:
            filter_.step(measured, STEP_S)
        ends.append(np.median([filter_.box[1] for filter_ in filters]))
    assert ends[0] > 18
    assert ends[1] == pytest.approx(8, abs=4)
    assert np.median([filter_.arm for filter_ in filters]) == pytest.approx(np.pi / 2, abs=0.3)


def test_flow_carries_the_box_further_than_the_prior_would_reach():
    moved = after_one_step(evidence(square(53, 32), shift=(21, 0), shift_error=1.0), 20)
    assert moved[0] > 51
    assert after_one_step(evidence(square(53, 32)), 20)[0] < 47


def test_the_second_partition_follows_a_change_of_shape():
    filter_ = ParticleFilter(BOX, np.random.default_rng(0))
    for _ in range(20):
        wide = as_boxes([16, 24, 48, 40])[0]
        filter_.step(evidence(np.zeros((WINDOW, WINDOW)), box=wide, error=1.0), STEP_S)
    assert extents(filter_.box) == pytest.approx([32, 16], abs=1)


def test_the_outline_hugs_a_tilted_blob():
    y, x = np.indices((WINDOW, WINDOW)) - 31.5
    blob = ((x + y) / 18) ** 2 + ((x - y) / 9) ** 2 < 1
    outline = find_outline(window(blob), BOX)
    inside = outline.mask > 0
    assert (inside & blob).sum() / (inside | blob).sum() > 0.8
    assert outline.fill == pytest.approx(blob.sum() / 22**2, abs=0.12)


def test_smoothing_calms_a_resting_point_and_keeps_up_with_a_moving_one():
    noise = np.random.default_rng(0).normal(0, 0.3, (90, 1, 2)).astype(np.float32)
    resting, moving = OneEuro(), OneEuro()
    calm = [resting.smooth(point, 40, STEP_S) for point in noise]
    assert np.std(calm[10:]) < 0.6 * noise.std()
    for index in range(20):
        last = moving.smooth(np.array([[4 * index, 0]], np.float32), 40, STEP_S)
    assert 76 - last[0, 0] < 1
