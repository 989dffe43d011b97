"""The figures by which to judge a design before building it."""

import math

import numpy as np

from handloop.display.optics import fresnel, ghost_shift_mm
from handloop.display.profile import Profile
from handloop.display.rays import Layout
from handloop.display.warp import CENTRE, compensation, lay_out, sample_rays

Figures = dict[str, float | list[float]]


def design_report(profile: Profile) -> dict[str, Figures]:
    """Figures for the display, and for each viewer. A list is red, green and blue."""
    layout = lay_out(profile)
    sizes: Figures = {
        "pixel_pitch_mm": profile.panel.pitch_mm,
        "picture_width_mm": layout.width_mm,
        "picture_height_mm": layout.width_mm / layout.aspect,
    }
    viewers = {f"viewers[{n}]": _light(profile, layout, n) for n in range(len(profile.viewers))}
    return {"display": sizes | layout.facts()} | viewers


def _light(profile: Profile, layout: Layout, viewer: int) -> Figures:
    """At the picture's centre, as percentages of the panel's own light, unless named otherwise."""
    rays, mirror = sample_rays(layout, viewer), profile.mirror
    reflectance, cosine = rays.reflectance(profile), float(rays.cosines[CENTRE])
    evened = reflectance * compensation(profile, reflectance)
    s, p = 100 * fresnel(mirror.material, cosine)
    return {
        "incidence_deg": math.degrees(math.acos(cosine)),
        "reflectance_percent": (100 * reflectance[CENTRE]).tolist(),
        "reflectance_s_percent": s.tolist(),
        "reflectance_p_percent": p.tolist(),
        "ghost_image_percent": (100 * rays.reflectance(profile, ghost=True)[CENTRE]).tolist(),
        "ghost_shift_mm": ghost_shift_mm(mirror.material, mirror.thickness_mm, rays.cosines)[
            CENTRE
        ],
        "compensated_percent": 100 * np.mean(evened[CENTRE]),
        "evenness_before": reflectance.min() / reflectance.max(),
        "evenness_after": evened.min() / evened.max(),
    }
