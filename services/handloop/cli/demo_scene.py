"""The rendered visitor who works the kiosk when there is no camera."""

from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from handloop.evaluation.synthetic import Person, Placement, Scene, ScriptedHand
from handloop.output.mp4 import Mp4Writer

FPS = 30

# At each second: x, y and pose. The visitor faces the camera, so their left is the picture's right.
_RIGHT_HAND = {
    0.0: (230, 620, "open"),
    1.0: (230, 620, "open"),
    2.0: (250, 270, "unpinch"),
    2.6: (250, 270, "unpinch"),
    2.9: (250, 270, "pinch"),  # turn the model
    3.2: (250, 270, "pinch"),
    4.6: (380, 300, "pinch"),
    5.8: (290, 250, "pinch"),
    6.1: (290, 250, "unpinch"),
    7.2: (280, 290, "unpinch"),
    7.5: (280, 290, "pinch"),  # zoom, with the other hand
    7.9: (280, 290, "pinch"),
    9.0: (250, 280, "pinch"),
    9.3: (250, 280, "pinch"),
    9.6: (250, 280, "open"),
    11.0: (230, 270, "flat"),
    11.35: (400, 270, "flat"),  # swipe to the next
    12.2: (400, 270, "flat"),
    14.0: (300, 620, "open"),
}
_LEFT_HAND = {
    0.0: (450, 620, "open"),
    6.0: (450, 620, "open"),
    7.0: (420, 290, "unpinch"),
    7.3: (420, 290, "unpinch"),
    7.6: (420, 290, "pinch"),
    7.9: (420, 290, "pinch"),
    9.0: (450, 300, "pinch"),
    9.3: (450, 300, "pinch"),
    9.6: (450, 300, "open"),
    10.8: (470, 620, "open"),
}


def visitor() -> Scene:
    right, left = (
        {time_s: _place(x, y, pose) for time_s, (x, y, pose) in script.items()}
        for script in (_RIGHT_HAND, _LEFT_HAND)
    )
    hands = ScriptedHand("right", right), ScriptedHand("left", left)
    return Scene(people=(Person(hands, y=120),), duration_s=max(_RIGHT_HAND))


def _place(x: float, y: float, pose: str) -> Placement:
    """A flat hand is turned edge-on, to swipe."""
    return Placement(x, y, 100, pose=pose, yaw=1.1 if pose == "flat" else 0.0)


def film(scene: Scene, path: Path) -> Path:
    """Rendered once and played in a loop, which leaves the cores to the tracker."""
    count = round(scene.duration_s * FPS)
    with closing(Mp4Writer(path)) as writer:
        for shot in tqdm(scene.shots(FPS), total=count, unit="frame", leave=False, disable=None):
            writer.write(shot.image, shot.time_s)
    return path
