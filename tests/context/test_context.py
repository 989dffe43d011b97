import math

import numpy as np
import pytest

import handloop
from handloop.context.forest import OnlineForest
from handloop.context.matching import match
from handloop.context.patches import CELL, FEATURES, GRID, OFFSETS, PIXELS, Place, describe
from handloop.evaluation.synthetic import Person, Placement, Post, Scene, ScriptedHand, make_scene
from handloop.imaging.boxes import as_boxes, overlap
from handloop.imaging.skin import SkinModel
from handloop.profiles import PROFILES


def teach(forest, rng, rule, rounds=40):
    for _ in range(rounds):
        features = rng.random((30, 6), np.float32)
        forest.learn(features, rule(features))


def test_the_forest_learns_a_rule_then_its_opposite():
    rng = np.random.default_rng(0)
    forest, unseen = OnlineForest(6, rng), rng.random((500, 6), np.float32)
    for rule in (lambda x: x[:, 2] > 0.6, lambda x: x[:, 2] < 0.6, lambda x: x[:, 4] > 0.5):
        teach(forest, rng, rule, 150)
        assert np.mean((forest.predict(unseen) > 0.45) == rule(unseen)) > 0.9


@pytest.mark.parametrize("replaced", [True, False])
def test_a_full_forest_learns_anew_because_its_trees_are_replaced(replaced, monkeypatch):
    rng = np.random.default_rng(0)
    forest, unseen = OnlineForest(6, rng), rng.random((500, 6), np.float32)
    with monkeypatch.context() as patch:
        patch.setattr("handloop.context.forest.DISCARD_EVERY", math.inf)
        for _ in range(600):
            features = rng.random((30, 6), np.float32) * np.float32([1, 1, 1, 1, 1, 0])
            forest.learn(features, rng.random(30) > 0.5)
        if replaced:
            patch.undo()
        teach(forest, rng, lambda x: x[:, 5] > 0.5, 200)
    right = np.mean((forest.predict(unseen) > 0.45) == (unseen[:, 5] > 0.5))
    assert right > 0.9 if replaced else right < 0.65


def test_a_patch_is_described_by_its_own_pixels():
    window = np.random.default_rng(0).integers(0, 256, (PIXELS, PIXELS, 3), np.uint8)
    features = describe(window, SkinModel.load().table).reshape(GRID, GRID, FEATURES)
    for channel in range(3):
        expected = np.bincount(window[6:12, 15:21, channel].ravel() // 16, minlength=16)
        assert features[2, 5, 16 * channel :][:16].tolist() == expected.tolist()


def test_an_upright_arm_places_the_hand_better_across_than_along():
    x, y = OFFSETS
    arm = (np.exp(-8 * x**2) * (y > -0.3)).astype(np.float32)
    hint = match(arm, np.roll(arm, 2, axis=1), Place(np.array([100, 100], np.float32), 40))
    assert hint.centre[0] == pytest.approx(100 + 2 * CELL * 40, abs=3)
    assert hint.error[0] < hint.error[1]
    assert match(arm, np.zeros_like(arm), Place(np.zeros(2, np.float32), 40)) is None


def waving(sleeve, magazine=False, seed=3, **more):
    def path(time_s):
        return Placement(170 + 60 * math.sin(4 * time_s), 200 + 30 * math.cos(3 * time_s))

    person = Person((ScriptedHand("right", path, magazine),), x=380, sleeve=sleeve, skin=0.3)
    return Scene(seed, duration_s=3.0, people=(person,), **more)


def value_at(mask, point):
    cell = (np.subtract(point, mask.box[:2]) / np.subtract(mask.box[2:], mask.box[:2])) * GRID
    return int(mask.values[int(cell[1]), int(cell[0])])


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("sleeve", ["long", "short"])
def test_a_sleeve_and_a_bare_arm_are_learned_alike(profile, sleeve):
    tracker, errors, on_arm, opposite = handloop.Tracker(profile, context_masks=True), [], [], []
    for shot in waving(sleeve).shots():
        hands, truth = tracker.update(shot.image, shot.time_s).hands, shot.hands[0]
        if shot.time_s > 2 and hands:
            along = 45 * np.array([math.cos(truth.arm), math.sin(truth.arm)])
            errors.append(abs(math.remainder(hands[0].arm - truth.arm, math.tau)))
            on_arm.append(value_at(hands[0].context, truth.landmarks[0] + along))
            opposite.append(value_at(hands[0].context, truth.landmarks[12] - along))
    assert math.degrees(np.median(errors)) < 20
    assert np.mean(on_arm) > 40 + 2 * np.mean(opposite)


def test_a_held_magazine_is_learned_too():
    def mean_mask(magazine):
        tracker, masks = handloop.Tracker(context_masks=True), []
        for shot in waving("long", magazine).shots():
            masks += [hand.context for hand in tracker.update(shot.image, shot.time_s).hands]
        return np.mean([mask.values[: GRID // 2 + 1] for mask in masks[-20:]])

    assert mean_mask(True) > 1.5 * mean_mask(False)


def test_nothing_is_learned_until_something_moves():
    tracker = handloop.Tracker(context_masks=True)
    for shot in make_scene("still", 1, duration_s=1.0).shots():
        [hand] = tracker.update(shot.image, shot.time_s).hands
    assert hand.context is None


def test_a_hand_that_stops_behind_a_post_is_predicted_while_its_arm_shows():
    shown = Placement(130, 200)
    path = {0: shown, 0.5: Placement(200, 230), 1.0: shown, 1.8: Placement(290, 160, roll=-0.2)}
    path |= {2.5: path[1.8], 3.0: shown}
    person = Person((ScriptedHand("right", path),), x=130, y=60, sleeve="short", skin=0.3)
    scene = Scene(3, duration_s=3.2, people=(person,), occluders=(Post(290, 90),))
    tracker, predicted = handloop.Tracker(), []
    for shot in scene.shots():
        hands = tracker.update(shot.image, shot.time_s).hands
        if shot.hands[0].visible < 0.05:
            predicted.append([(hand.id, hand.observed) for hand in hands] == [(1, False)])
    assert np.mean(predicted) > 0.5
    assert [hand.id for hand in hands] == [1]


@pytest.mark.parametrize("seed", range(3))
def test_classic_predicts_a_hand_while_something_passes_in_front_and_keeps_its_id(seed):
    person = Person((ScriptedHand("right", {0: Placement(170, 200)}),), x=380, skin=0.3)
    tracker, hidden = handloop.Tracker("classic", seed=seed), []
    for shot in Scene(3, duration_s=2.6, people=(person,)).shots():
        image, truth, left = shot.image.copy(), shot.hands[0], round(300 * (shot.time_s - 1.5))
        image[:, max(left, 0) : max(left + 200, 0)] = 140, 90, 40
        hands = tracker.update(image, shot.time_s).hands
        on_it = [hand for hand in hands if overlap(*as_boxes([hand.box, truth.box])) > 0.5]
        if left < truth.box[0] and truth.box[2] < left + 200:
            hidden.append([(hand.id, hand.observed) for hand in on_it] == [(1, False)])
    assert np.mean(hidden) > 0.8
    assert [(hand.id, hand.observed) for hand in on_it] == [(1, True)]
