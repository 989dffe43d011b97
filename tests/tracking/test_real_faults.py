"""What `hybrid` must get right on real people."""

from itertools import combinations, islice

import cv2
import numpy as np
import pytest
from labelled_clips import frames_of, hand_on, placed, track

import handloop
from handloop.detection.forest.trees import Forest
from handloop.detection.neural.networks import Networks
from handloop.imaging.boxes import as_boxes, overlap, sizes
from handloop.sessions.encoding import decode, encode
from handloop.tracking.settings import Settings
from handloop.training.clips import labelled_frames
from handloop_types import BadInputError


@pytest.fixture(scope="module")
def one_hand(data):
    """A real hand, about 100 pixels long, with little round it."""
    image, *_ = frames_of(data, "cse535-johnson-01")[60]
    x0, y0, x1, y1 = handloop.Detector().detect(image)[0].box
    side = round(1.7 * max(x1 - x0, y1 - y0))
    cut = cv2.getRectSubPix(image, (side, side), ((x0 + x1) / 2, (y0 + y1) / 2))
    return cv2.resize(cut, (170, 170), interpolation=cv2.INTER_AREA)


def film(hand, lefts, smear=0):
    """The hand at each place in turn, at 30 frames a second; None leaves it out."""
    frames, before = [], None
    for index, left in enumerate(lefts):
        image, *_ = placed((hand, 0, None), (640, 480), -999 if left is None else left, 150)
        if None not in (before, left) and (step := round(smear * abs(left - before))):
            image = cv2.blur(image, (step, 1))
        frames.append((image, index / 30))
        before = left
    return frames


def test_a_finger_that_moves_on_a_still_hand_is_followed(data):
    frames = frames_of(data, "cse535-johnson-01")[:55]
    hands = [result.hands[0] for result in track(frames)[30:]]
    tips, size = np.array([hand.landmarks[4] for hand in hands]), sizes(as_boxes(hands[0].box))[0]
    # The thumb comes out in frames 36 to 42.
    assert (
        np.linalg.norm(tips[43 - 30] - tips[-1]) < 0.15 * size < np.linalg.norm(tips[0] - tips[-1])
    )


def test_no_hand_is_reported_twice_without_belief_or_with_its_forearm(data):
    doubles = swollen = hands = 0
    for clip in sorted(data.glob("video/*[37].mp4")):
        frames = frames_of(data, clip.stem)[:60]
        for (*_, truth), result in zip(frames, track(frames), strict=True):
            assert all(hand.score > 0.2 for hand in result.hands)
            for first, second in combinations(result.hands, 2):
                doubles += overlap(*as_boxes([first.box, second.box])) > 0.7
            for box in truth.boxes if truth else ():
                if hand := hand_on(box, result, 0.2):
                    hands += 1
                    swollen += sizes(as_boxes(hand.box)[0]) > 1.5 * sizes(box)
    assert doubles < 0.003 * hands and swollen < 0.03 * hands


def test_a_blurred_hand_that_crosses_the_frame_in_a_quarter_second_keeps_its_id(one_hand):
    results = track(film(one_hand, [40] * 15 + [*np.linspace(40, 424, 8)] + [424] * 15, smear=1))
    assert {hand.id for result in results for hand in result.hands} == {1}
    assert results[-1].hands[0].box[0] > 424


def test_a_hand_that_appears_far_away_a_second_later_is_a_new_one(one_hand):
    results = track(film(one_hand, [5] * 15 + [None] * 30 + [465] * 10))
    assert [[hand.id for hand in results[index].hands] for index in (14, 44, -1)] == [[1], [], [2]]


def test_a_hand_keeps_its_side_as_it_slides_half_out(one_hand):
    results = track(film(one_hand, [*range(60, -85, -5), *[-85] * 45]))
    assert len({hand.side for result in results for hand in result.hands}) == 1
    assert sum(bool(result.hands) for result in results) > 60


def test_an_id_stays_on_its_hand_while_the_other_touches_it(data):
    frames = frames_of(data, "wlasl-subset-18")
    pairs = zip(frames, track(frames), strict=True)
    hands = [hand_on(t.boxes[0], result) for (*_, t), result in pairs if t and len(t.boxes)]
    assert len({(hand.id, hand.side) for hand in hands}) == 1


def test_one_person_has_a_left_hand_and_a_right(data):
    pairs = [r.hands for r in track(frames_of(data, "signvision-00")) if len(r.hands) == 2]
    assert len(pairs) > 50
    assert sum(first.side == second.side for first, second in pairs) <= 0.03 * len(pairs)


@pytest.mark.parametrize("profile", ["hybrid", "classic"])
@pytest.mark.parametrize("gap_s", [0.5, 1.001, 4, 40, 600])
def test_still_hands_keep_their_ids_at_any_frame_rate(wave_shots, profile, gap_s):
    results = track([(wave_shots[10].image, index * gap_s) for index in range(12)], profile)
    assert {hand.id for result in results for hand in result.hands} == {1, 2}


@pytest.mark.parametrize("fps", [15, 25, 30, 60])
def test_milliseconds_are_refused_by_name(data, fps):
    frames = frames_of(data, "signvision-02")
    with pytest.raises(BadInputError, match="milliseconds"):
        track((image, int(1000 * index / fps)) for index, (image, *_) in enumerate(frames))


def test_a_time_lapse_and_a_single_gap_are_not_taken_for_milliseconds(data):
    images = [image for image, *_ in labelled_frames(data / "video/signvision-00.mp4")]
    assert track((image, 40 * index) for index, image in enumerate(images[::17]))[-1].hands
    assert track((image, 30 * index) for index, image in enumerate(images[:60]))[-1].hands
    assert track((image, i / 30 + 33 * (i > 20)) for i, image in enumerate(images[:60]))[-1].hands


def test_a_room_that_fools_the_search_stops_costing_readings_on_any_worker(data, monkeypatch):
    asked, read = [], Networks.read
    monkeypatch.setattr(
        Networks, "read", lambda nets, crops: asked.extend(crops) or read(nets, crops)
    )

    def readings(tracker, image, seconds, start_s=0):
        asked.clear()
        grain = np.random.default_rng(0).integers(0, 5, (5, *image.shape), np.uint8)
        for index in range(10 * seconds):
            hands = tracker.update(cv2.add(image, grain[index % 5]), start_s + index / 10).hands
        return len(asked) + 10 * seconds * len(hands)  # a false hand costs most of all

    def forgetful():
        return handloop.Tracker(settings=Settings(use_leaf_priors=False))

    def fools(image):
        tracker = forgetful()
        return readings(tracker, image, 1) and readings(tracker, image, 2, 1) >= 3

    rooms = (cv2.imread(str(path)) for path in sorted((data / "stills/rooms/images").iterdir()))
    without = learned = moved = 0
    for room in islice(filter(fools, rooms), 3):
        tracker, successor = handloop.Tracker(), handloop.Tracker()
        readings(tracker, room, 40)
        successor.recall(decode(encode(tracker.memory(), Forest.load()), Forest.load())[0])
        without += readings(forgetful(), room, 20)
        learned += readings(tracker, room, 20, 40)
        moved += readings(successor, room, 20, 40)
        assert not tracker.follower.priors.seconds[1].any()  # nothing there was taken for a hand
    assert max(learned, moved) < without / 2
