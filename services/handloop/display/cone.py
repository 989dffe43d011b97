"""The cone: where its picture goes, and the rays that make it (thesis ch. 6, section 3.3).

Each viewer's picture is centred on the axis and square to their line of sight. Each has the wedge
of the panel that points more nearly at them than at anyone else.
"""

import math
from dataclasses import astuple

import numpy as np

from handloop.display.anamorphosis import invert_cone
from handloop.display.profile import Cone, Profile
from handloop.display.rays import Owners, Rays, grid, pixel_matrix, reflect, unit
from handloop.imaging.arrays import Doubles, Flags, FloatImage
from handloop_types import BadInputError

_ASPECT = 4 / 3
# How squarely the wall must face the eye, from 1 straight ahead to 0 at the cone's outline. Nearer
# to the outline, a small move of the head smears the picture.
_MIN_FACING = 0.6
_MIN_WIDTH_PX = 8
_CENTRES, _HALVINGS = 48, 14
_STEPS = np.linspace(0, 1, 13)
_OUTLINE = np.concatenate([grid(_STEPS, _STEPS[::12]), grid(_STEPS[::12], _STEPS).swapaxes(0, 1)])
_AXIS = np.array([0.0, 0.0, 1.0])


class ConeLayout:
    def __init__(self, profile: Profile, cone: Cone) -> None:
        self._profile, self._cone = profile, cone
        self.aspect = profile.picture.aspect or _ASPECT
        self._slope = math.tan(math.radians(cone.aperture_deg / 2))
        self._apex = (cone.gap_mm - cone.cutoff_mm) * _AXIS
        self._rim_mm = (cone.cutoff_mm + cone.height_mm) * self._slope
        self._eyes = np.array([astuple(viewer) for viewer in profile.viewers])
        self._check_viewers()
        self._headings = unit(self._eyes[:, :2])
        self.centre_mm, self.width_mm = self._place_picture()

    def trace(self, viewer: int, places: Doubles) -> Rays:
        points = self._points(viewer, places, np.array(self.centre_mm), np.array(self.width_mm))
        return self._follow(viewer, points)[0]

    def invert(self, places: FloatImage, owners: Owners) -> None:
        centre, size = np.array(self.centre_mm), np.array(self.width_mm)
        cameras = []
        for viewer, eye in enumerate(self._eyes):
            corner, right, down = self._points(viewer, np.eye(3, 2, -1), centre, size)
            cameras.append(np.linalg.inv(np.array([right - corner, down - corner, corner - eye]).T))
        to_mm = np.linalg.inv(pixel_matrix(self._profile)).astype(float)
        eyes, apex_z = self._eyes - self._apex, float(self._apex[2])
        invert_cone(to_mm, self._slope, apex_z, eyes, np.array(cameras), places, owners)

    def facts(self) -> dict[str, float]:
        """The viewing angle is the arc of the cone's wall that the first picture takes up."""
        normals = self.trace(0, _OUTLINE).normals
        assert normals is not None
        arc = 2 * math.acos((unit(normals[..., :2]) @ self._headings[0]).min())
        return {
            "picture_centre_mm": self.centre_mm,
            "floating_distance_mm": -(self.centre_mm - self._apex[2]) * self._slope,
            "viewing_angle_deg": math.degrees(arc),
            "cone_rim_diameter_mm": 2 * self._rim_mm,
        }

    def _points(self, viewer: int, places: Doubles, centres: Doubles, widths: Doubles) -> Doubles:
        """(..., 3) in the picture's plane. Centres and widths broadcast against the places."""
        middle = centres[..., None] * _AXIS
        right = np.array([self._headings[viewer, 1], -self._headings[viewer, 0], 0])
        down = np.cross(unit(self._eyes[viewer] - middle), right)
        sign = -1 if self._profile.picture.upside_down else 1
        offsets = sign * (places - 0.5) * widths[..., None]
        return middle + offsets[..., :1] * right + offsets[..., 1:] / self.aspect * down

    def _follow(self, viewer: int, points: Doubles) -> tuple[Rays, Doubles]:
        """The rays for points that an eye looks at, and where they meet the cone, or NaN."""
        eye, form = self._eyes[viewer] - self._apex, np.array([1, 1, -(self._slope**2)])
        sights = unit(points - self._eyes[viewer])
        a, b, c = sights**2 @ form, sights @ (form * eye), eye**2 @ form
        with np.errstate(invalid="ignore", divide="ignore"):
            hits = eye + sights * (c / (np.sqrt(b * b - a * c) - b))[..., None]
            normals = unit(hits * form)
            directions = -reflect(sights, normals)
            hits += self._apex
            sources = hits - directions * (hits[..., 2:] / directions[..., 2:])
        return Rays(sources[..., :2], directions, normals), hits

    def _fits(self, centres: Doubles, widths: Doubles) -> dict[str, Flags]:
        """Which of these pictures pass each test, keyed by what to change for one that fails."""
        cone, panel = self._cone, self._profile.panel
        half, axis = np.array(panel.size_mm) / 2, np.array([cone.axis_x_mm, cone.axis_y_mm])
        tests: dict[str, Flags] = {}
        for viewer, eye in enumerate(self._eyes):
            outline = _OUTLINE.reshape(-1, 2)
            points = self._points(viewer, outline, centres[:, None], widths[:, None])
            rays, hits = self._follow(viewer, points)
            name, heights = f"`viewers[{viewer}]`", hits[..., 2] - cone.gap_mm
            ahead = unit(np.append(self._headings[viewer], -self._slope)) @ (eye - self._apex)
            facing = rays.cosines * np.linalg.norm(eye - hits, axis=-1) / ahead
            on_cone = (heights >= 0) & (heights <= cone.height_mm) & (facing >= _MIN_FACING)
            tests[f"{name} sees no wall there; check `cone.height_mm`"] = on_cone
            tests[f"the light for {name} cannot come from the panel; check `cone.aperture_deg`"] = (
                rays.directions[..., 2] > 0
            )
            place = "`cone.axis_x_mm`, `cone.axis_y_mm` and `cone.gap_mm`"
            tests[f"the picture for {name} is off the panel; check {place}"] = (
                np.abs(rays.sources + axis) <= half
            ).all(-1)
            tests[f"{name} is too near to the direction of another"] = (
                rays.sources @ self._headings.T
            ).argmax(-1) == viewer
            if eye[2] < 0:
                crossings = eye + (hits - eye) * (eye[2] / (eye[2] - hits[..., 2:]))
                tests[f"the panel hides the cone from {name}; raise its `z_mm`"] = (
                    np.abs(crossings[..., :2] + axis) > half + panel.bezel_mm
                ).any(-1)
        return {fault: np.asarray(passed.all(-1)) for fault, passed in tests.items()}

    def _place_picture(self) -> tuple[float, float]:
        """Its centre and width: the widest that fits, unless the profile says."""
        picture, least = self._profile.picture, _MIN_WIDTH_PX * self._profile.panel.pitch_mm
        centres = self._centres() if picture.centre_mm is None else np.array([picture.centre_mm])
        low, high = np.full(len(centres), least), np.full(len(centres), 2 * self._rim_mm)
        possible = np.ones(len(centres), bool)
        for fault, passed in self._fits(centres, low).items():
            if not (possible := possible & passed).any():
                at = "" if picture.centre_mm is None else " at `picture.centre_mm`"
                raise BadInputError(f"no picture fits{at}: {fault}")
        for _ in range(_HALVINGS):
            middle = np.sqrt(low * high)
            fits = np.all(list(self._fits(centres, middle).values()), axis=0)
            low, high = np.where(fits, middle, low), np.where(fits, high, middle)
        best = np.argmax(low * possible)
        if picture.width_mm and picture.width_mm > low[best]:
            raise BadInputError(
                f"`picture.width_mm` is {picture.width_mm:g}, and at most {math.floor(low[best])} "
                "fits this cone, panel and `viewers`"
            )
        return float(centres[best]), picture.width_mm or float(low[best])

    def _centres(self) -> Doubles:
        """Heights to try. A cone may be far taller than the part of it that its panel lights."""
        reach = min(self._cone.height_mm, 2 * math.hypot(*self._profile.panel.size_mm))
        return self._cone.gap_mm + reach * np.linspace(0, 1, _CENTRES)

    def _check_viewers(self) -> None:
        for viewer, (x, y, z) in enumerate(self._eyes - self._apex):
            if math.hypot(x, y) <= max(self._rim_mm, abs(z) * self._slope):
                raise BadInputError(
                    f"`viewers[{viewer}]` must look at the cone's outer wall: at that `z_mm`, over "
                    f"{max(self._rim_mm, abs(z) * self._slope):.0f} mm from the axis"
                )
