"""What to do with hands that nobody labelled, most of which hold no pose.

HaGRID shows each pose from the front. Without these rules, a thumb that is raised with the
knuckles towards the camera would be met only among signers, and so be learned as no pose.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from handloop.imaging.arrays import Floats
from handloop.poses.fingers import measure

THUMB_COPIES = 2


def sort_unlabelled(hands: Floats) -> dict[str | None, Floats]:
    """Clear thumbs are turned to point up and down. Near misses and open palms are left out."""
    thumb, beside, *fingers, _ = np.array([measure(hand) for hand in hands]).T
    off_index = np.linalg.norm(hands[:, 4] - hands[:, 6], axis=1)  # metres
    thumbs = hands[(np.max(fingers, axis=0) < 1.05) & (off_index > 0.045) & (thumb > 0.7)]
    near = (np.max(fingers, axis=0) < 1.15) & (off_index > 0.04)
    normals = np.cross(hands[:, 5] - hands[:, 0], hands[:, 17] - hands[:, 0])
    facing = np.abs(normals[:, 2]) > 0.7 * np.linalg.norm(normals, axis=1)
    palms = (np.min(fingers, axis=0) > 1.22) & (beside > 0) & facing
    thumbs = np.repeat(thumbs, THUMB_COPIES, axis=0)
    return {
        None: hands[~near & ~palms],
        "thumbs_up": _with_thumb_at(thumbs, -np.pi / 2),
        "thumbs_down": _with_thumb_at(thumbs, np.pi / 2),
    }


def _with_thumb_at(hands: Floats, angle: float) -> Floats:
    x, y, _ = (hands[:, 4] - hands[:, 2]).T
    turns = Rotation.from_euler("z", (angle - np.arctan2(y, x))[:, None]).as_matrix()
    return (hands @ turns.swapaxes(1, 2)).astype(np.float32)
