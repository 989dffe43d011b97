"""The folder `format-1` holds the second stage of release 0.1, and is never to be written again."""

from pathlib import Path

import numpy as np
import pytest

import handloop
from handloop.detection.forest.rotated import enclosing, upright
from handloop.detection.forest.second_stage import SecondStage
from handloop.detection.forest.trees import Forest
from handloop.imaging.boxes import as_boxes, ious
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel

FOLDER = Path(__file__).with_name("format-1")


def overlaps(shot, found):
    truth = as_boxes([hand.box for hand in shot.hands])
    return ious(truth, as_boxes([one.box for one in found])).max(axis=1, initial=0)


def test_its_second_stage_answers_as_in_that_release():
    y, x = np.mgrid[:120, :160]
    waves = [90 + 60 * np.sin(x / 7), 120 + 50 * np.sin((x + y) / 9), 170 + 60 * np.cos(y / 5)]
    pyramid = Pyramid(np.dstack(waves).astype(np.uint8), SkinModel.load())
    boxes = upright(as_boxes([[30, 20, 70, 70], [60, 30, 140, 100]]))
    found = SecondStage.load(FOLDER).turned.at(pyramid, boxes)
    assert found.margins == pytest.approx([-0.13, 0.30], abs=0.05)
    expected = as_boxes([[24.2, 25.8, 77.7, 66.5], [53.7, 29.7, 143.2, 94.4]])
    assert enclosing(found.hands()) == pytest.approx(expected, abs=0.3)


def test_it_still_detects_and_tracks(wave_shots):
    found = handloop.Detector("classic", models=FOLDER).detect(wave_shots[6].image)
    assert (overlaps(wave_shots[6], found) > 0.5).all()
    tracker = handloop.Tracker("classic", models=FOLDER)
    *_, last = (tracker.update(shot.image, shot.time_s) for shot in wave_shots)
    assert (overlaps(wave_shots[-1], last.hands) > 0.5).all()


def test_the_shipped_forest_has_the_leaves_that_stored_sessions_count():
    """Other trees would start every stored session's leaf priors afresh."""
    assert Forest.load().fingerprint == "29c9999ab231ac06"
