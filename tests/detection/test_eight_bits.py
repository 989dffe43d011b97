"""The nets in 8 bits answer as they do in floats, with and without the newest instructions."""

import json
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

import handloop
from handloop.evaluation.synthetic import make_scene
from handloop.imaging.boxes import as_boxes, ious
from handloop.models.store import SHIPPED

DETECT = """
import json, sys, cv2, handloop
hands = sorted(handloop.Detector().detect(cv2.imread(sys.argv[1])), key=lambda hand: hand.side)
print(json.dumps([[hand.score, *hand.landmarks.ravel().tolist()] for hand in hands]))
"""


def test_eight_bits_agree_with_floats_on_any_cpu(tmp_path):
    cv2.imwrite(photo := str(tmp_path / "wave.png"), make_scene("wave", 1).render(0.2).image)

    def hands(**variables):
        command = [sys.executable, "-c", DETECT, photo]
        return np.array(json.loads(subprocess.check_output(command, env=os.environ | variables)))

    exact = hands(HANDLOOP_PRECISION="f32")
    assert len(exact) == 2
    for quick in (hands(), hands(ONEDNN_MAX_CPU_ISA="AVX2")):
        assert quick[:, 0] == pytest.approx(exact[:, 0], abs=0.03)
        assert 0 < np.abs(quick - exact)[:, 1:].mean() < 1.5


def test_a_proposal_net_of_the_first_release_still_tracks(tmp_path, wave_shots):
    """Those have no sides, no faces and no ranges."""
    onnx = pytest.importorskip("onnx", reason="needs the train extra")
    model = onnx.load(SHIPPED / "proposal.onnx")
    graph = model.graph
    next(node for node in graph.node if "cells" in node.output).output[0] = "all"
    for name, value in (("first", 0), ("last", 7), ("axis", 1)):
        graph.initializer.append(onnx.numpy_helper.from_array(np.array([value]), name))
    graph.node.append(onnx.helper.make_node("Slice", ["all", "first", "last", "axis"], ["cells"]))
    graph.output[0].type.tensor_type.shape.dim[1].dim_value = 7
    del model.metadata_props[:]
    onnx.save(model, tmp_path / "proposal.onnx")
    tracker = handloop.Tracker(models=tmp_path)
    hands = [tracker.update(shot.image, shot.time_s).hands for shot in wave_shots[:10]][-1]
    truth = as_boxes([hand.box for hand in wave_shots[9].hands])
    assert ious(truth, as_boxes([hand.box for hand in hands])).max(axis=1).min() > 0.6
    photo = handloop.Detector(models=tmp_path).detect(wave_shots[0].image)
    assert {hand.side for hand in photo} == {"left", "right"}
