"""A forward ray tracer that shares no code with the product: panel, cone, eye.

Light takes the shortest path by way of the mirror, so this searches the wall for it. Vectors for
the electric field are carried along explicitly.
"""

import numpy as np
from scipy.optimize import least_squares


def normalised(vector):
    return vector / np.linalg.norm(vector)


def pixel_to_mm(profile, column, row):
    panel, cone, fix = profile.panel, profile.cone, profile.calibration
    pitch = panel.diagonal_in * 25.4 / np.hypot(panel.width_px, panel.height_px)
    x = (column + 0.5 - fix.offset_x_px - panel.width_px / 2) * pitch - cone.axis_x_mm
    y = (row + 0.5 - fix.offset_y_px - panel.height_px / 2) * pitch - cone.axis_y_mm
    point = complex(x, y) * np.exp(-1j * np.radians(fix.rotation_deg)) / fix.scale
    return np.array([point.real, point.imag, 0])


def bounce(cone, source, eye):
    """Where light from a point of the panel meets the wall on its way to the eye."""
    slope = np.tan(np.radians(cone.aperture_deg / 2))

    def wall(angle, z):
        radius = (z - cone.gap_mm + cone.cutoff_mm) * slope
        return np.array([radius * np.cos(angle), radius * np.sin(angle), z])

    def path_slopes(at):
        hit = wall(*at)
        pull = normalised(hit - source) + normalised(hit - eye)
        return [
            pull @ normalised(wall(*(at + step)) - wall(*(at - step))) for step in np.eye(2) / 99
        ]

    start = np.arctan2(*(normalised(source[:2]) + normalised(eye[:2]))[::-1])
    found = least_squares(path_slopes, [start, np.hypot(*source[:2])], method="lm")
    assert found.cost < 1e-14
    assert cone.gap_mm - 0.1 <= found.x[1] <= cone.gap_mm + cone.height_mm + 0.1
    return wall(*found.x)


def seen_at(hit, eye, centre_mm):
    """Rightwards and downwards, in mm at the axis, for an upright camera aimed at the centre."""
    view = np.array([0, 0, centre_mm]) - eye
    forward = normalised(view)
    up = normalised(np.array([0, 0, 1]) - forward[2] * forward)
    right = np.cross(up, forward)  # the axes are left-handed
    sight = hit - eye
    return np.array([sight @ right, -sight @ up]) / (sight @ forward) * np.linalg.norm(view)


def reflected_share(source, hit, eye, index, polariser_deg):
    ray = normalised(hit - source)
    normal = normalised(normalised(eye - hit) - ray)
    incidence = np.arccos(-ray @ normal)
    refraction = np.arcsin(np.sin(incidence) / index)
    s = np.sin(incidence - refraction) / np.sin(incidence + refraction)
    p = np.tan(incidence - refraction) / np.tan(incidence + refraction)
    axis = np.array([np.cos(np.radians(polariser_deg)), np.sin(np.radians(polariser_deg)), 0])
    field, across = normalised(axis - (axis @ ray) * ray), normalised(np.cross(ray, normal))
    return (s * (field @ across)) ** 2 + (p * (field @ np.cross(ray, across))) ** 2
