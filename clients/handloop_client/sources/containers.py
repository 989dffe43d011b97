"""The one call that has FFmpeg open something."""

from collections.abc import Mapping

import av
from av.container import InputContainer

from handloop_client.stills import MAX_PHOTO_PIXELS

# A few kilobytes can describe a frame of gigabytes, and FFmpeg decodes one as it opens a file.
DECODER_OPTIONS = {"max_pixels": str(MAX_PHOTO_PIXELS)}


def open_container(
    target: str,
    timeout_s: float | None,
    options: Mapping[str, str] | None = None,
    driver: str | None = None,
) -> InputContainer:
    """FFmpeg's errors quote the whole target, so neither print nor chain one for a URL."""
    every = {**DECODER_OPTIONS, **(options or {})}
    return av.open(target, "r", driver, options=every, timeout=timeout_s)
