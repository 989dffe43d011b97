"""A profile's warp table: what each pixel shows, how brightly and how finely."""

import numpy as np

from handloop.display.cone import ConeLayout
from handloop.display.flat import FloatingGhost, Ghost, Monitor
from handloop.display.profile import Profile
from handloop.display.rays import Layout, Owners, Rays, grid, to_pixels
from handloop.imaging.arrays import Doubles, FloatImage
from handloop.imaging.compiler import kernel
from handloop_types import WarpTable

# Gains and footprints change slowly over the picture, so they are traced on a grid. It is odd, to
# have a point at the centre.
SAMPLES = 97
CENTRE = SAMPLES // 2, SAMPLES // 2


def lay_out(profile: Profile) -> Layout:
    """Raises `BadInputError`, with the setting's name, for geometry that cannot work."""
    if profile.cone:
        return ConeLayout(profile, profile.cone)
    if profile.plate and profile.lens:
        return FloatingGhost(profile, profile.plate, profile.lens)
    return Ghost(profile, profile.plate) if profile.plate else Monitor(profile)


def sample_rays(layout: Layout, viewer: int) -> Rays:
    steps = np.linspace(0, 1, SAMPLES)
    return layout.trace(viewer, grid(steps, steps))


def compensation(profile: Profile, reflectance: Doubles) -> Doubles:
    """Factors on linear light that bring the samples down to the dimmest place and colour.

    Near Brewster's angle that would be black, so `min_brightness` sets a floor.
    """
    level = max(reflectance.min(), profile.mirror.min_brightness * reflectance[CENTRE].min())
    return level / np.maximum(reflectance, level)


def build_table(profile: Profile) -> WarpTable:
    layout, size = lay_out(profile), (profile.panel.height_px, profile.panel.width_px)
    places, owners = np.empty((*size, 2), np.float32), np.empty(size, np.int8)
    layout.invert(places, owners)
    samples = [_samples(profile, layout, viewer) for viewer in range(len(profile.viewers) or 1)]
    gains, footprints = np.zeros((*size, 3), np.float32), np.zeros(size, np.float32)
    _shade(np.array(samples, np.float32), owners, places, gains, footprints)
    return WarpTable(places, gains, footprints, layout.aspect)


def _samples(profile: Profile, layout: Layout, viewer: int) -> Doubles:
    """(SAMPLES, SAMPLES, 4) over the picture: three gains and a footprint."""
    rays = sample_rays(layout, viewer)
    gains = compensation(profile, rays.reflectance(profile)) ** (1 / profile.panel.gamma)
    pixels, step = to_pixels(profile, rays.sources), 1 / (SAMPLES - 1)
    slopes = np.gradient(pixels, step / layout.aspect, step, axis=(0, 1), edge_order=2)
    # Pixels to a content width, in the direction that has the fewest.
    density = np.linalg.svdvals(np.moveaxis(slopes, 0, -1))[..., 1]
    return np.dstack([gains * profile.calibration.brightness, 1 / np.maximum(density, 1)])


@kernel
def _shade(
    samples: FloatImage,
    owners: Owners,
    places: FloatImage,
    gains: FloatImage,
    footprints: FloatImage,
) -> None:
    """Look up each pixel's place in its viewer's samples, and clear the places of dark pixels."""
    last = samples.shape[1] - 1
    for row in range(owners.shape[0]):
        for column in range(owners.shape[1]):
            viewer = owners[row, column]
            x, y = places[row, column, 0] * last, places[row, column, 1] * last
            if not (viewer >= 0 and 0 <= x <= last and 0 <= y <= last):
                places[row, column, 0] = places[row, column, 1] = 0
                continue
            j, i = min(int(x), last - 1), min(int(y), last - 1)
            x, y = x - j, y - i
            for k in range(4):
                upper = (1 - x) * samples[viewer, i, j, k] + x * samples[viewer, i, j + 1, k]
                lower = (1 - x) * samples[viewer, i + 1, j, k] + x * samples[
                    viewer, i + 1, j + 1, k
                ]
                if k < 3:
                    gains[row, column, k] = upper + y * (lower - upper)
                else:
                    footprints[row, column] = upper + y * (lower - upper)
