"""What a server accepts. The SDK checks the same limits, so that it can refuse before sending."""

import re

from handloop_types import BadInputError

MAX_FRAME_PIXELS = 16_000_000  # well over 4K, and in BGRA still within one message
MAX_MESSAGE_BYTES = 64 * 2**20
MAX_BOXES = 64  # in one request to detection or flow
MAX_COUNT = 2**53  # of hands, events or frames: exact in JavaScript too
LONGEST_WAIT_S = 60.0  # of a frame for detection or flow
WATCH_BACKLOG = 16  # results that wait for one watcher; beyond it the oldest go

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
"""Of a session or a tenant."""
TOKEN = re.compile(r"[!-~]{16,4096}")


def check_session_id(session_id: str) -> None:
    if not isinstance(session_id, str) or not NAME.fullmatch(session_id):
        raise BadInputError(
            "a session name must be 1 to 64 letters, digits, dots, dashes or underscores, "
            f"starting with a letter or digit, not {session_id!r:.80}"
        )
