import numpy as np
from scoring import shots

import handloop
from handloop.detection.forest.finder import ForestFinder
from handloop.detection.forest.survey import Query
from handloop.imaging.boxes import as_boxes
from handloop.imaging.colour import colour_cells
from handloop.imaging.frame import Frame
from handloop.imaging.skin import SkinModel
from handloop.tracking.classic.history import History
from handloop.tracking.cues.colour import FAST_SHARE, SLOW_SHARE, ColourModels, chroma_bins

BLUE, GREEN, WALL = colour_cells(np.array([[200, 60, 40], [60, 200, 40], [40, 220, 220]], np.uint8))


def show(colours, glove, seconds):
    cells = np.array([[glove] * 50 + [WALL] * 50], np.uint16)
    for _ in range(round(30 * seconds)):
        colours.learn([(cells, (cells == glove).astype(np.uint8))], 1 / 30)


def test_the_fast_model_follows_a_change_of_light_and_the_slow_one_remembers():
    colours = ColourModels(SkinModel.load())
    assert colours.static_share == 1
    show(colours, BLUE, 3)
    assert colours.adaptive[chroma_bins()[BLUE]] > 0.5
    assert colours.adaptive[chroma_bins()[WALL]] < 0.01
    assert colours.static_share > SLOW_SHARE > FAST_SHARE
    show(colours, GREEN, 0.1)
    assert colours.adaptive[chroma_bins()[GREEN]] > FAST_SHARE
    show(colours, GREEN, 1.5)
    assert 0.9 * SLOW_SHARE < colours.adaptive[chroma_bins()[BLUE]] < SLOW_SHARE + 0.01


def test_the_forest_learns_to_vote_less_for_what_is_never_a_hand():
    finder, naive = ForestFinder(None), ForestFinder(None)
    for shot in shots("no_hands")[::3]:
        frame = Frame(shot.image)
        fresh, taught = (
            one.survey(frame, Query(as_boxes([]), True)).votes for one in (naive, finder)
        )
        finder.learn([], as_boxes([]), 0.1)
    assert taught.mean() < 0.8 * fresh.mean()


def test_a_tracker_feeds_its_hands_back_to_colours_and_leaves():
    tracker = handloop.Tracker("classic")
    for shot in shots("wave")[:40]:
        tracker.update(shot.image, shot.time_s)
    assert tracker.scene.colours.trust == 1
    assert tracker.follower.priors.seconds.any(axis=1).all()


def test_temporal_features_do_not_depend_on_frame_rate_or_scale():
    def features(fps, scale):
        history = History()
        for time_s in np.arange(0, 1.001, 1 / fps):
            box = scale * (as_boxes([0, 0, 30, 30])[0] + 40 * time_s)
            history.add(time_s, box, 0.1, 0.2, 0.3, 0.4)
        return history.features()

    assert len(features(30, 1)) == 5
    np.testing.assert_allclose(features(60, 3), features(30, 1), rtol=0.15)
