"""Displays that only flip the picture: a monitor, a plate, and a plate behind a lens."""

import math
from dataclasses import astuple

import numpy as np

from handloop.display.optics import image_distance_mm, viewing_angle_deg
from handloop.display.profile import Lens, Plate, Profile
from handloop.display.rays import Owners, Rays, grid, pixel_matrix, reflect, unit
from handloop.imaging.arrays import Doubles, FloatImage
from handloop.imaging.compiler import kernel
from handloop_types import BadInputError

_PLATE_NORMAL = np.array([0, 1, -1]) / math.sqrt(2)
_CORNERS = grid(np.array([0.0, 1.0]), np.array([0.0, 1.0]))


class Monitor:
    _flip = (1, 1)

    def __init__(self, profile: Profile) -> None:
        self._profile, picture = profile, profile.picture
        width, height = profile.panel.size_mm
        self.aspect = picture.aspect or width / height
        self.width_mm = self._magnification() * min(width, height * self.aspect)
        if picture.width_mm and picture.width_mm > self.width_mm:
            raise BadInputError(
                f"`picture.width_mm` is {picture.width_mm:g}, and at most "
                f"{math.floor(self.width_mm)} fits on the panel"
            )
        self.width_mm = picture.width_mm or self.width_mm
        on_panel = self.width_mm / self._magnification() * (-1 if picture.upside_down else 1)
        self._span = np.array([on_panel, on_panel / self.aspect]) * self._flip

    def trace(self, viewer: int, places: Doubles) -> Rays:
        outwards = np.broadcast_to([0.0, 0.0, 1.0], (*places.shape[:-1], 3))
        return Rays((places - 0.5) * self._span, outwards, None)

    def invert(self, places: FloatImage, owners: Owners) -> None:
        to_places = np.column_stack([np.diag(1 / self._span), [0.5, 0.5]])
        _fill_affine(to_places @ np.linalg.inv(pixel_matrix(self._profile)), places)
        owners[:] = 0

    def facts(self) -> dict[str, float]:
        return {}

    def _magnification(self) -> float:
        return 1.0


class Ghost(Monitor):
    """The panel's mirror image stands upright, as far behind its centre as the plate is above."""

    _flip = (1, -1)

    def __init__(self, profile: Profile, plate: Plate) -> None:
        self._height_mm, self._eye = plate.height_mm, np.array(astuple(profile.viewers[0]))
        self._reach_mm = profile.panel.size_mm[1] / 2
        if plate.height_mm < self._reach_mm:
            raise BadInputError(
                f"`plate.height_mm` must be at least {math.ceil(self._reach_mm)}, or the plate "
                "would cut through the panel"
            )
        super().__init__(profile)
        self._check_viewer()

    def trace(self, viewer: int, places: Doubles) -> Rays:
        images = self._images(places)
        directions = reflect(unit(self._targets(images) - images), _PLATE_NORMAL)
        return Rays(super().trace(viewer, places).sources, directions, _PLATE_NORMAL)

    def facts(self) -> dict[str, float]:
        return {"floating_distance_mm": -self._height_mm}

    def _images(self, places: Doubles) -> Doubles:
        x, y = np.moveaxis(super().trace(0, places).sources, -1, 0)
        return np.stack([x, np.full_like(x, -self._height_mm), y + self._height_mm], -1)

    def _targets(self, images: Doubles) -> Doubles:
        """Where the light from points of the mirror image heads."""
        return self._eye

    def _check_viewer(self) -> None:
        if not 0 < self._eye[2] < self._eye[1] + self._height_mm:
            raise BadInputError(
                "`viewers[0]` must be in front of the plate and above the panel: `z_mm` from 0 to "
                "`y_mm` + `plate.height_mm`"
            )


class FloatingGhost(Ghost):
    """The lens makes a real image of the mirror image, upside down and in front of itself."""

    _flip = (-1, 1)

    def __init__(self, profile: Profile, plate: Plate, lens: Lens) -> None:
        self._aperture_mm, self._object_mm = lens.aperture_mm, lens.distance_mm or 2 * lens.focal_mm
        if self._object_mm <= lens.focal_mm:
            raise BadInputError(
                f"`lens.distance_mm` must be over `lens.focal_mm` ({lens.focal_mm:g}), or the "
                "picture does not float"
            )
        self._image_mm = image_distance_mm(lens.focal_mm, self._object_mm)
        self._centre = np.array([0, self._object_mm - plate.height_mm, plate.height_mm])
        super().__init__(profile, plate)

    def facts(self) -> dict[str, float]:
        return {
            "floating_distance_mm": self._image_mm,
            "viewing_angle_deg": viewing_angle_deg(
                self._aperture_mm, self.width_mm, self._image_mm
            ),
            "magnification": self._magnification(),
        }

    def _magnification(self) -> float:
        return self._image_mm / self._object_mm

    def _targets(self, images: Doubles) -> Doubles:
        """On the lens, behind each point of the floating picture as the eye sees it."""
        sights = self._centre - self._magnification() * (images - self._centre) - self._eye
        return self._eye + sights * (self._centre[1] - self._eye[1]) / sights[..., 1:2]

    def _check_viewer(self) -> None:
        if self._centre[1] < self._reach_mm:
            raise BadInputError(
                f"`lens.distance_mm` must be at least {math.ceil(self._height_mm + self._reach_mm)}"
                f", not {self._object_mm:g}, or the lens would cut through the plate"
            )
        if self._aperture_mm <= (longer := self.width_mm / min(self.aspect, 1)):
            raise BadInputError(f"`lens.aperture_mm` must be over the picture's {longer:.0f} mm")
        if self._eye[1] <= (floats_at := self._centre[1] + self._image_mm):
            raise BadInputError(
                f"`viewers[0].y_mm` must be over {floats_at:.0f}, where the picture floats"
            )
        needed = 2 * np.abs(self._targets(self._images(_CORNERS)) - self._centre).max()
        if needed > self._aperture_mm:
            raise BadInputError(
                f"`viewers[0]` sees only part of the picture; move back or towards the lens's "
                f"axis, or raise `lens.aperture_mm` to {math.ceil(needed)}"
            )


@kernel
def _fill_affine(matrix: Doubles, places: FloatImage) -> None:
    (xx, xy, x0), (yx, yy, y0) = matrix[0], matrix[1]
    for row in range(places.shape[0]):
        for column in range(places.shape[1]):
            places[row, column, 0] = xx * column + xy * row + x0
            places[row, column, 1] = yx * column + yy * row + y0
