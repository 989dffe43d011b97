"""A decoded frame's pixels, in whatever colour space, as 8-bit BGR."""

import av
import numpy as np
import PIL.Image
from av.video.reformatter import ColorPrimaries, ColorRange, Interpolation, VideoReformatter

from handloop_client.sources.tone_mapping import HDR_TRANSFERS, table_to_bt709
from handloop_client.stills import Image
from handloop_types import BadInputError

# ITU-T H.273's numbers for the matrix between RGB and what is stored.
_BT709, _UNSPECIFIED, _RESERVED, _YCGCO, _BT2020, _FROM_PRIMARIES = 1, 2, 3, 8, 9, 12
_UNSUPPORTED = {
    10: "constant-luminance BT.2020",
    11: "SMPTE 2085",
    13: "constant-luminance YCbCr",
    14: "ICtCp",
    15: "IPT-C2",
    16: "YCgCo-Re",
    17: "YCgCo-Ro",
}
_YCGCO_TO_BGR = (1, -1, -1, 256, 1, 1, 0, -128, 1, -1, 1, 0)  # each row ends with its offset
# The scaler's quick path is a level or two out, which an HDR curve would magnify.
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def check_colour_space(matrix: int, name: str) -> None:
    if matrix in _UNSUPPORTED:
        raise BadInputError(
            f"{name} stores its colours as {_UNSUPPORTED[matrix]}, which cannot be read; "
            "export it as BT.709"
        )


def to_bgr(frame: av.VideoFrame, width: int, reformatter: VideoReformatter) -> Image:
    """Scaled to `width`, in BT.709's colours. The frame's tags may be changed."""
    table = table_to_bt709(frame.color_trc, frame.color_primaries)
    if frame.colorspace == _YCGCO:
        image = _from_ycgco(frame, width, reformatter)
    else:
        frame.colorspace = _matrix(frame)
        how = _EXACT if table else None
        converted = reformatter.reformat(frame, width, frame.height, "bgr24", interpolation=how)
        image = np.ascontiguousarray(converted.to_ndarray(), np.uint8)
    return np.array(PIL.Image.fromarray(image).filter(table)) if table else image


def _matrix(frame: av.VideoFrame) -> int:
    """One that the scaler knows."""
    if frame.colorspace not in (_UNSPECIFIED, _RESERVED, _FROM_PRIMARIES):
        return frame.colorspace
    if frame.color_primaries == ColorPrimaries.BT2020 or frame.color_trc in HDR_TRANSFERS:
        return _BT2020
    return _BT709 if frame.colorspace == _FROM_PRIMARIES else _UNSPECIFIED


def _from_ycgco(frame: av.VideoFrame, width: int, reformatter: VideoReformatter) -> Image:
    frame.colorspace = _BT709  # the scaler refuses YCgCo, even to leave the matrix alone
    planes = reformatter.reformat(
        frame, width, frame.height, "yuv444p", dst_color_range=ColorRange.JPEG
    ).to_ndarray()
    stored = PIL.Image.merge("RGB", [PIL.Image.fromarray(plane) for plane in planes])
    return np.array(stored.convert("RGB", _YCGCO_TO_BGR))
