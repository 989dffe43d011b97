from dataclasses import astuple, replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from ray_tracer import bounce, pixel_to_mm, reflected_share, seen_at
from scipy import ndimage

from handloop.display.content import calibration_pattern
from handloop.display.preview import Preview
from handloop.display.profile import Mirror, Viewer, load_profile
from handloop.display.renderer import Renderer
from handloop.display.warp import build_table, lay_out

PROTOTYPE, TABLET = load_profile("prototype"), load_profile("tablet-cone")
STORED = load_profile(str(Path(__file__).with_name("format-1.toml")))
THREE = Viewer(0, 500, 100), Viewer(-450, -200, 260), Viewer(600, -350, 20)
CONES = {
    "prototype": PROTOTYPE,
    "two viewers": TABLET,
    "three viewers": replace(TABLET, viewers=THREE),
    "calibrated": STORED,
}


def trace(profile, column, row):
    source, eyes = pixel_to_mm(profile, column, row), np.array(list(map(astuple, profile.viewers)))
    viewer = np.argmax(eyes[:, :2] @ source[:2] / np.hypot(*eyes[:, :2].T))
    return viewer, source, bounce(profile.cone, source, eyes[viewer]), eyes[viewer]


def place_seen(profile, layout, hit, eye):
    offset = seen_at(hit, eye, layout.centre_mm) / layout.width_mm * [1, layout.aspect]
    return 0.5 + (-offset if profile.picture.upside_down else offset)


def lit_pixels(table, count):
    lit = np.argwhere(table.gains.any(-1))
    return lit[np.random.default_rng(0).choice(len(lit), count)]


@pytest.mark.parametrize("profile", CONES.values(), ids=CONES)
def test_every_viewer_sees_a_rendered_grid_within_half_a_pixel(profile):
    table, layout = build_table(profile), lay_out(profile)
    size = np.array([600, round(600 / table.aspect)])
    dots = np.array(
        [(x, y) for x in np.linspace(0.04, 0.96, 7) for y in np.linspace(0.04, 0.96, 5)]
    )
    dots = (dots * size).astype(int)
    content = np.zeros(size[::-1], np.float32)
    content[dots[:, 1], dots[:, 0]] = 1
    content = cv2.GaussianBlur(content, None, 3)
    content = (content * 255 / content.max()).astype(np.uint8)
    panel = Renderer(table, *size).render(content)[..., 1]
    labels, count = ndimage.label(panel)
    found, errors = set(), []
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        row, column = ndimage.center_of_mass(panel[box] * (labels[box] == label))
        viewer, _, hit, eye = trace(profile, column + box[1].start, row + box[0].start)
        distances = np.hypot(*(dots + 0.5 - place_seen(profile, layout, hit, eye) * size).T)
        found.add((viewer, distances.argmin()))
        errors.append(distances.min())
    print(f"worst of {count} dots: {max(errors):.2f} px")
    assert count == len(found) == len(dots) * len(profile.viewers)
    assert max(errors) < 0.5


@pytest.mark.parametrize("profile", CONES.values(), ids=CONES)
def test_places_and_footprints_agree_with_the_tracer(profile):
    table, layout = build_table(profile), lay_out(profile)
    for row, column in lit_pixels(table, 20):
        here, right, below = (
            place_seen(profile, layout, *trace(profile, column + x, row + y)[2:])
            for x, y in [(0, 0), (0.1, 0), (0, 0.1)]
        )
        assert table.places[row, column] == pytest.approx(here, abs=1e-5)
        steps = 10 * np.array([right - here, below - here]) / [1, table.aspect]
        assert table.footprints[row, column] == pytest.approx(np.linalg.norm(steps, 2), rel=0.02)


@pytest.mark.parametrize("angle", [0, 30])
def test_white_reaches_the_eye_evenly_and_without_a_tint(angle):
    panel = replace(STORED.panel, polarisation_deg=angle)
    profile = replace(STORED, panel=panel, mirror=Mirror("glass", min_brightness=0.01))
    table, indices, plain, evened = build_table(profile), np.array([1.541, 1.544, 1.554]), [], []
    for row, column in lit_pixels(table, 30):
        path = trace(profile, column, row)[1:]
        plain.append(reflected_share(*path, indices, angle - 3))
        evened.append(plain[-1] * table.gains[row, column] ** panel.gamma)
    assert np.max(plain) / np.min(plain) > 1.2
    assert np.max(evened) / np.min(evened) < 1.005
    assert table.gains.max() == pytest.approx(profile.calibration.brightness, abs=0.02)


def test_a_panel_of_the_wrong_polarisation_is_not_dimmed_to_black():
    table = build_table(replace(STORED, panel=replace(STORED.panel, polarisation_deg=90)))
    centre = np.hypot(*(table.places - 0.5).T).T < 0.01
    assert (table.gains[centre] / 0.9).max() ** 2.4 > 0.39


def test_the_preview_shows_the_content_and_a_thick_wall_doubles_it():
    table = build_table(PROTOTYPE)
    pattern = calibration_pattern(table.aspect)
    panel = Renderer(table, *pattern.shape[1::-1]).render(pattern)

    def likeness(thickness_mm):
        seen = Preview(replace(PROTOTYPE, mirror=Mirror(thickness_mm=thickness_mm))).see(panel)
        wanted = cv2.resize(pattern, seen.shape[1::-1], interpolation=cv2.INTER_AREA)
        return np.corrcoef(seen.ravel(), wanted.ravel())[0, 1]

    assert likeness(0.01) > 0.95 > 0.9 > likeness(5)
