import dataclasses
import zlib
from pathlib import Path

import numpy as np
import pytest

import handloop
from handloop.detection.forest.trees import Forest
from handloop.sessions import encoding
from handloop.sessions.encoding import CorruptRecordError, LaterFormatError, decode, encode
from handloop.tracking.memory import Progress
from handloop_protos.v1.storage_pb2 import SessionRecord

FOREST = Forest.load()


def assert_close(seconds, expected):
    np.testing.assert_allclose(seconds, expected, rtol=0.022, atol=3e-4)


@pytest.fixture(scope="module")
def memory(wave_shots):
    tracker = handloop.Tracker()
    for shot in wave_shots:
        tracker.update(shot.image, shot.time_s)
    assert tracker.follower.priors.seconds.any() and tracker.scene.colours.trust
    return tracker.memory()


def test_a_new_tracker_takes_on_everything_that_is_stored(memory):
    tracker = handloop.Tracker()
    tracker.recall(decode(encode(memory, FOREST), FOREST)[0])
    taken, given = dataclasses.asdict(tracker.memory()), dataclasses.asdict(memory)
    assert_close(taken["learning"].pop("seconds"), given["learning"].pop("seconds"))
    np.testing.assert_equal(taken, given)
    assert tracker.scene.colours.adaptive.any()


def test_priors_of_another_forest_are_set_aside_until_it_comes_back(memory):
    other = dataclasses.replace(FOREST, roots=FOREST.roots[::-1].copy())
    moved, aside = decode(encode(memory, FOREST), other)
    assert not moved.learning.seconds.any()
    np.testing.assert_equal(moved.learning.slow, memory.learning.slow)
    back, _ = decode(encode(moved, other, aside), FOREST)
    assert_close(back.learning.seconds, memory.learning.seconds)


def test_storing_priors_again_and_again_does_not_wear_them_down(memory):
    once = decode(encode(memory, FOREST), FOREST)[0]
    twice = decode(encode(once, FOREST), FOREST)[0]
    np.testing.assert_equal(twice.learning.seconds, once.learning.seconds)


def test_old_hands_are_not_awaited_and_their_ids_not_reused(memory, monkeypatch):
    monkeypatch.setattr(encoding, "HANDS_KEPT_S", -1)
    stale, _ = decode(encode(memory, FOREST), FOREST)
    assert (stale.hands, stale.progress.hand_id) == ([], 2)


def test_damage_anywhere_is_noticed(memory):
    record = encode(memory, FOREST)
    for place in np.linspace(2, len(record) - 1, 40).astype(int):
        flipped = record[:place] + bytes([record[place] ^ 4]) + record[place + 1 :]
        for damaged in (flipped, record[:place]):
            with pytest.raises(CorruptRecordError):
                decode(damaged, FOREST)


def test_a_later_format_is_refused():
    record = SessionRecord(format=encoding.FORMAT + 1, state=b"?", checksum=zlib.crc32(b"?"))
    with pytest.raises(LaterFormatError, match="upgrade"):
        decode(record.SerializeToString(), FOREST)


def test_the_stored_sample_of_format_1_opens_whole(monkeypatch):
    """The sample is never to be written again: it stands for what is in users' stores."""
    monkeypatch.setattr(encoding, "HANDS_KEPT_S", float("inf"))
    stored, aside = decode(Path(__file__).with_name("format-1.bin").read_bytes(), FOREST)
    assert (stored.progress, stored.size, aside) == (Progress(2, 9, 45), (320, 240), [])
    assert [hand.id for hand in stored.hands] == [1, 2]
    learning = stored.learning
    sums = [learning.slow.sum(), learning.fast.sum(), learning.seconds.sum(), *learning.totals]
    expected = [1.0, 1.0541, 1.9981, 955.85, 43.467, 24.9, 64.205, 78.221, 91.27, 129.44]
    assert [learning.trust, *sums, *stored.hands[0].box] == pytest.approx(expected, rel=1e-3)
