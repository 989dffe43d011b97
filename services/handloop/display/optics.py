"""How much light a clear sheet reflects, and what a thin lens does with it."""

import math

import numpy as np

from handloop.display.profile import Material
from handloop.imaging.arrays import Doubles

# For red (625 nm), green (550 nm) and blue (440 nm), from table 6.1 of the thesis.
INDICES: dict[Material, Doubles] = {
    "glass": np.array([1.541, 1.544, 1.554]),
    "acrylic": np.array([1.493, 1.496, 1.505]),
    "polycarbonate": np.array([1.581, 1.590, 1.610]),
}


def fresnel(material: Material, cosines: Doubles | float) -> Doubles:
    """One surface's reflectance, (2, ..., 3): s then p, by cosine of incidence, by colour."""
    squared, outside = INDICES[material] ** 2, np.asarray(cosines)[..., None]
    inside = np.sqrt(squared - 1 + outside**2)
    return np.stack(
        [((one - inside) / (one + inside)) ** 2 for one in (outside, squared * outside)]
    )


def second_reflection(reflectance: Doubles) -> Doubles:
    """The ghost image off the back surface. All three crossings have the same reflectance."""
    return reflectance * (1 - reflectance) ** 2


def ghost_shift_mm(material: Material, thickness_mm: float, cosines: Doubles) -> Doubles:
    """How far to the side of the picture its ghost lies, in green."""
    sines = np.sqrt(np.maximum(1 - cosines**2, 0))
    return 2 * thickness_mm * sines * cosines / np.sqrt(INDICES[material][1] ** 2 - sines**2)


def polarised_shares(directions: Doubles, normals: Doubles, angle_deg: float | None) -> Doubles:
    """The shares of s and of p in rays from the panel, (2, ..., 1).

    Args:
        directions: (..., 3) unit vectors along the rays.
        normals: (..., 3) of the mirror where they meet it.
        angle_deg: Of the panel's polariser, from x towards y. None for unpolarised light.
    """
    share = np.full(directions.shape[:-1], 0.5)
    if angle_deg is not None:
        axis = np.array([math.cos(math.radians(angle_deg)), math.sin(math.radians(angle_deg)), 0])
        across = np.cross(directions, normals)
        # A slanted ray carries only the part of the polariser's axis that is square to it.
        whole = np.vecdot(across, across) * (1 - (directions @ axis) ** 2)
        share = (across @ axis) ** 2 / np.maximum(whole, 1e-12)
    return np.stack([share, 1 - share])[..., None]


def image_distance_mm(focal_mm: float, object_mm: float) -> float:
    return focal_mm * object_mm / (object_mm - focal_mm)


def viewing_angle_deg(aperture_mm: float, image_width_mm: float, image_mm: float) -> float:
    """Within which all of a lens's real image shows (thesis ch. 6, eq. 3.1, for any distance)."""
    return 2 * math.degrees(math.atan((aperture_mm - image_width_mm) / (2 * image_mm)))
