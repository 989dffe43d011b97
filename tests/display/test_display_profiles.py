import re
from dataclasses import astuple
from pathlib import Path

import pytest

from handloop.display.profile import load_profile, parse_profile, shipped_profiles
from handloop.display.warp import lay_out
from handloop_types import BadInputError


def test_stored_profiles_of_format_1_keep_their_meaning():
    profile = load_profile(str(Path(__file__).with_name("format-1.toml")))
    assert astuple(profile.panel) == (800, 600, 21.5, 12, 45, 2.4)
    assert astuple(profile.mirror) == ("glass", 1.5, 0.4)
    assert astuple(profile.cone) == (200, 84, 20, 3, 10, -30)
    assert astuple(profile.picture) == (1.25, 70, 80, True)
    assert astuple(profile.calibration) == (4, -2.5, 3, 1.02, 0.9)
    floating = parse_profile(
        "format = 1\nplate = {height_mm = 200}\nviewers = [{x_mm = 0, y_mm = 3000, z_mm = 200}]\n"
        "lens = {focal_mm = 400, aperture_mm = 900, distance_mm = 1200}"
    )
    assert lay_out(floating).width_mm == pytest.approx(531.3 / 2, abs=0.1)


def test_the_prototype_has_the_pitch_of_its_table():
    assert load_profile("prototype").panel.pitch_mm == pytest.approx(0.270, abs=5e-4)


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("monitor", "format = 1", "format = 2\nhologram = true", "`format` is 2"),
        ("monitor", "format = 1", "", "format"),
        ("monitor", "width_px", "widht_px", "did you mean `width_px`"),
        ("monitor", "1920\nheight_px = 1080", "8000\nheight_px = 8000", "panel.width_px"),
        ("monitor", "= 24", "= nan", "panel.diagonal_in"),
        ("monitor", "= 24", "= " + "[" * 5000, "not valid TOML"),
        ("monitor", "= 24", "= 24\n[calibration]\nscale = 0", "calibration.scale"),
        ("monitor", "= 24", "= 24\n[picture]\nwidth_mm = 600", "at most 531"),
        ("ghost", "height_mm = 170", "height_mm = 100", "plate.height_mm"),
        ("ghost", "y_mm = 1200", "y_mm = -1200", "viewers[0]"),
        ("ghost", "polycarbonate", "cheese", "mirror.material"),
        ("fresnel", "= 840", "= 840\ndistance_mm = 420", "lens.distance_mm"),
        ("fresnel", "= 840", "= 400", "lens.aperture_mm"),
        ("fresnel", "= 2500", "= 1000", "viewers[0].y_mm"),
        ("fresnel", "x_mm = 0", "x_mm = 900", "sees only part"),
        ("prototype", "y_mm = 1000", "y_mm = 100", "viewers[0]"),
        ("prototype", "z_mm = -50", "z_mm = 1500", "z_mm"),
        ("prototype", "z_mm = -50", "z_mm = -900", "viewers[0]"),
        ("prototype", "-183.05", "400", "cone.axis_y_mm"),
        ("prototype", "= 90", "= 180", "cone.aperture_deg"),
        ("tablet-cone", "aspect = 1", "width_mm = 300", "picture.width_mm"),
        ("tablet-cone", "aspect = 1", "centre_mm = 300", "picture.centre_mm"),
        ("tablet-cone", "y_mm = -500", "y_mm = 700", "viewers[1]"),
    ],
    ids=lambda value: value[:20],
)
def test_an_impossible_profile_names_its_setting(name, old, new, named):
    with pytest.raises(BadInputError, match=re.escape(named)) as caught:
        lay_out(parse_profile(shipped_profiles()[name].replace(old, new)))
    assert "\n" not in str(caught.value)
