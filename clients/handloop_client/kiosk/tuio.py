"""Cursors as TUIO 1.1's /tuio/2Dcur profile. A pinch is a touch, and a dwell is a tap."""

import math
import socket
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from handloop_client.address import Address
from handloop_types import BadInputError, FrameResult, ScreenPoint


@dataclass(frozen=True)
class _Touch:
    id: int
    time_s: float
    position: ScreenPoint
    velocity: tuple[float, float] = (0.0, 0.0)
    acceleration: float = 0.0

    def moved(self, position: ScreenPoint, time_s: float) -> _Touch:
        if (step_s := time_s - self.time_s) <= 0:
            return _Touch(self.id, time_s, position)
        vx, vy = ((new - old) / step_s for new, old in zip(position, self.position, strict=True))
        gain = math.hypot(vx, vy) - math.hypot(*self.velocity)
        return _Touch(self.id, time_s, position, (vx, vy), gain / step_s)


class Tuio:
    def __init__(self, address: Address) -> None:
        host = address.host.strip("[]")
        # TUIO programs listen on IPv4, where `localhost` alone might give ::1.
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._to = socket.getaddrinfo(host, address.port, family, socket.SOCK_DGRAM)[0][4]
        except (OSError, UnicodeError) as error:
            raise BadInputError(f"--tuio: cannot find the host {host}") from error
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._touches: dict[int, _Touch] = {}
        self._ids, self._frames = count(1), count(1)

    def send(self, result: FrameResult) -> None:
        down = {each.hand_id: each.position for each in result.gestures.cursors if each.pinching}
        down |= {each.hand_id: each.position for each in result.events if each.kind == "dwell"}
        self._touches = {
            hand_id: self._touches[hand_id].moved(position, result.time_s)
            if hand_id in self._touches
            else _Touch(next(self._ids), result.time_s, position)
            for hand_id, position in down.items()
        }
        self._send_touches()

    def lift(self) -> None:
        """End every touch, so that an outage leaves no app in mid-drag."""
        self._touches = {}
        self._send_touches()

    def close(self) -> None:
        self.lift()
        self._socket.close()

    def _send_touches(self) -> None:
        touches = self._touches.values()
        messages: list[list[Any]] = [
            ["source", "handloop"],
            ["alive", *(touch.id for touch in touches)],
            *(
                [
                    "set",
                    touch.id,
                    *map(float, (*touch.position, *touch.velocity, touch.acceleration)),
                ]
                for touch in touches
            ),
            ["fseq", next(self._frames) % 2**31],
        ]
        bundle = OscBundleBuilder(IMMEDIATELY)
        for message in messages:
            bundle.add_content(build_msg("/tuio/2Dcur", message))
        with suppress(OSError):  # every bundle holds the whole state, so one may be lost
            self._socket.sendto(bundle.build().dgram, self._to)
