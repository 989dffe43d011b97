"""Each compiled step against a slow, obvious version or another library's."""

import cv2
import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph
from scipy.spatial import Delaunay, Voronoi
from scipy.spatial.distance import cdist

from handloop.flow import clusters, corners, matching, regulariser
from handloop.flow.focus import on_object
from handloop.flow.neighbours import natural_neighbours
from handloop.flow.subpixel import refine
from handloop.flow.vetting import Standard
from handloop.flow.window import smooth_grey
from handloop.imaging.texture import cs_lbp_codes


def noise(*shape, seed=0, blur=0.0):
    values = np.random.default_rng(seed).random(shape, np.float32)
    if blur:
        values = cv2.GaussianBlur(values, (0, 0), blur)
    return (255 * (values - values.min()) / np.ptp(values)).astype(np.uint8)


def ints(values):
    return np.array(values, np.int32)


def scattered(count=60, side=1000):
    return np.random.default_rng(1).integers(0, side, (count, 2), np.int32)


@pytest.mark.parametrize("box", [(5, 6, 50, 20), (-10, -10, 70, 50), (59, 39, 70, 50)])
def test_a_window_is_the_smoothed_grey_of_the_edge_padded_picture(box):
    image = noise(40, 60, 3)
    grey = np.pad(image @ [0.25, 0.5, 0.25], 20, mode="edge")
    x0, y0, x1, y1 = np.add(box, 20)
    expected = cv2.GaussianBlur(grey, (3, 3), 0)[y0:y1, x0:x1]
    assert np.abs(smooth_grey(image, *box) - expected).max() <= 0.5


def test_corners_and_scores_are_those_of_opencv_fast():
    grey = noise(60, 90, blur=1.0)
    scores = corners.fast_scores(grey)
    everything = cv2.FastFeatureDetector_create(10, False).detect(grey)
    found = np.argwhere(scores[3:-3, 3:-3] > 10)[:, ::-1] + 3
    assert set(map(tuple, found.tolist())) == {corner.pt for corner in everything}
    strongest = cv2.FastFeatureDetector_create(10, True).detect(grey)
    assert len(strongest) > 20
    for corner in strongest:
        assert scores[int(corner.pt[1]), int(corner.pt[0])] == corner.response + 1


def test_peaks_are_local_maxima_and_a_tie_goes_to_the_first():
    scores = noise(30, 50) // 32
    expected = [
        [x, y, scores[y, x]]
        for y in range(4, 26)
        for x in range(4, 46)
        if scores[y - 1 : y + 2, x - 1 : x + 2].argmax() == 4
        and scores[y, x] > corners.MIN_THRESHOLD
    ]
    assert corners.local_peaks(scores, 4).tolist() == expected


def test_thresholds_are_interpolated_between_block_centres():
    peaks = ints([[x, y, 20] for y in range(32) for x in range(48)])
    thresholds = np.array([[5.1, 40.3, 10.7], [30.9, 7.7, 25.3]], np.float32)
    shift = np.array([[1, 0, -8], [0, 1, -8]]) / corners.BLOCK_PX
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = cv2.warpAffine(thresholds, shift, (48, 32), None, flags, cv2.BORDER_REPLICATE)
    found = [corners._threshold_at(thresholds, x, y) for x, y, _ in peaks.tolist()]
    assert np.allclose(found, expected.ravel(), atol=1e-3)


def test_a_dim_half_gets_as_many_corners_as_a_bright_half():
    grey = noise(96, 192, blur=1.2)
    grey[:, 96:] //= 5
    peaks = corners.local_peaks(corners.fast_scores(grey), 4)
    points = corners.select_corners(peaks, 0, 0, corners.fresh_thresholds(192, 96), 2.0)
    for half in (points[:, 0] < 96, points[:, 0] >= 96):
        assert 36 * 1.4 <= half.sum() <= 36 * 2.8


def test_corners_that_changed_are_preferred_and_then_those_in_the_middle():
    before = noise(60, 60)
    after = before.copy()
    points = ints([[12, 12], [22, 30], [30, 30], [38, 30]])
    assert on_object(before, after, points, (0, 0), 1).tolist() == [[30, 30]]
    after[28:33, 36:41] ^= 128
    assert on_object(before, after, points, (0, 0), 2).tolist() == [[38, 30], [30, 30]]


@pytest.mark.parametrize("codes", [noise(21, 47) % 16, np.full((12, 12), 15, np.uint8)])
def test_cells_count_the_codes_in_six_by_six_pixels(codes):
    cells = matching.cell_histograms(codes)
    assert cells.shape == (codes.shape[0] // 2 - 2, codes.shape[1] // 2 - 2, 16)
    for y, x in np.ndindex(cells.shape[:2]):
        counts = np.bincount(codes[2 * y : 2 * y + 6, 2 * x : 2 * x + 6].ravel(), minlength=16)
        assert cells[y, x].tolist() == [*counts[::2], *counts[1::2]]


def slow_descriptor(grey, x, y):
    x, y = x // 2 * 2 - 8, y // 2 * 2 - 8
    patch = cs_lbp_codes(grey, matching.FLAT_THRESHOLD)[y : y + 18, x : x + 18]
    cells = patch.reshape(3, 6, 3, 6).swapaxes(1, 2).reshape(9, 36)
    return np.concatenate([np.bincount(cell, minlength=16) for cell in cells])


def test_a_match_costs_its_descriptor_distance_plus_its_length():
    before, after = noise(50, 50, blur=1.5), noise(70, 74, seed=1, blur=1.5)
    points = ints([[10, 10], [39, 39], [25, 14]])
    vectors, costs = matching.Matcher(before, after, points, (12, 6)).unaided
    for point, vector, cost in zip(points, vectors, costs, strict=True):
        gap = slow_descriptor(before, *point) - slow_descriptor(after, *(point + vector + (12, 6)))
        assert cost == pytest.approx(np.abs(gap).sum() + matching.LENGTH_COST * np.hypot(*vector))


def test_neighbours_settle_an_ambiguous_match_but_do_not_overrule_a_clear_one():
    point, expected = ints([[40, 40]]), ints([[12, 0]])
    tiles = np.tile(noise(12, 12, blur=1.0), (7, 7))
    matcher = matching.Matcher(tiles, tiles, point, (0, 0))
    assert matcher.unaided[0].tolist() == [[0, 0]]
    assert matcher.near(expected)[0].tolist() == [[12, 0]]
    unique = noise(84, 84, blur=1.0)
    assert matching.Matcher(unique, unique, point, (0, 0)).near(expected)[0].tolist() == [[0, 0]]


def test_weights_are_voronoi_edge_length_over_distance():
    points = scattered()
    edges, weights = natural_neighbours(points, 1000, 1000)
    found = dict(zip(map(tuple, edges.tolist()), weights, strict=True))
    diagram = Voronoi(points)
    assert len(found) == len(edges)
    assert set(found) <= {tuple(sorted(pair)) for pair in diagram.ridge_points.tolist()}
    assert ((weights >= 0) & (weights <= 2)).all()
    compared = 0
    for pair, ridge in zip(diagram.ridge_points, diagram.ridge_vertices, strict=True):
        ends, apart = diagram.vertices[ridge], np.linalg.norm(np.subtract(*points[pair]))
        if -1 not in ridge and np.linalg.norm(ends - points[pair].mean(0), axis=1).max() < apart:
            expected = np.linalg.norm(np.subtract(*ends)) / apart
            assert found[tuple(sorted(pair))] == pytest.approx(expected, abs=1e-3)
            compared += 1
    assert compared > 80


@pytest.mark.parametrize("points", [[[3, 3]], [[3, 3], [9, 9]], [[1, 5], [4, 5], [9, 5]]])
def test_points_on_one_line_have_no_neighbours_and_a_cluster_each(points):
    edges, _ = natural_neighbours(ints(points), 20, 20)
    assert edges.shape == (0, 2)
    assert len(set(clusters.cluster_labels(ints(points), edges))) == len(points)


def test_clusters_are_the_spanning_tree_cut_at_its_long_edges():
    points = scattered()
    distances = cdist(points, points)
    tree = np.argwhere(csgraph.minimum_spanning_tree(distances).toarray()).tolist()

    def beyond(node, came_from, hops):
        onward = [a + b - node for a, b in tree if node in (a, b) and came_from not in (a, b)]
        further = [d for other in onward if hops > 1 for d in beyond(other, node, hops - 1)]
        return [distances[node, other] for other in onward] + further

    def fits(a, b):
        near = beyond(a, b, 3)
        return len(near) < 2 or distances[a, b] <= np.mean(near) + 1.5 * np.std(near)

    kept = np.array([(a, b) for a, b in tree if fits(a, b) and fits(b, a)])
    count, expected = csgraph.connected_components(
        coo_array((np.ones(len(kept)), kept.T), (60, 60))
    )
    labels = clusters.cluster_labels(points, natural_neighbours(points, 1000, 1000)[0])
    assert 3 < count < 40
    assert np.array_equal(labels[:, None] == labels, expected[:, None] == expected)


def test_the_median_is_the_neighbour_nearest_to_the_others_by_weight():
    rng, points = np.random.default_rng(2), scattered()
    edges, weights = natural_neighbours(points, 1000, 1000)
    vectors, labels = rng.integers(-30, 30, (60, 2), np.int32), rng.integers(0, 2, 60, np.int32)
    costs = rng.uniform(0, 300, 60).astype(np.float32)
    medians = regulariser.neighbour_medians(vectors, costs, edges, weights, labels)
    for i in range(60):
        touching = (edges == i).any(axis=1)
        others = edges[touching].sum(axis=1) - i
        shares = np.where(labels[others] == labels[i], 1, regulariser.ACROSS_CLUSTERS)
        votes = shares * weights[touching] / (1 + costs[others])
        totals = cdist(vectors[others], vectors[others], "cityblock") @ votes
        assert medians[i].tolist() == vectors[others[totals.argmin()]].tolist()


def test_refinement_finds_a_fraction_of_a_pixel_whatever_the_gain():
    before = noise(60, 60, blur=1.5)
    moved = cv2.warpAffine(before, np.array([[1, 0, 3.3], [0, 1, -1.6]]), (60, 60))
    points = scattered(20, 30) + 15
    guesses = np.tile(ints([4, -2]), (20, 1))
    vectors, likeness = refine(before, (0.5 * moved + 60).astype(np.uint8), points, guesses, 0, 0)
    assert np.abs(vectors - (3.3, -1.6)).mean() < 0.06
    assert likeness.min() > 0.97


def test_refinement_leaves_a_guess_outside_the_picture_alone():
    grey = noise(40, 40, blur=1.5)
    vectors, likeness = refine(grey, grey, ints([[20, 20]]), ints([[30, 0]]), 0, 0)
    assert (vectors.tolist(), likeness.tolist()) == ([[30, 0]], [0])


def test_a_vector_needs_like_patches_and_neighbours_that_agree():
    points = scattered(20, 60)
    triangles = Delaunay(points).simplices
    edges = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    vectors, likeness = np.ones((20, 2), np.float32), np.ones(20, np.float32)
    vectors[3], likeness[7] = (9, 9), 0.5
    kept = Standard(0.8, 1, 1.0).met_by(points, vectors, likeness, edges)
    assert np.flatnonzero(~kept).tolist() == [3, 7]
