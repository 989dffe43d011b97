"""The models that a kiosk shows when it is given none."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np
import trimesh
from numpy.typing import NDArray

Values = NDArray[np.float64]

_PALETTE = np.array(
    [[40, 220, 255], [70, 110, 255], [170, 80, 255], [255, 95, 184], [255, 190, 110]]
)


def built_in_shapes() -> dict[str, list[trimesh.Trimesh]]:
    return {
        "Trefoil": [_surface(_trefoil, 220, 24)],
        "Gyroscope": _gyroscope(),
        "Seashell": [_surface(_seashell, 360, 28)],
        "Crystal": [_crystal()],
    }


def _colours(shares: Values) -> NDArray[np.uint8]:
    stops = np.linspace(0, 1, len(_PALETTE))
    return np.stack([np.interp(shares, stops, each) for each in _PALETTE.T], -1).astype(np.uint8)


def _surface(
    shape: Callable[[Values, Values], tuple[Values, Values]], rows: int, columns: int
) -> trimesh.Trimesh:
    """`shape` maps two angles round a circle to points, and to their places in the palette."""
    along, around = np.mgrid[: rows + 1, : columns + 1].reshape(2, -1) * 2 * np.pi
    points, shares = shape(along / rows, around / columns)
    corners = np.arange(len(points)).reshape(rows + 1, -1)[:-1, :-1].reshape(-1, 1, 1)
    faces = corners + np.array([[0, 1, columns + 2], [0, columns + 2, columns + 1]])
    return trimesh.Trimesh(points, faces.reshape(-1, 3), vertex_colors=_colours(shares))


def _trefoil(along: Values, around: Values) -> tuple[Values, Values]:
    def path(t: Values) -> Values:
        x, y = np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t)
        return np.stack([x, -y, -1.2 * np.sin(3 * t)], -1)

    tangent = trimesh.unitize(path(along + 1e-4) - path(along - 1e-4))
    side = trimesh.unitize(np.cross(tangent, [0, 0, 1]))
    out = side * np.cos(around)[:, None] + np.cross(tangent, side) * np.sin(around)[:, None]
    return path(along) + 0.56 * out, 0.42 - 0.42 * np.cos(along)


def _seashell(along: Values, around: Values) -> tuple[Values, Values]:
    angle = 5 * along + 3.3
    size = np.exp(0.5 * (along - 2 * np.pi))
    tube = 0.85 * (1 + 0.035 * np.cos(60 * along))
    reach, height = 0.9 + tube * np.cos(around), 1.3 * tube * np.sin(around) - 2.6
    points = np.stack([reach * np.cos(angle), height, reach * np.sin(angle)], -1)
    return points * size[:, None], 1 - size


def _gyroscope() -> list[trimesh.Trimesh]:
    parts = [trimesh.creation.icosphere(3, 0.3, vertex_colors=_PALETTE[-1].astype(np.uint8))]
    for index, axis in enumerate([(1, 0, 0), (0, 1, 0.4), (1, -1, 0), (1, 0.6, 0)]):
        ring = trimesh.creation.torus(1 - 0.17 * index, 0.055, 96, 16)
        tilt = np.eye(4)
        tilt[:3, :3] = cv2.Rodrigues(0.4 * index * trimesh.unitize(axis))[0]
        ring.visual.vertex_colors = _PALETTE[index].astype(np.uint8)
        parts.append(ring.apply_transform(tilt))
    return parts


def _crystal() -> trimesh.Trimesh:
    core = trimesh.creation.icosahedron()
    tips = 1.9 * core.triangles_center
    sides = [
        (a, b, len(core.vertices) + face)
        for (a, b), face in zip(core.edges, core.edges_face, strict=True)
    ]
    points = np.vstack([0.85 * core.vertices, tips])
    shares = np.r_[np.full(len(core.vertices), 0.35), 0.5 - tips[:, 1] / 2.4]
    return trimesh.Trimesh(points, sides, vertex_colors=_colours(shares))
