"""What a visitor does and sees. One page serves them all, as it does in a museum."""

import json
from itertools import combinations

import numpy as np
import PIL.Image
import pytest
import trimesh
from browser import browser  # noqa: F401
from kiosks import MONITOR, kiosk
from tabs import BACK, FPS, MIDDLE, MINUS, NEXT, PLUS, RACE, Tab

from handloop.evaluation.synthetic import Placement, ScriptedHand
from handloop.evaluation.synthetic.exact import as_hand
from handloop.gestures.recogniser import Recogniser
from handloop_client.kiosk.content.phrases import Phrases
from handloop_client.records import frame_record
from handloop_types import Cursor, FrameResult, Gestures, GestureSettings, Hand

MARKUP = "<img src=x onerror=alert(1)>"
GUIDE = f"""\
title = "Museum für Naturkunde und Völkerkunde"
language = "de"

[[exhibit]]
file = "box.stl"
caption = "{MARKUP}"
description = "{"Ein Würfel mit sechs gleichen Seiten. " * 12}"

[phrases]
race = "Rennen"
"""
AGAIN, LEAVE = (0.58, 0.74), (0.42, 0.74)
HANGING = (Hand(9, (500, 400, 560, 470), 1.0, np.zeros((21, 2), np.float32)),)


@pytest.fixture(scope="module")
def opened(browser, server, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("exhibits")
    trimesh.creation.box().export(folder / "box.stl")
    for name in "abc":
        PIL.Image.new("RGB", (40, 30), "white").save(folder / f"{name}.png")
    (folder / "kiosk.toml").write_text(GUIDE, "utf-8")
    profile = MONITOR.replace("160", "320").replace("90", "180")
    with (
        kiosk(server, folder, "--watch=nobody", "--show", folder, profile=profile) as url,
        browser.new_context() as context,
    ):
        (tab := Tab(context.new_page())).open(url, scripted=True)
        yield tab


@pytest.fixture
def tab(opened):
    opened.resize(160, 90)
    opened.nobody(0.1)
    opened.ask("kiosk.show('attract')")
    yield opened
    assert not opened.errors


def index(tab):
    return tab.ask("kiosk.screens.gallery.index")


def zooms(tab):
    return np.log(tab.ask("kiosk.screen.pose.zoom")) / np.log(1.3)


def ring(tab):
    return tab.ask("kiosk.hands.presses.progressOn(kiosk.hands.presses.over)")


def hints(tab):
    """Those that a visitor sees if they wait."""
    known, seen = vars(Phrases()).items(), set()
    for _ in range(4):
        seen |= {name for name, phrase in known if phrase in tab.words()}
        tab.hand(MIDDLE, 4.1)
    return seen


def start_race(tab):
    tab.hand(RACE, 1.3)
    assert tab.ask("kiosk.name") == "game"


def test_a_hold_always_shows_its_ring_and_clicks_once(tab):
    tab.hand(NEXT, 0.6)  # raised straight onto it
    assert 0.4 < ring(tab) < 0.7 and index(tab) == 0
    tab.hand(NEXT, 4)
    assert index(tab) == 1
    tab.hand(PLUS, 1.2)  # the button beside it
    assert zooms(tab) == pytest.approx(1)
    tab.hand(MIDDLE, 8)
    tab.hand(BACK, 1.2)  # after a rest
    assert index(tab) == 0


def test_a_hand_that_passes_drags_or_is_lost_does_not_click(tab):
    for place in (NEXT, MIDDLE, NEXT, MIDDLE):
        tab.hand(place, 0.7, "dwell")
    tab.hand(MIDDLE, 0.1, "pinch_down", pinching=True)
    tab.hand(NEXT, 2, pinching=True)
    tab.hand(NEXT, 0.4, "pinch_up")
    tab.hand(NEXT, 0.8, seen=False)
    assert index(tab) == 0


def test_holding_on_plus_or_minus_repeats(tab):
    tab.hand(PLUS, 2.4)
    assert zooms(tab) == pytest.approx(3)
    tab.hand(MINUS, 1.8)
    assert zooms(tab) == pytest.approx(1)


@pytest.mark.parametrize(("before_s", "pinch_s"), [(0.2, 0.2), (0.8, 0.5), (1.3, 0.2), (0.1, 3)])
def test_a_hold_and_a_pinch_together_are_one_press(tab, before_s, pinch_s):
    tab.hand(NEXT, before_s)
    tab.hand(NEXT, pinch_s, "pinch_down", pinching=True)
    tab.hand(NEXT, 2, "pinch_up")
    assert index(tab) == 1
    tab.hand(NEXT, 0.2, "pinch_down", pinching=True)
    tab.hand(NEXT, 0.2, "pinch_up")
    assert index(tab) == 2


def test_only_a_whole_pinch_clicks(tab):
    tab.hand(NEXT, 0.1, "pinch_down", pinching=True)
    tab.hand(NEXT, 0.1, "pinch_cancel")
    tab.hand(NEXT, 0.1, "pinch_down", pinching=True)
    tab.miss_an_event()
    tab.hand(NEXT, 0.1, "pinch_up")
    assert index(tab) == 0


def test_without_fingertips_a_move_turns_the_model(tab):
    tab.hand(MIDDLE, 0.1)
    state = tab.ask("kiosk.hands.last")
    cursors = [state | {"cursors": [state["cursors"][0] | {"position": [0.6, 0.5]}]}]
    message = {"time_s": 0, "hands": [{"id": 1}], "events": [], "gestures": cursors[0]}
    tab.ask("tell(argument)", message)
    assert tab.ask("kiosk.screen.pose.yaw") == pytest.approx(0.6)
    assert Phrases.move_to_turn in tab.words()


def test_the_race_is_explained_runs_to_its_end_and_leaves_its_score(tab):
    start_race(tab)
    assert {Phrases.steer, Phrases.rings, Phrases.barriers} <= {each[0] for each in tab.texts()}
    things = [{"x": -0.62, "at": 2}, {"x": 0.62, "at": 4}, {"x": 0.62, "at": 6}]
    tab.ask("Object.assign(kiosk.screen.race, { things: argument, nextAt: 1e9 }), 0", things)
    tab.hand((0.73, 0.5), 6)
    for height in (0.14, 0.46, 0.74):
        tab.hand((0.03, height), 3)  # hard left
    tab.hand(AGAIN, 30)  # the race ends, and this button appears under the hand
    tab.hand(AGAIN, 0.2, "pinch_down", pinching=True)
    tab.hand(AGAIN, 0.2, "pinch_up", "swipe")
    assert tab.ask("[kiosk.name, kiosk.screen.race.over]") == ["game", True]
    assert "30" in tab.words().split()
    tab.hand(LEAVE, 1.2)
    assert tab.ask("kiosk.name") == "gallery"


def test_a_score_outlasts_a_lowered_arm_but_not_its_visitor(tab):
    start_race(tab)
    tab.hand(MIDDLE, 35)
    tab.nobody(8)
    assert Phrases.best.upper() in tab.words()
    tab.nobody(3)
    assert tab.ask("kiosk.name") == "attract"


def test_a_new_visitor_starts_fresh_whoever_stands_by(tab):
    tab.nobody(2, HANGING)
    assert tab.ask("kiosk.name") == "attract"
    tab.hand(MIDDLE, 0.2, "swipe")
    start_race(tab)
    tab.hand(MIDDLE, 8)
    clock = tab.ask("kiosk.screen.race.clock")
    tab.nobody(2, HANGING)
    assert tab.ask("kiosk.screen.race.clock") == clock and Phrases.paused in tab.words()
    tab.nobody(2, HANGING)
    tab.hand(MIDDLE, 0.1)
    assert (tab.ask("kiosk.name"), index(tab)) == ("gallery", 0)
    tab.hand(MIDDLE, 0.2, "swipe")
    tab.nobody(16, HANGING)
    assert tab.ask("[kiosk.name, kiosk.lessons.learned.size]") == ["attract", 0] and not index(tab)


def test_hints_fit_the_exhibit_and_stop_once_done(tab):
    tab.hand(MIDDLE, 0.5)
    assert hints(tab) == {"pinch_to_turn", "swipe", "hold", "zoom"}
    tab.hand(MIDDLE, 0.1, "swipe")
    assert hints(tab) == {"hold", "zoom"}
    tab.hand(PLUS, 1.2)
    assert hints(tab) == {"pinch_to_pan", "zoom"}


def test_one_exhibit_has_no_arrows_and_no_swipe(tab):
    tab.ask("window.rest = kiosk.venue.exhibits.splice(1), 0")
    try:
        tab.hand(NEXT, 0.5, "swipe")
        assert tab.ask("[kiosk.hands.presses.over, kiosk.screen.slide]") == [None, 0]
        assert "swipe" not in hints(tab)
    finally:
        tab.ask("kiosk.venue.exhibits.push(...rest)")


def test_only_a_hand_in_use_is_warned_of_an_edge(tab):
    tab.hand(MIDDLE, 0.5, others=[Cursor(2, (0.3, 1), edges=("down",))])
    assert Phrases.move_up not in tab.words()
    tab.hand((0, 1), 0.1, edges=("down", "left"))
    assert Phrases.move_up in tab.words()


@pytest.mark.parametrize("window", [(160, 90), (90, 160), (120, 120), (210, 90)])
def test_any_window_is_filled_and_no_text_overlaps(tab, window):
    def check():
        width, height = tab.ask("[kiosk.stage.sharp.width, kiosk.stage.sharp.height]")
        assert width / height == pytest.approx(window[0] / window[1], abs=0.02)
        texts = tab.texts()
        assert texts
        for words, left, top, right, bottom in texts:
            assert 0 <= left < right <= width and 0 <= top < bottom <= height, words
        for a, b in combinations(texts, 2):
            shared = np.minimum(a[3:], b[3:]) - np.maximum(a[1:3], b[1:3])
            assert shared.min() < 1, (a, b)  # a box is rounded out to whole pixels

    tab.resize(*window)
    check()
    assert tab.texts()[0][0].startswith("Museum")
    for screen, seconds in [("gallery", 0.5), ("game", 0.5), ("game", 6), ("game", 39)]:
        tab.ask("kiosk.show(argument)", screen)
        tab.hand(MIDDLE, seconds)
        check()
        tab.hand((0, 0), 0.1, edges=("left", "up"))
        check()


def test_text_stays_text_and_legible_over_a_white_exhibit(tab):
    tab.hand(MIDDLE, 0.5)
    assert MARKUP in tab.words() and "RENNEN" in tab.words()
    assert tab.page.locator("img").count() == 0
    tab.hand(MIDDLE, 0.1, "swipe")
    tab.ask("kiosk.screen.zoom(3, 0)")
    tab.hand(MIDDLE, 2)
    picture = tab.picture()
    assert np.median(picture) == 255
    for words, *box in tab.texts():
        left, top, right, bottom = np.round(box).astype(int)
        assert picture[top - 1 : bottom + 1, left - 1 : right + 1].min() < 60, words


def test_a_whole_visit_through_the_recogniser_with_a_bystander(tab):
    def at(position, pose="unpinch"):
        x, y = position  # the camera sees the visitor's left on its right
        return Placement(640 * (0.8 - 0.6 * x), 480 * (0.3 + 0.5 * y), 90, pose=pose)

    right = {0: at((0.6, 2)), 1: at(MIDDLE), 2: at(MIDDLE), 2.3: at(MIDDLE, "pinch")}
    right |= {2.6: at(MIDDLE, "pinch"), 3.6: at((0.75, 0.5), "pinch"), 4: at((0.75, 0.5), "pinch")}
    right |= {4.3: at((0.75, 0.5)), 5: at((0.75, 0.5)), 5.8: at(NEXT), 7.5: at(NEXT)}
    right |= {8.3: at(RACE), 11: at(RACE)}
    hanging = {0: Placement(600, 440, 70), 11: Placement(596, 442, 70)}
    scripts = {1: ScriptedHand("right", right), 2: ScriptedHand("left", hanging)}
    recogniser, last, results = Recogniser(GestureSettings(zone=(0.2, 0.3, 0.8, 0.8))), 0, []
    for frame in range(11 * 2 * FPS):
        time_s, hands = frame / (2 * FPS), []
        for number, script in scripts.items():
            if (place := script.at(time_s)).y < 480:
                hands.append(as_hand(number, script.side, place))
        events, state = recogniser.update(hands, (640, 480), time_s, last)
        last = state.last_event
        results.append(FrameResult(frame, time_s, 640, 480, tuple(hands), events, state))
    tab.play(results[: 5 * 2 * FPS])
    assert tab.ask("kiosk.screen.pose.yaw") > 1 and Phrases.move_up not in tab.words()
    tab.play(results[5 * 2 * FPS :])
    assert (index(tab), tab.ask("kiosk.name")) == (1, "game")


def drawn_between_results(tab, places):
    """Where the cursor is drawn across the screen, twice for each of 30 results a second."""
    results = [
        FrameResult(0, 1000 + index / 30, 640, 480, (), (), Gestures((Cursor(1, (x, 0.5), False),)))
        for index, x in enumerate(places)
    ]
    twice = "[0, 1].map(() => (kiosk.advance(1 / 60), kiosk.hands.shown.get(1).position[0]))"
    script = f"JSON.parse(argument).flatMap((message) => (tell(message), {twice}))"
    return np.array(tab.ask(script, json.dumps(list(map(frame_record, results)))))


def test_the_drawn_cursor_glides_and_does_not_trail_the_results(tab):
    drawn = drawn_between_results(tab, [0.2 + 0.02 * index for index in range(20)])[-10:]
    assert np.diff(drawn) == pytest.approx(0.01, abs=0.0005)
    assert drawn[-1] == pytest.approx(0.2 + 0.02 * 20, abs=0.005)


@pytest.mark.parametrize("places", [[0.3] * 3 + [0.7] * 5, [0.3, 0.7] * 4], ids=["jump", "tremor"])
def test_the_drawn_cursor_does_not_overshoot(tab, places):
    drawn = drawn_between_results(tab, places)
    assert drawn.min() >= 0.3 and 0.65 < drawn.max() <= 0.7
