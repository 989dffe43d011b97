"""The kiosk's display profile: its warp table for the page, and its saved calibration."""

import logging
import math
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
LEAST_BRIGHTNESS = 0.2  # any dimmer, and the calibration screen cannot be read to put it right

_USUAL_PANEL = {"width_px": 1920, "height_px": 1080}
_NARROWEST = 0.2

_log = logging.getLogger("handloop")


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

    def table(self, calibration: Calibration, window: float | None = None) -> bytes:
        """As float32: width, height and aspect; each pixel's place and footprint; its gains.

        Args:
            window: The width of the browser's window over its height, which a monitor fills.
        """
        profile = self._calibrated(calibration)
        if window:
            _fill(profile, window)
        table = self._client.warp(profile.as_string())
        height, width = table.footprints.shape
        parts = (
            [width, height, table.aspect],
            np.dstack([table.places, table.footprints]),
            table.gains,
        )
        return b"".join(np.asarray(part, "<f4").tobytes() for part in parts)

    def save(self, calibration: Calibration) -> Path:
        """Write to the user's file, or to a new copy of a shipped profile, and return where."""
        if not calibration.get("brightness", 1) >= LEAST_BRIGHTNESS:
            raise BadInputError(f"`brightness` must be at least {LEAST_BRIGHTNESS}")
        with self._saving:
            text = self._calibrated(calibration).as_string()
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
            _log.info("Saved the calibration. From now on, use --display %s", path)
            return path

    def _unused_path(self) -> Path:
        paths = (Path(f"{self._name}-calibrated-{number}.toml") for number in count(1))
        return next(path for path in paths if not os.path.lexists(path))

    def _calibrated(self, calibration: Calibration) -> tomlkit.TOMLDocument:
        profile = self._profile()
        for key, value in calibration.items():
            if value != profile.get("calibration", {}).get(key, NEUTRAL.get(key)):
                profile.setdefault("calibration", tomlkit.table())[key] = value
        return profile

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


def _fill(profile: tomlkit.TOMLDocument, window: float) -> None:
    """Give a monitor's pixels the window's shape. Optics, and a picture of a set size, keep theirs.

    Values of the wrong type are left for the service to name.
    """
    plain = profile.unwrap()
    panel, picture = plain.get("panel", {}), plain.get("picture", {})
    if not (isinstance(panel, dict) and isinstance(picture, dict)):
        return
    if {"plate", "cone"} & set(plain) or {"aspect", "width_mm"} & set(picture):
        return
    width, height = (panel.get(key, usual) for key, usual in _USUAL_PANEL.items())
    if isinstance(width, int) and isinstance(height, int) and min(width, height) > 0:
        aspect = min(max(window, _NARROWEST), 1 / _NARROWEST)
        across = round(math.sqrt(width * height * aspect))
        profile["panel"] = panel | {"width_px": across, "height_px": width * height // across}
