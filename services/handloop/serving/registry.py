"""The sessions that a server holds in memory, and which stream holds each."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from handloop.imaging.arrays import Image
from handloop.serving.settings import ServerSettings
from handloop.tracking.tracker import Tracker
from handloop_types import FrameResult, HandloopError


class ServerFullError(HandloopError):
    """There is no room for another session."""


class OptionsDifferError(HandloopError):
    """A stream asked to resume a session with options other than its own."""


class TakenOverError(HandloopError):
    """A newer stream holds the session."""


@dataclass(frozen=True)
class SessionOptions:
    mirror: bool = False
    seed: int = 0


@dataclass(eq=False)
class _Session:
    key: Hashable
    options: SessionOptions
    tracker: Tracker
    holder: Lease | None = None
    expires_s: float = 0.0
    """When it is forgotten, if it has no holder then."""
    busy: threading.Lock = field(default_factory=threading.Lock)


@dataclass(frozen=True, eq=False)
class Lease:
    """One stream's hold on a session."""

    session: _Session
    resumed: bool
    on_takeover: Callable[[], object]

    def update(self, image: Image, time_s: float) -> FrameResult:
        # A stream that has lost the session may still be in the middle of a frame.
        with self.session.busy:
            if self.session.holder is not self:
                raise TakenOverError("a newer stream took the session over")
            return self.session.tracker.update(image, time_s)


class SessionRegistry:
    def __init__(
        self, settings: ServerSettings, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._sessions: dict[Hashable, _Session] = {}
        self._lock = threading.Lock()

    def acquire(
        self, name: str, options: SessionOptions, on_takeover: Callable[[], object]
    ) -> Lease:
        """Take the session of that name from whoever holds it, or start it.

        Args:
            name: Empty for a session that no other stream can name.
            on_takeover: Called if a newer stream takes the session in its turn.
        """
        self.forget_idle()
        with self._lock:
            resumed = name in self._sessions
            session = self._sessions[name] if resumed else self._start(name or object(), options)
            if session.options != options:
                raise OptionsDifferError(
                    f"session {name} has mirror={session.options.mirror} and "
                    f"seed={session.options.seed}; use those, or another name"
                )
            previous = session.holder
            session.holder = lease = Lease(session, resumed, on_takeover)
        if previous is not None:
            previous.on_takeover()
        return lease

    def release(self, lease: Lease, keep: bool = True) -> None:
        """Let go of a session. It waits for another stream if it has a name and is to be kept."""
        session = lease.session
        with self._lock:
            if session.holder is lease:
                session.holder = None
                session.expires_s = self._clock() + self._settings.session_idle_s
                if not (keep and isinstance(session.key, str)):
                    del self._sessions[session.key]

    def forget_idle(self) -> None:
        with self._lock:
            now_s = self._clock()
            for session in list(self._sessions.values()):
                if session.holder is None and session.expires_s <= now_s:
                    del self._sessions[session.key]

    def _start(self, key: Hashable, options: SessionOptions) -> _Session:
        settings = self._settings
        if len(self._sessions) >= settings.max_sessions:
            raise ServerFullError(
                f"the server is at its limit of {settings.max_sessions} sessions; "
                "try later, or raise --max-sessions"
            )
        tracker = Tracker(
            settings.profile, models=settings.models, seed=options.seed, mirror=options.mirror
        )
        self._sessions[key] = _Session(key, options, tracker)
        return self._sessions[key]
