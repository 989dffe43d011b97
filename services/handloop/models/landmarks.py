"""Get the pretrained landmark net from its makers' wheel, through the user's package index."""

import hashlib
import logging
import re
import subprocess
import sys
import tempfile
import zipfile
from functools import lru_cache
from pathlib import Path

import platformdirs

from handloop_types import ModelError

NET = "hand_landmark_full.tflite"
SHA256 = "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3"
RANGES = Path(__file__).with_name("landmark_ranges.json")
"""What that net's layers put out on crops of hands, so that it can run in 8 bits."""
WHEEL = "mediapipe==0.10.21"  # later wheels hold no models
IN_WHEEL = "mediapipe/modules/hand_landmark"
TIMEOUT_S = 600

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("handloop")


def landmark_net_path(models: Path | str | None = None) -> Path:
    """The net in the user's models folder, else in the cache, which is filled on first use."""
    if models is not None and (own := Path(models) / NET).exists():
        if not _intact(own):
            raise ModelError(f"{own} is damaged; `handloop models fetch --to {models}` replaces it")
        return own
    return fetch(cache_folder()) / NET


def fetch(folder: Path) -> Path:
    """Put the net in a folder, and return it. Nothing in the wheel is run."""
    if _intact(folder / NET):
        return folder
    log.warning("Fetching the landmark net from the %s wheel (36 MB), once.", WHEEL)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(dir=folder) as scratch,
            zipfile.ZipFile(_download_wheel(Path(scratch))) as wheel,
        ):
            fetched = Path(scratch) / NET
            fetched.write_bytes(wheel.read(f"{IN_WHEEL}/{NET}"))
            if not _intact(fetched):
                raise ValueError("its SHA-256 is not the expected one")
            fetched.replace(folder / NET)
    except (OSError, ValueError, KeyError, zipfile.BadZipFile, subprocess.TimeoutExpired) as error:
        raise ModelError(
            f"the landmark net could not be fetched ({error}). Run `handloop models fetch --to DIR`"
            " where there is a network and pass `--models DIR`, or use `--profile classic`"
        ) from error
    return folder


def _download_wheel(folder: Path) -> Path:
    # Every platform's wheel holds the same file. Naming one works where MediaPipe has none.
    platform = ["--platform=manylinux_2_28_x86_64", "--python-version=3.11", "--only-binary=:all:"]
    command = [sys.executable, "-P", "-m", "pip", "download", "--no-deps", "--no-input", *platform]
    done = subprocess.run(
        [*command, "--retries=1", f"--dest={folder}", WHEEL],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_S,
        check=False,
    )
    if done.returncode:
        raise ValueError(f"`pip download {WHEEL}` failed: {_reason(done.stderr)}")
    return next(folder.glob("*.whl"))


def _reason(stderr: str) -> str:
    """Pip's last words, less its addresses: an index's may hold a password or a token."""
    lines = [line for line in stderr.splitlines() if line.strip() and "[notice]" not in line]
    return re.sub(r"\S*[/@]\S*", "...", " ".join(lines[-3:]))


def _intact(path: Path) -> bool:
    return path.is_file() and _digest(path, path.stat().st_mtime_ns) == SHA256


@lru_cache(maxsize=8)
def _digest(path: Path, _modified_ns: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
