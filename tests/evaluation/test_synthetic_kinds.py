import numpy as np
import pytest

from handloop.evaluation.synthetic import KINDS, make_scene

FPS = 8
HANDS = {
    "wave": 2,
    "crossing": 2,
    "second_person": 2,
    "moving_background": 2,
    "six_hands": 6,
    "no_hands": 0,
}


def follow(kind, seed, field, fps=FPS):
    """One field of every hand in every frame, at a small size to save time."""
    shots = make_scene(kind, seed, size=(320, 240)).shots(fps)
    return np.array([[getattr(hand, field) for hand in shot.hands] for shot in shots])


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_starts_with_its_hands_in_clear_view(kind):
    shot = make_scene(kind, 1).render(0)
    assert (shot.image.shape, shot.image.dtype) == ((480, 640, 3), np.uint8)
    assert [hand.id for hand in shot.hands] == list(range(1, HANDS.get(kind, 1) + 1))
    for hand in shot.hands:
        assert hand.visible > 0.95
        assert 70 < hand.box[3] - hand.box[1] < 115


@pytest.mark.parametrize("kind", KINDS)
def test_hands_never_jump_even_as_their_motion_repeats(kind):
    for person in make_scene(kind, 2).people:
        for hand in person.hands:
            places = [hand.at(frame / 30) for frame in range(15 * 30)]
            steps = np.diff([(place.x, place.y) for place in places], axis=0)
            assert np.hypot(*steps.T).max() * 30 < 7 * places[0].size  # 1.3 metres a second


@pytest.mark.parametrize("size", [(1, 1), (33, 17), (240, 427), (1280, 720)])
def test_any_picture_size_works(size):
    for kind in ("moving_background", "post"):
        assert make_scene(kind, size=size).render(1.5).image.shape == (size[1], size[0], 3)


def test_a_still_hand_does_not_move():
    assert np.ptp(follow("still", 0, "landmarks"), axis=0).max() == 0


@pytest.mark.parametrize("seed", range(2))
class TestTrouble:
    def test_waving_hands_move_and_stay_in_view(self, seed):
        assert follow("wave", seed, "visible").min() > 0.95
        assert np.ptp(follow("wave", seed, "box"), axis=0).min() > 15

    def test_crossing_hands_change_places_and_one_is_covered(self, seed):
        assert set(np.sign(np.diff(follow("crossing", seed, "box")[..., 0])).flat) == {-1, 1}
        back, front = follow("crossing", seed, "visible", 15).min(axis=0)
        assert back < 0.6 and front > 0.95

    def test_a_hand_passes_over_the_face(self, seed):
        person = make_scene("over_face", seed, size=(320, 240)).people[0]
        x0, y0, x1, y1 = follow("over_face", seed, "box")[:, 0].T
        assert ((x0 < person.x) & (person.x < x1) & (y0 < person.y) & (person.y < y1)).any()

    def test_the_post_hides_the_hand_but_for_under_a_second_each_way(self, seed):
        visible = follow("post", seed, "visible", 15)[:, 0]
        assert visible.min() < 0.05
        starts, ends = np.flatnonzero(np.diff(visible < 0.5)).reshape(2, 2).T
        assert (ends - starts).max() < 15

    def test_a_second_persons_hand_covers_the_firsts(self, seed):
        assert follow("second_person", seed, "visible")[:, 0].min() < 0.7

    def test_a_leaving_hand_is_wholly_gone_then_comes_back(self, seed):
        visible = follow("leaving", seed, "visible")[:, 0]
        assert (visible == 0).sum() >= FPS
        assert visible[-1] > 0.95
