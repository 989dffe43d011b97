from dataclasses import replace

import numpy as np
import pytest

from handloop.display.optics import fresnel
from handloop.display.profile import Lens, Mirror, Viewer, load_profile
from handloop.display.report import design_report
from handloop.display.warp import lay_out

GHOST, FLOATING = load_profile("ghost"), load_profile("fresnel")
TABLE_6_2 = {
    "glass": [10.16, 10.24, 10.47],
    "acrylic": [9.03, 9.11, 9.32],
    "polycarbonate": [11.12, 11.32, 11.79],
}


@pytest.mark.parametrize("material", TABLE_6_2)
def test_reflectance_reproduces_the_thesis(material):
    light = design_report(replace(GHOST, mirror=Mirror(material)))["viewers[0]"]
    assert light["reflectance_percent"] == pytest.approx(TABLE_6_2[material], abs=0.016)


@pytest.mark.parametrize(("focal_mm", "angle"), [(1680, 7.15), (840, 14.25), (420, 28.07)])
def test_viewing_angles_reproduce_the_thesis(focal_mm, angle):
    profile = replace(FLOATING, lens=Lens(focal_mm, 840), viewers=(Viewer(0, 20_000, 200),))
    figures = design_report(profile)["display"]
    assert figures["viewing_angle_deg"] == pytest.approx(angle, abs=0.01)
    assert figures["floating_distance_mm"] == 2 * focal_mm


def test_the_ghost_image_leaves_plastic_for_air():
    light = design_report(GHOST)["viewers[0]"]
    assert light["ghost_image_percent"][1] == pytest.approx(8.90, abs=0.01)
    inside = np.arcsin(np.sin(np.pi / 4) / 1.59)
    assert light["ghost_shift_mm"] == pytest.approx(2 * 2 * np.tan(inside) * np.cos(np.pi / 4))


def test_turning_the_polariser_costs_most_of_the_light():
    turned = replace(GHOST, panel=replace(GHOST.panel, polarisation_deg=90))
    s, p = (design_report(one)["viewers[0]"]["reflectance_percent"][1] for one in (GHOST, turned))
    assert s / p == pytest.approx(8.8, abs=0.05)
    assert fresnel("polycarbonate", np.cos(np.radians(57.8)))[1, 1] < 1e-6


def test_rays_through_the_lens_meet_the_eye():
    eye = np.array([60, 4000, 150])
    profile = replace(FLOATING, lens=Lens(420, 840, 900), viewers=(Viewer(*eye),))
    layout = lay_out(profile)
    rays = layout.trace(0, np.array([0.1, 0.2]))
    # Unfolded at the plate, the panel stands 900 mm behind the lens, and its y is the height.
    slopes = rays.directions[:2] / rays.directions[2]
    at_lens = rays.sources + 900 * slopes
    slopes = slopes - at_lens / 420
    assert at_lens + slopes * (4000 - 700) == pytest.approx([60, 150 - 200])
    floating = at_lens + slopes * layout.facts()["floating_distance_mm"]
    assert floating / layout.width_mm == pytest.approx([-0.4, 0.3 / layout.aspect])
