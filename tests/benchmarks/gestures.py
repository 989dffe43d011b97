"""How often gestures fire exactly once, what reads as a pinch, and the cost. See docs/gestures.md.

Usage: gestures.py people DATA_FOLDER [PROFILE] | photos DATA_FOLDER | paths | scenes [SEEDS] | cost
"""

import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "gestures"))

from acting import CLASSIC_ACTS, is_right, names, noisy_frames, play, track
from photos import pinch_readings
from recordings import labels_of, score

from handloop.evaluation.synthetic.acts import ACTS, make_act

FIRST_SEED = 2000  # thresholds were tuned, and the tests run, on lower ones


def show(title, outcomes):
    print(title, {name: f"{sum(hits)}/{len(hits)}" for name, hits in outcomes.items()}, flush=True)


def summarise(title, outcomes):
    groups = defaultdict(list)
    for act, hits in outcomes.items():
        groups["fired exactly once" if ACTS[act] else "fired nothing"] += hits
    show(title, outcomes | groups)


def people(data, profile="hybrid"):
    """Thresholds are fitted on the clips whose names end in an even number."""
    totals = defaultdict(Counter)
    for name, label in labels_of(Path(data)).items():
        half = "even" if name[-1] in "02468" else "other"
        totals[f"{name.split('-')[0]}, {half}"].update(score(Path(data), label, profile))
    for part, counts in sorted(totals.items()):
        print(part, {name: round(count) for name, count in counts.items()})


def paths():
    for fps in (15, 30):
        outcomes = defaultdict(list)
        for act in ACTS:
            for seed in range(FIRST_SEED, FIRST_SEED + 50):
                events, _ = play(noisy_frames(make_act(act, seed), fps, seed))
                outcomes[act].append(is_right(act, events))
        summarise(f"{fps} fps", outcomes)


def scenes(seeds=6):
    """Even seeds are filmed at 15 fps, and odd ones at 30."""
    outcomes = {"hybrid": defaultdict(list), "classic": defaultdict(list)}
    for seed in range(FIRST_SEED, FIRST_SEED + int(seeds)):
        for act in ACTS:
            shots = list(make_act(act, seed).shots(30 if seed % 2 else 15))
            for profile in outcomes if act in CLASSIC_ACTS else ["hybrid"]:
                events = [event for result in track(shots, profile) for event in result.events]
                outcomes[profile][act].append(is_right(act, events))
                if not outcomes[profile][act][-1]:
                    print(f"{profile} {act}, seed {seed}, fired {names(events)}", flush=True)
    for profile, by_act in outcomes.items():
        summarise(profile, by_act)


def cost():
    for act in ("drag", "zoom"):
        frames = list(noisy_frames(make_act(act, FIRST_SEED), 30, FIRST_SEED))
        start_s = time.thread_time()
        for _ in range(100):
            play(frames)
        print(f"{act}: {10 * (time.thread_time() - start_s) / len(frames):.3f} ms a frame")


def photos(data):
    show("read as a pinch", pinch_readings(Path(data), "test"))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (people, paths, scenes, cost, photos)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*sys.argv[2:])
