"""Models and pictures, read here and handed to the page ready to draw."""

from __future__ import annotations

import mimetypes
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
import trimesh
from natsort import natsorted

from handloop_client.camera.pacing import shrunk
from handloop_client.files import check_file
from handloop_client.kiosk.shapes import built_in_shapes
from handloop_client.stills import read_image
from handloop_types import BadInputError

MODEL_SUFFIXES = (".glb", ".gltf", ".obj", ".stl")
MAX_TRIANGLES = 1_000_000
_MAX_PICTURE_SIDE = 2560
_CREASE = np.cos(np.radians(22))  # a face that leans further from its corner keeps a sharp edge
_UNPAINTED = (110, 200, 255)


@dataclass(frozen=True)
class Exhibit:
    name: str
    kind: Literal["model", "picture"]
    data: bytes
    """A JPEG, or float32 position, normal and colour for each corner of each triangle."""


def load_exhibits(paths: Sequence[Path]) -> list[Exhibit]:
    """The built-in shapes if there is no path. A folder stands for its models and pictures."""
    if not paths:
        return [Exhibit(name, "model", _packed(parts)) for name, parts in built_in_shapes().items()]
    return [_load(file) for path in paths for file in _files(path)]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in natsorted(path.glob("[!.]*"))
        if _is_model(file) or (mimetypes.guess_type(file.name)[0] or "").startswith("image/")
    ]
    if not found:
        raise BadInputError(f"{path} holds no picture, and no {', '.join(MODEL_SUFFIXES)} file")
    return found


def _is_model(path: Path) -> bool:
    return path.suffix.lower() in MODEL_SUFFIXES


def _load(path: Path) -> Exhibit:
    name = os.fsencode(path.stem).decode(errors="replace")
    if not _is_model(path):
        image = shrunk(read_image(path), _MAX_PICTURE_SIDE)
        return Exhibit(name, "picture", cv2.imencode(".jpg", image)[1].tobytes())
    check_file(path)
    try:
        parts = [
            part for part in trimesh.load_scene(path).dump() if isinstance(part, trimesh.Trimesh)
        ]
        return Exhibit(name, "model", _packed(parts))
    except Exception as error:  # trimesh's readers raise many types on damaged data
        raise BadInputError(f"{path} is not a usable model: {error}") from error


def _packed(meshes: Iterable[trimesh.Trimesh]) -> bytes:
    """Centred, and scaled to fit the unit sphere."""
    meshes = [mesh for mesh in meshes if len(mesh.faces)]
    if not 0 < (triangles := sum(len(mesh.faces) for mesh in meshes)) <= MAX_TRIANGLES:
        raise BadInputError(
            f"it must have from 1 to {MAX_TRIANGLES:,} triangles, not {triangles:,}"
        )
    corners = np.vstack([np.dstack([m.triangles, _normals(m), _colours(m)]) for m in meshes])
    points = corners[..., :3]
    points -= (points.min(axis=(0, 1)) + points.max(axis=(0, 1))) / 2
    if not 0 < (radius := np.linalg.norm(points, axis=2).max()) < np.inf:
        raise BadInputError("its corners must be finite numbers, and not all in one place")
    points /= radius
    return corners.astype("<f4").tobytes()


def _normals(mesh: trimesh.Trimesh) -> Any:
    """(faces, 3, 3). trimesh's own smoothing needs SciPy, which a small device may not have."""
    flat = mesh.face_normals[:, None]
    sums = np.zeros((len(mesh.vertices), 3))
    np.add.at(sums, mesh.faces, flat * mesh.face_angles[..., None])
    smooth = trimesh.unitize(sums)[mesh.faces]
    return np.where((smooth * flat).sum(axis=2, keepdims=True) > _CREASE, smooth, flat)


def _colours(mesh: trimesh.Trimesh) -> Any:
    """(faces, 3, 3) from 0 to 1. A texture is sampled at the corners."""
    visual: Any = mesh.visual
    colours: Any = _UNPAINTED
    if visual.kind == "face":
        colours = visual.face_colors[:, None]
    elif visual.kind == "vertex":
        colours = visual.vertex_colors[mesh.faces]
    elif visual.kind == "texture":
        sampled: Any = None if visual.uv is None else visual.material.to_color(visual.uv)
        colours = sampled[mesh.faces] if np.ndim(sampled) == 2 else visual.material.main_color
    return np.broadcast_to(np.asarray(colours)[..., :3] / 255, (len(mesh.faces), 3, 3))
