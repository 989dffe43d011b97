"""The kiosk's display profile: its warp table for the page, and its saved calibration."""

from __future__ import annotations

import os
import shutil
import tempfile
import threading
from collections.abc import Mapping
from itertools import count
from pathlib import Path

import numpy as np
import tomlkit
from tomlkit.exceptions import TOMLKitError

from handloop_client.client import Client
from handloop_client.config import read_toml
from handloop_types import BadInputError

Calibration = Mapping[str, float]

NEUTRAL = {"offset_x_px": 0, "offset_y_px": 0, "rotation_deg": 0, "scale": 1, "brightness": 1}


class Display:
    """`name` is a TOML file, or a profile that the service ships."""

    def __init__(self, client: Client, name: str) -> None:
        self._client, self._name, self._saving = client, name, threading.Lock()
        is_file = name.lower().endswith(".toml") or os.path.isfile(name)
        self._path = Path(name) if is_file else None

    def calibration(self) -> Calibration:
        saved = self._profile().unwrap().get("calibration", {})
        if not isinstance(saved, dict):
            raise BadInputError(f"{self._name}: `calibration` must be a table")
        return NEUTRAL | saved

    def table(self, calibration: Calibration) -> bytes:
        """As float32: width, height and aspect; each pixel's place and footprint; its gains."""
        table = self._client.warp(self._calibrated(calibration))
        height, width = table.footprints.shape
        parts = (
            [width, height, table.aspect],
            np.dstack([table.places, table.footprints]),
            table.gains,
        )
        return b"".join(np.asarray(part, "<f4").tobytes() for part in parts)

    def save(self, calibration: Calibration) -> Path:
        """Write to the user's file, or to a new copy of a shipped profile, and return where."""
        with self._saving:
            text = self._calibrated(calibration)
            self._client.warp(text)  # so that a profile that does not work is never written
            path = (self._path or self._unused_path()).resolve()
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
                draft = Path(folder, path.name)
                with draft.open("wb") as file:
                    file.write(text.encode())
                    file.flush()
                    os.fsync(file.fileno())  # a stand's power is cut at the wall
                if path.exists():
                    shutil.copymode(path, draft)
                draft.replace(path)
            self._path = path
            return path

    def _unused_path(self) -> Path:
        paths = (Path(f"{self._name}-calibrated-{number}.toml") for number in count(1))
        return next(path for path in paths if not os.path.lexists(path))

    def _calibrated(self, calibration: Calibration) -> str:
        profile = self._profile()
        for key, value in calibration.items():
            if value != profile.get("calibration", {}).get(key, NEUTRAL.get(key)):
                profile.setdefault("calibration", tomlkit.table())[key] = value
        return profile.as_string()

    def _profile(self) -> tomlkit.TOMLDocument:
        """Read anew each time, so that a save keeps what was edited meanwhile."""
        if self._path is None:
            shipped = self._client.display_profiles()
            if self._name not in shipped:
                raise BadInputError(
                    f"there is no display {self._name!r}; give a .toml file, or one of "
                    + ", ".join(shipped)
                )
            return tomlkit.parse(shipped[self._name])
        try:
            return tomlkit.parse(read_toml(self._path))
        except TOMLKitError as error:
            raise BadInputError(f"{self._path} is not valid TOML: {error}") from error
