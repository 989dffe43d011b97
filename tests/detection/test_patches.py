import cv2
import numpy as np
import pytest

from handloop.detection.forest import descriptors as d
from handloop.detection.forest.saliency import CELL, OFF_PEAK, salient_patches, scale_saliency
from handloop.imaging.pyramid import Pyramid
from handloop.imaging.skin import SkinModel


def blotches(side, seed=0):
    small = np.random.default_rng(seed).integers(0, 256, (side // 8, side // 8, 3), np.uint8)
    return cv2.resize(small, (side, side), interpolation=cv2.INTER_CUBIC)


def describe(image, patches):
    return d.describe(Pyramid(image, SkinModel.load()), np.array(patches, np.float32))


def slow_saliency(grey, row, column):
    shares, entropies = [], []
    for reach in CELL * np.arange(1, 5):
        y, x = CELL * row, CELL * column
        patch = grey[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach]
        p = np.bincount(patch.ravel() // 16, minlength=16) / patch.size
        shares.append(p)
        entropies.append(-(p[p > 0] * np.log2(p[p > 0])).sum())
    return max(
        entropies[s - 1]
        * np.abs(shares[s - 1] - shares[s - 2]).sum()
        * s**2
        / (2 * s - 1)
        * (1 if entropies[s - 2] < entropies[s - 1] > entropies[s] else OFF_PEAK)
        for s in (2, 3)
    )


def test_saliency_equals_the_formula_with_plain_histograms():
    grey = np.ascontiguousarray(blotches(48)[..., 0])
    expected = [[slow_saliency(grey, row, column) for column in range(12)] for row in range(12)]
    np.testing.assert_allclose(scale_saliency(grey)[0], expected, rtol=1e-3)


@pytest.mark.parametrize("radius", [8, 16, 32])
def test_a_blob_is_salient_at_its_own_place_and_scale(radius):
    image = np.full((192, 192, 3), 40, np.uint8)
    cv2.circle(image, (96, 96), radius, (120, 150, 200), cv2.FILLED)
    patches = salient_patches(Pyramid(image, SkinModel.load()), 4)
    near = np.linalg.norm(patches[:, :2] - 96, axis=1) <= radius / 2
    assert (near & (patches[:, 2] >= radius) & (patches[:, 2] <= 2 * radius)).any()


def test_a_blank_picture_has_no_patches():
    assert len(salient_patches(Pyramid(np.zeros((64, 64, 3), np.uint8), SkinModel.load()), 9)) == 0


def test_there_are_763_values_and_each_histogram_counts_its_cell():
    values, _ = describe(blotches(96), [[48, 48, 12]])
    cells = values[0, : d.RETINA].reshape(d.CELLS, d.PER_CELL)
    assert d.LENGTH == 763
    assert (cells[:, : d.ORIENTATION].reshape(9, 4, 16).sum(axis=2) == 36).all()
    assert not values[0, d.ZERO :].any()


@pytest.mark.parametrize(("degrees", "scale"), [(90, 1), (180, 1), (45, 1), (0, 2)])
def test_every_descriptor_survives_turning_and_scaling(degrees, scale):
    same, other, turns = [], [], []
    for seed in range(20):
        image = blotches(128, seed)
        warp = cv2.getRotationMatrix2D((63.5, 63.5), -degrees, scale)
        first, angle = describe(image, [[64, 64, 12], [30, 30, 12]])
        moved, turned = describe(cv2.warpAffine(image, warp, (128, 128)), [[64, 64, 12 * scale]])
        gaps = np.abs(first.astype(int) - moved)[:, : d.LENGTH]
        cells = gaps[:, : d.RETINA].reshape(2, d.CELLS, d.PER_CELL).sum(axis=1)
        starts = [d.HUE, d.GY, d.WR, d.TEXTURE, d.ORIENTATION, d.MEAN_SKIN]
        parts = np.column_stack([np.add.reduceat(cells, starts, 1), gaps[:, d.RETINA :].sum(1)])
        same.append(parts[0])
        other.append(parts[1])
        turns.append(np.cos(turned[0] - angle[0] - np.radians(degrees)))
    assert np.median(turns) > 0.98
    assert (np.median(same, axis=0) < 0.55 * np.median(other, axis=0)).all()
