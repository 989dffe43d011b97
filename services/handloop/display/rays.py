"""What every kind of display has in common: light that goes from the panel to an eye."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from handloop.display.optics import fresnel, polarised_shares, second_reflection
from handloop.display.profile import Profile
from handloop.imaging.arrays import Doubles, FloatImage

Owners = NDArray[np.int8]
"""(H, W): the viewer that each panel pixel is for, or -1."""


@dataclass(frozen=True)
class Rays:
    """Those that make some points of the picture."""

    sources: Doubles
    """(..., 2) where they leave the panel, in mm."""
    directions: Doubles
    """(..., 3) unit vectors from there to the mirror."""
    normals: Doubles | None
    """(..., 3) of the mirror where they meet it, if there is one."""

    @property
    def cosines(self) -> Doubles:
        """Of the angles of incidence."""
        assert self.normals is not None
        return np.abs(np.vecdot(self.directions, self.normals))

    def reflectance(self, profile: Profile, ghost: bool = False) -> Doubles:
        """(..., 3) the share of red, green and blue that the front surface, or the back, sends."""
        if self.normals is None:
            return np.ones_like(self.directions)
        angle = profile.panel.polarisation_deg
        turned = None if angle == "none" else angle - profile.calibration.rotation_deg
        shares = polarised_shares(self.directions, self.normals, turned)
        front = fresnel(profile.mirror.material, self.cosines)
        return (shares * (second_reflection(front) if ghost else front)).sum(0)


class Layout(Protocol):
    """A profile's geometry, checked. Places run from 0 to 1 over the content."""

    aspect: float
    width_mm: float
    """Of the picture as it is seen."""

    def trace(self, viewer: int, places: Doubles) -> Rays:
        """From content to panel, for (..., 2) places."""

    def invert(self, places: FloatImage, owners: Owners) -> None:
        """From panel to content: fill in (H, W, 2) places for every pixel, and their viewers."""

    def facts(self) -> dict[str, float]:
        """The figures of the design report that only this kind has."""


def pixel_matrix(profile: Profile) -> Doubles:
    """(3, 3) from mm to the panel's column and row, where whole numbers are pixel centres."""
    panel, cone, calibration = profile.panel, profile.cone, profile.calibration
    x, y = (cone.axis_x_mm, cone.axis_y_mm) if cone else (0.0, 0.0)
    turn, size = math.radians(calibration.rotation_deg), calibration.scale / panel.pitch_mm
    cos, sin = size * math.cos(turn), size * math.sin(turn)
    column = (panel.width_px - 1) / 2 + x / panel.pitch_mm + calibration.offset_x_px
    row = (panel.height_px - 1) / 2 + y / panel.pitch_mm + calibration.offset_y_px
    return np.array([[cos, -sin, column], [sin, cos, row], [0, 0, 1]])


def to_pixels(profile: Profile, points_mm: Doubles) -> Doubles:
    matrix = pixel_matrix(profile)
    return points_mm @ matrix[:2, :2].T + matrix[:2, 2]


def grid(xs: Doubles, ys: Doubles) -> Doubles:
    """(len(ys), len(xs), 2) places."""
    return np.stack(np.meshgrid(xs, ys), -1)


def unit(vectors: Doubles) -> Doubles:
    return vectors / np.sqrt(np.vecdot(vectors, vectors))[..., None]


def reflect(vectors: Doubles, normals: Doubles) -> Doubles:
    return vectors - 2 * np.vecdot(vectors, normals)[..., None] * normals
