"""Model-label photos, or frames of clips, as a training set with a `labels.jsonl`.

This is a script, and imports nothing from handloop: MediaPipe 0.10.21 needs an older numpy, and so
an environment of its own.
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import mediapipe
import numpy as np

Label = dict[str, Any]

PHOTO_SUFFIXES, CLIP_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp"}, {".avi", ".mp4", ".webm"}
LONGER_SIDE_PX = 512
BOX_PAD = 0.09
UNRESOLVED_REACH = 0.4  # shoulder widths round a wrist whose hand could not be read
KINDS = {
    "person": "one person, whose hands are found from the body",
    "hands": "close views, kept only if a hand is found",
    "empty": "kept only if no hand is found",
}


class Labeller:
    def __init__(self) -> None:
        solutions = mediapipe.solutions
        self._body = solutions.holistic.Holistic(static_image_mode=True)
        self._hands = solutions.hands.Hands(static_image_mode=True, max_num_hands=4)
        self._faces = solutions.face_detection.FaceDetection(0.5, model_selection=1)

    def label(self, image_bgr: Any, kind: str) -> Label | None:
        """None if the picture is not of that kind, or its labels cannot be trusted."""
        image = cv2.cvtColor(image_bgr, cv2.COLOR_BGR2RGB)
        faces = self._find_faces(image)
        if kind == "person":
            label = self._from_body(image, faces[0]) if len(faces) == 1 else None
            return label and label | {"faces": faces}
        hands = self._find_hands(image)
        return {"hands": hands, "faces": faces} if bool(hands) == (kind == "hands") else None

    def _find_faces(self, image: Any) -> list[list[float]]:
        found = self._faces.process(image).detections or []
        boxes = [face.location_data.relative_bounding_box for face in found]
        size = np.tile(image.shape[1::-1], 2)
        return [
            _listed(size * [b.xmin, b.ymin, b.xmin + b.width, b.ymin + b.height]) for b in boxes
        ]

    def _find_hands(self, image: Any) -> list[Label]:
        found = self._hands.process(image)
        pairs = zip(found.multi_hand_landmarks or [], found.multi_handedness or [], strict=True)
        # This model takes every picture for a mirror's.
        sides = {"Left": "right", "Right": "left"}
        return [_hand(_pixels(h, image), sides[s.classification[0].label]) for h, s in pairs]

    def _from_body(self, image: Any, face: list[float]) -> Label | None:
        found = self._body.process(image)
        if not found.pose_landmarks:
            return None
        body = _pixels(found.pose_landmarks, image)
        reach = max(UNRESOLVED_REACH * np.linalg.norm(body[11] - body[12]), 20)
        hands, ignore = [], []
        for side, wrist in (("left", 15), ("right", 16)):
            if landmarks := getattr(found, f"{side}_hand_landmarks"):
                hands.append(_hand(_pixels(landmarks, image), side))
            else:
                centre = body[[wrist, wrist + 2, wrist + 4]].mean(axis=0)
                ignore.append(_listed(np.concatenate([centre - reach, centre + reach])))
        if len(hands) == 2 and _same_hand(*hands):
            return None
        for stray in self._find_hands(image):
            # Faces and necks fool this model, and a real hand there belongs to one of the wrists.
            if not (_on_head(stray["box"], face) or any(_same_hand(stray, one) for one in hands)):
                ignore.append(stray["box"])
        return {"hands": hands, "ignore": ignore}


def _pixels(landmarks: Any, image: Any) -> Any:
    return np.array([[point.x, point.y] for point in landmarks.landmark]) * image.shape[1::-1]


def _listed(values: Any) -> Any:
    return values.round(1).tolist()


def _hand(points: Any, side: str) -> Label:
    pad = BOX_PAD * np.ptp(points, axis=0).max()
    box = np.concatenate([points.min(axis=0) - pad, points.max(axis=0) + pad])
    return {"box": _listed(box), "by": "model", "landmarks": _listed(points), "side": side}


def _on_head(box: list[float], face: list[float]) -> bool:
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return face[0] < x < face[2] and face[1] < y < 1.5 * face[3] - 0.5 * face[1]


def _same_hand(first: Label, second: Label) -> bool:
    one, other = np.array(first["landmarks"]), np.array(second["landmarks"])
    return np.linalg.norm(one - other, axis=1).mean() < 0.25 * np.ptp(one, axis=0).max()


def _pictures(path: Path, frames_per_clip: int) -> Iterator[Any]:
    if path.suffix.lower() in PHOTO_SUFFIXES:
        yield cv2.imread(str(path))
        return
    capture, frames = cv2.VideoCapture(str(path)), []
    while (frame := capture.read()[1]) is not None:
        frames.append(frame)
    wide, tall = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    pixel_aspect = wide / tall if wide > 0 < tall else 1
    # People rest at the ends of a clip, so the frames come from its middle.
    for share in np.linspace(0.2, 0.8, frames_per_clip) if frames else ():
        yield cv2.resize(frames[int(share * len(frames))], None, fx=pixel_aspect, fy=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS, help="; ".join(map(": ".join, KINDS.items())))
    parser.add_argument("source", type=Path, help="a folder, searched for photos and clips")
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--most", type=int, help="files to read, picked at random")
    parser.add_argument("--frames", type=int, default=4, help="frames to take from each clip")
    args = parser.parse_args()
    suffixes = PHOTO_SUFFIXES | CLIP_SUFFIXES
    paths = sorted(path for path in args.source.rglob("*") if path.suffix.lower() in suffixes)
    random.Random(0).shuffle(paths)
    (args.out / "images").mkdir(parents=True)
    labeller = Labeller()
    with (args.out / "labels.jsonl").open("w", buffering=1) as labels:
        for number, path in enumerate(paths[: args.most]):
            for index, picture in enumerate(_pictures(path, args.frames)):
                scale = min(1, LONGER_SIDE_PX / max(picture.shape))
                image = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                if label := labeller.label(image, args.kind):
                    name = f"images/{number:05}-{index}.jpg"
                    cv2.imwrite(str(args.out / name), image)
                    print(json.dumps({"image": name} | label), file=labels)


if __name__ == "__main__":
    main()
