"""Pictures in a form that every browser reads: upright, in sRGB, and with their transparency."""

import io
from contextlib import suppress
from pathlib import Path

import PIL.Image
import PIL.ImageCms
import PIL.ImageOps

from handloop_client.stills import read_image

MAX_SIDE = 2560


def picture_bytes(path: Path) -> bytes:
    """A JPEG for a JPEG, and a PNG for the rest."""
    picture = PIL.Image.fromarray(read_image(path)[..., ::-1])
    with PIL.Image.open(path) as source:
        lossy = source.format in ("JPEG", "MPO")
        if icc := source.info.get("icc_profile"):
            inks = PIL.ImageOps.exif_transpose(source) if source.mode == "CMYK" else picture
            picture = _in_srgb(inks, icc)
        if source.has_transparency_data:
            picture.putalpha(PIL.ImageOps.exif_transpose(source).convert("RGBA").getchannel("A"))
    picture.thumbnail((MAX_SIDE, MAX_SIDE))
    return _encoded(picture, lossy)


def texture_bytes(path: Path) -> bytes:
    """As it is, unless it is in one of the formats that only modelling tools read."""
    with PIL.Image.open(path) as source:
        if source.format in ("JPEG", "MPO", "PNG", "WEBP", "AVIF"):
            return path.read_bytes()
        return _encoded(source.convert("RGBA"), lossy=False)


def _in_srgb(picture: PIL.Image.Image, icc: bytes) -> PIL.Image.Image:
    with suppress(OSError, PIL.ImageCms.PyCMSError):  # viewers pass over a damaged profile too
        profile = PIL.ImageCms.ImageCmsProfile(io.BytesIO(icc))
        source = picture.convert("L") if profile.profile.xcolor_space == "GRAY" else picture
        srgb = PIL.ImageCms.createProfile("sRGB")
        picture = PIL.ImageCms.profileToProfile(source, profile, srgb, outputMode="RGB") or picture
    return picture.convert("RGB")


def _encoded(picture: PIL.Image.Image, lossy: bool) -> bytes:
    data = io.BytesIO()
    if lossy:
        picture.save(data, "JPEG", quality=95, subsampling=0, icc_profile=None)
    else:
        picture.save(data, "PNG", compress_level=1, icc_profile=None)
    return data.getvalue()
