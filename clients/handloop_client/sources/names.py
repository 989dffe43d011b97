"""What kind of source a text names, and how to print it."""

import os
import re
from dataclasses import dataclass
from typing import Literal

from handloop_types import BadInputError

Kind = Literal["file", "photos", "webcam", "url"]

_SCHEMES = ("rtsp", "rtsps", "http", "https")
_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")
# Also a URL that was mistyped, or has lost its scheme.
_ADDRESS = re.compile(
    r"\w\w:/|:.*@|\?.*=|^[\w.-]+:[0-9]+/|^[0-9]+(\.[0-9]+){3}/|^(?i:rtsps?|https?)//"
)
_HOST = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:[0-9]{1,5})?")
_WEBCAM = re.compile(
    r"(?P<device>[0-9]{1,3}|/.+?)(:(?P<size>[1-9][0-9]*x[1-9][0-9]*))?"
    r"(@(?P<rate>[1-9][0-9]*(\.[0-9]+)?))?(:(?P<pixels>[a-z][a-z0-9]+|0rgb))?"
)
_DEVICE = re.compile(r"[0-9]{1,3}|/dev/video[0-9]+|/dev/v4l/.+")
_HIDDEN = "***"


@dataclass(frozen=True)
class Webcam:
    """As in `0:1280x720@60:mjpeg`, where each part after the device may be left out."""

    device: str
    size: str | None = None
    rate: str | None = None
    pixels: str | None = None

    def __str__(self) -> str:
        return f"webcam {self.device}"


def webcam_of(source: str) -> Webcam | None:
    if _DEVICE.fullmatch(path := os.path.realpath(source)) and os.path.exists(path):
        return Webcam(source if os.path.isabs(source) else path)
    if os.path.exists(source) or not (parts := _WEBCAM.fullmatch(source)):
        return None
    device = parts["device"]
    known = _DEVICE.fullmatch(device) or _DEVICE.fullmatch(os.path.realpath(device))
    return Webcam(**parts.groupdict()) if known else None


def kind_of(source: str) -> Kind:
    """What exists on disk comes first, whatever its name looks like."""
    if not source or "\0" in source:
        raise BadInputError("a source must be a file, a folder, a glob, a webcam or a URL")
    if webcam_of(source):
        return "webcam"
    if os.path.exists(source):
        return "photos" if os.path.isdir(source) else "file"
    if url := _URL.match(source):
        if url[1].lower() not in _SCHEMES:
            known = ", ".join(f"{scheme}://" for scheme in _SCHEMES)
            raise BadInputError(f"{printable(source)}: a URL must start with one of {known}")
        return "url"
    if re.match(r"([0-9]{1,3}|/dev/video[0-9]+)[:@]", source):
        raise BadInputError(
            f"{printable(source)} does not exist; write a webcam's mode as in 0:1280x720@60:mjpeg"
        )
    if _ADDRESS.search(source):
        raise BadInputError(f"{printable(source)} does not exist, and is not a well-formed URL")
    return "photos" if re.search(r"[*?[]", source) else "file"


def printable(source: str) -> str:
    """A path as it is, or only the scheme, host and port of a URL: any other part may be a key.

    No URL parser is used, because people leave @, / and # in passwords unescaped, and a parser
    would take the rest of such a password for the host.
    """
    if not _ADDRESS.search(source) or os.path.exists(source) or webcam_of(source):
        return source
    scheme = url[0] if (url := _URL.match(source)) else ""
    login, _, place = source.removeprefix(scheme).rpartition("@")
    host, *rest = re.split(r"[/?;#]", place, maxsplit=1)
    if re.search(r"[/?;#=]", login) or not _HOST.fullmatch(host):  # the @ may be inside a key
        return scheme + _HIDDEN
    return f"{scheme}{host}/{_HIDDEN}" if any(rest) else scheme + host
