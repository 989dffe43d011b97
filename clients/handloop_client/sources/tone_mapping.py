"""HDR and wide-gamut colours, as a table that gives the BT.709 ones that the models know.

FFmpeg's scaler can do this too, but it takes seconds to start, clips the highlights, and halves
the brightness of a frame that carries HDR10's metadata.
"""

from functools import cache

import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc
from numpy.typing import NDArray
from PIL.ImageFilter import Color3DLUT

Colours = NDArray[np.float64]
"""(N, 3) RGB."""

HDR_TRANSFERS = (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084)

_CHROMATICITIES: dict[int, list[tuple[float, float]]] = {  # x and y of red, green and blue
    ColorPrimaries.BT709: [(0.640, 0.330), (0.300, 0.600), (0.150, 0.060)],
    ColorPrimaries.BT2020: [(0.708, 0.292), (0.170, 0.797), (0.131, 0.046)],
    ColorPrimaries.SMPTE432: [(0.680, 0.320), (0.265, 0.690), (0.150, 0.060)],  # Display P3
}
_D65 = (0.3127, 0.3290)
_GAMMA = 2.4  # BT.1886
_WHITE_NITS = 203.0  # where BT.2408 puts a sheet of paper in HDR
_HLG_PEAK_NITS, _HLG_GAMMA = 1000.0, 1.2
_KNEE = 0.7  # of white's light: above most skin, so that only highlights are squeezed
_NODES = 52  # along each axis, which puts one on every fifth level


@cache
def table_to_bt709(transfer: int, primaries: int) -> Color3DLUT | None:
    """For pixels in BGR order. None if they are right as they are."""
    if primaries not in _CHROMATICITIES:
        primaries = ColorPrimaries.BT2020 if transfer in HDR_TRANSFERS else ColorPrimaries.BT709
    if transfer not in HDR_TRANSFERS and primaries == ColorPrimaries.BT709:
        return None
    # Pillow's first channel, our blue, changes fastest.
    signal = np.indices((_NODES,) * 3).reshape(3, -1).T / (_NODES - 1)
    to_xyz = _to_xyz(primaries)
    if transfer == ColorTrc.ARIB_STD_B67:
        light = _hlg_nits(signal, luminance=to_xyz[1]) / _WHITE_NITS
    elif transfer == ColorTrc.SMPTE2084:
        light = _pq_nits(signal) / _WHITE_NITS
    else:
        light = signal**_GAMMA
    light = (light @ np.linalg.solve(_to_xyz(ColorPrimaries.BT709), to_xyz).T).clip(0)
    if transfer in HDR_TRANSFERS:
        light = _rolled_off(light)
    # A value a little over 1 stays, since Pillow clips after it interpolates.
    return Color3DLUT(_NODES, np.ascontiguousarray(light[:, ::-1] ** (1 / _GAMMA), np.float32))


def _to_xyz(primaries: int) -> NDArray[np.float64]:
    x, y = np.array([*_CHROMATICITIES[primaries], _D65]).T
    columns = np.array([x, y, 1 - x - y]) / y
    return columns[:, :3] * np.linalg.solve(columns[:, :3], columns[:, 3])


def _hlg_nits(signal: Colours, luminance: NDArray[np.float64]) -> Colours:
    """BT.2100's HLG EOTF."""
    a, b, c = 0.17883277, 0.28466892, 0.55991073
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12)
    return _HLG_PEAK_NITS * scene * (scene @ luminance)[:, None] ** (_HLG_GAMMA - 1)


def _pq_nits(signal: Colours) -> Colours:
    """BT.2100's PQ EOTF."""
    m1, m2, c1, c2, c3 = 0.1593017578125, 78.84375, 0.8359375, 18.8515625, 18.6875
    root = signal ** (1 / m2)
    return 10_000 * ((root - c1).clip(0) / (c2 - c3 * root)) ** (1 / m1)


def _rolled_off(light: Colours) -> Colours:
    """Reinhard's curve above the knee. The channels share one gain, so skin keeps its hue."""
    # A soft maximum: a hard one has a crease along the greys, which the table would show as bands.
    peak = np.average(light, axis=1, weights=light**3 + 1e-9, keepdims=True).clip(_KNEE)
    over = (peak - _KNEE) / (1 - _KNEE)
    return light * (_KNEE + (1 - _KNEE) * over / (1 + over)) / peak
