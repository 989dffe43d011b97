"""What kind of source a text names, and how to print it."""

from __future__ import annotations

import os
import re
from typing import Literal

from handloop_types import BadInputError

Kind = Literal["file", "photos", "webcam", "url"]

_SCHEMES = ("rtsp", "rtsps", "http", "https")
_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")
_ADDRESS = re.compile(r"\w\w:/|:.*@|\?.*=")  # also one that was mistyped
_HIDDEN = "***"


def kind_of(source: str) -> Kind:
    """What exists on disk comes first, whatever its name looks like."""
    if not source or "\0" in source:
        raise BadInputError("a source must be a file, a folder, a glob, a webcam or a URL")
    if re.fullmatch(r"/dev/video[0-9]+", os.path.realpath(source)):
        return "webcam"
    if os.path.exists(source):
        return "photos" if os.path.isdir(source) else "file"
    if url := _URL.match(source):
        if url[1].lower() not in _SCHEMES:
            known = ", ".join(f"{scheme}://" for scheme in _SCHEMES)
            raise BadInputError(f"{printable(source)}: a URL must start with one of {known}")
        return "url"
    if _ADDRESS.search(source):
        raise BadInputError(f"{printable(source)} does not exist, and is not a well-formed URL")
    if re.fullmatch(r"[0-9]{1,3}", source):
        return "webcam"
    return "photos" if re.search(r"[*?[]", source) else "file"


def printable(source: str) -> str:
    """A path as it is, or a URL without its user, password and parameters.

    No URL parser is used, because people leave @, / and # in passwords unescaped, and a parser
    would take the rest of such a password for the host.
    """
    if os.path.exists(source) or not _ADDRESS.search(source):
        return source
    scheme = url[0] if (url := _URL.match(source)) else ""
    login, _, place = source.removeprefix(scheme).rpartition("@")
    if re.search(r"[?;=]", login):  # the @ may be inside a parameter's value
        return scheme + _HIDDEN
    # Some cameras take password=... in the path.
    return scheme + re.sub(r"(?s)([?;=#]).*", rf"\1{_HIDDEN}", place)
