"""Natural neighbours of scattered points, and how much each counts (thesis 3.2, fig. 3.4)."""

import cv2
import numpy as np

from handloop.imaging.arrays import Floats, Ints
from handloop.imaging.compiler import kernel

# The Voronoi edge of a pair on the hull has no end. Each half of any edge is cut to this many
# times the pair's distance.
MAX_HALF_EDGE = 1.0


def natural_neighbours(points: Ints, width: int, height: int) -> tuple[Ints, Floats]:
    """The Delaunay edges of distinct points in a picture of the given size.

    Returns:
        (E, 2) indices of each pair, and (E,) non-Sibsonian weights: the length of the Voronoi
        edge between the two over their distance. Points all on one line have no neighbours.
    """
    mesh = cv2.Subdiv2D((0, 0, width, height))
    mesh.insert(points.astype(np.float32))
    triangles = np.asarray(mesh.getTriangleList(), np.float32).reshape(-1, 6)
    return _weighted_edges(triangles, points, width, height)


@kernel
def _weighted_edges(
    triangles: Floats, points: Ints, width: int, height: int
) -> tuple[Ints, Floats]:
    index_at = np.empty((height, width), np.int32)
    for i in range(len(points)):
        index_at[points[i, 1], points[i, 0]] = i
    # The edges met so far, as one linked list for each lower-numbered end.
    latest = np.empty(len(points), np.int32)
    latest.fill(-1)
    earlier = np.empty(3 * len(triangles), np.int32)
    edges = np.empty((3 * len(triangles), 2), np.int32)
    weights = np.empty(3 * len(triangles), np.float32)
    count = 0
    for t in range(len(triangles)):
        for k in range(0, 6, 2):
            x, y = triangles[t, k], triangles[t, k + 1]
            ax, ay = triangles[t, (k + 2) % 6], triangles[t, (k + 3) % 6]
            bx, by = triangles[t, (k + 4) % 6], triangles[t, (k + 5) % 6]
            a, b = index_at[int(ay), int(ax)], index_at[int(by), int(bx)]
            # From the edge's middle to the circumcentre is half the cotangent of the far angle.
            dot = (ax - x) * (bx - x) + (ay - y) * (by - y)
            cross = abs((ax - x) * (by - y) - (ay - y) * (bx - x))
            half = min(dot / (2 * cross + 1e-6), MAX_HALF_EDGE)
            a, b = min(a, b), max(a, b)
            edge = latest[a]
            while edge >= 0 and edges[edge, 1] != b:
                edge = earlier[edge]
            if edge < 0:
                edges[count, 0], edges[count, 1] = a, b
                weights[count] = half + MAX_HALF_EDGE
                earlier[count], latest[a] = latest[a], count
                count += 1
            else:
                weights[edge] += half - MAX_HALF_EDGE
    for edge in range(count):
        weights[edge] = max(weights[edge], 0.0)
    return edges[:count], weights[:count]
