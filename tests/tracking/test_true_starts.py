"""The thesis's experiments, on the real clips that no setting was chosen on."""

from collections import Counter

import pytest
from true_starts import Clip, disc, follow, plain

from handloop.tracking.settings import Settings

ALONE = {"use_context": False, "use_arm": False}


@pytest.fixture(scope="module")
def clips(data):
    return [Clip.read(path) for path in sorted(data.glob("video/*[13579].mp4"))]


def total(clips, occluders, **switches):
    settings = Settings(**switches)
    return sum((follow(clip, one, settings) for clip in clips for one in occluders), Counter())


def test_context_and_arm_prevent_lost_tracks(clips):
    both, neither = total(clips, (plain, disc)), total(clips, (plain, disc), **ALONE)
    assert both["lost"] <= 0.65 * neither["lost"]
    assert both["iou"] / both["frames"] > neither["iou"] / neither["frames"] + 0.02
