"""What a viewer sees of a panel frame, traced from the eye without the warp table."""

import cv2
import numpy as np

from handloop.display.optics import ghost_shift_mm
from handloop.display.profile import Profile
from handloop.display.rays import grid, to_pixels, unit
from handloop.display.warp import lay_out
from handloop.imaging.arrays import Doubles, Image
from handloop_types import BadInputError

_LONGER_SIDE = 960


class Preview:
    """The picture and its ghost image, exposed so that the panel's brightest white is white."""

    def __init__(self, profile: Profile, viewer: int = 0) -> None:
        if not 0 <= viewer < (count := len(profile.viewers) or 1):
            raise BadInputError(f"the viewer must be from 0 to {count - 1}, not {viewer}")
        layout, self._gamma = lay_out(profile), profile.panel.gamma
        sides = fit(layout.aspect, _LONGER_SIDE)
        rays = layout.trace(viewer, grid(*((np.arange(side) + 0.5) / side for side in sides)))
        paths = [(rays.sources, rays.reflectance(profile))]
        if rays.normals is not None:
            mirror = profile.mirror
            shifts = ghost_shift_mm(mirror.material, mirror.thickness_mm, rays.cosines)
            sources = rays.sources + shifts[..., None] * _sideways(rays.directions, rays.normals)
            paths.append((sources, rays.reflectance(profile, ghost=True)))
        white = sum(share for _, share in paths)
        self._paths = [
            (to_pixels(profile, sources).astype(np.float32), (share / np.max(white))[..., ::-1])
            for sources, share in paths
        ]

    def see(self, panel: Image) -> Image:
        light = cv2.LUT(panel, np.linspace(0, 1, 256, dtype=np.float32) ** self._gamma)
        seen = sum(
            cv2.remap(light, at, None, cv2.INTER_LINEAR) * share for at, share in self._paths
        )
        return np.rint(255 * np.clip(seen, 0, 1) ** (1 / self._gamma)).astype(np.uint8)


def fit(aspect: float, longer: int) -> tuple[int, int]:
    """The width and height of a picture with that longer side."""
    return round(longer * min(aspect, 1)), round(longer / max(aspect, 1))


def _sideways(directions: Doubles, normals: Doubles) -> Doubles:
    """How far over the panel a ray starts, for each mm that it moves towards the back surface."""
    away = unit(np.vecdot(directions, normals)[..., None] * directions - normals)
    return (away - directions * away[..., 2:] / directions[..., 2:])[..., :2]
