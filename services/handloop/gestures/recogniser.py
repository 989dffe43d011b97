"""A frame's hands in, its events and the state of the gestures out."""

from collections.abc import Mapping, Sequence
from typing import Any

from handloop.gestures.actor import Actor
from handloop.gestures.poses import PoseChanges
from handloop.gestures.roles import choose_primary, choose_second
from handloop.gestures.view import View
from handloop.gestures.zone import Face, Zone
from handloop.gestures.zoom import Zoom
from handloop_types import Event, EventKind, Gestures, GestureSettings, Hand, ScreenPoint
from handloop_types.gestures import check_gesture_settings

KEPT_S = 0.8  # for which a hand that is not seen keeps its cursor and its role
REMEMBERED_S = 1.5  # and its stroke: a hand that crosses a face edge-on is lost for about a second


class Recogniser:
    """One session's gestures. Each pinch, zoom and pose that starts gets exactly one ending."""

    def __init__(self, settings: GestureSettings | None = None, mirror: bool = False) -> None:
        self._settings, self._mirror = check_gesture_settings(settings), mirror
        self._view = View(1, 1, mirror)
        self._actors: dict[int, Actor] = {}
        self._primary: Actor | None = None
        self._second: Actor | None = None
        self._dragging: Actor | None = None
        self._zoom: Zoom | None = None
        self._poses = PoseChanges()
        self._events: list[Event] = []
        self._last_event = 0

    def forget(self) -> None:
        """Drop the hands. The next frame's events end whatever they were doing."""
        self._actors = {}

    def update(
        self,
        hands: Sequence[Hand],
        size: tuple[int, int],
        now_s: float,
        last_event: int,
        faces: Mapping[int, Face] | None = None,
    ) -> tuple[tuple[Event, ...], Gestures]:
        """Take the next frame.

        Args:
            size: The frame's width and height.
            now_s: Later at every call.
            last_event: The number that this frame's events count on from.
            faces: By hand ID, for the hands whose owner is in view.
        """
        self._events, self._last_event = [], last_event
        if size != (self._view.width, self._view.height):
            self._view = View(*size, self._mirror)
            self.forget()
        pinched_before = {actor for actor in self._actors.values() if actor.pinch.held}
        self._follow(hands, faces or {}, now_s)
        self._cast(now_s)
        self._continue_drag(now_s)
        self._continue_zoom(now_s)
        if self._primary and not self._zoom:
            self._act(self._primary, pinched_before, now_s)
        for kind, hand in self._poses.update(hands):
            x0, y0, x1, y1 = hand.box
            actor = self._actors.get(hand.id)
            zone = actor.zone if actor else Zone(self._view, self._settings.zone)
            middle = zone.on_screen(self._view.point((x0 + x1) / 2, (y0 + y1) / 2))
            self._emit(kind, hand, middle, pose=hand.pose)
        return tuple(self._events), self._state()

    def _follow(self, hands: Sequence[Hand], faces: Mapping[int, Face], now_s: float) -> None:
        seen = {hand.id: hand for hand in hands if hand.observed}
        self._actors = {i: a for i, a in self._actors.items() if now_s - a.seen_s <= REMEMBERED_S}
        for hand in [hand for hand in seen.values() if hand.id not in self._actors]:
            for actor in self._actors.values():
                if actor.id not in seen and actor.could_be(hand, now_s):
                    self._actors[hand.id], actor.id = self._actors.pop(actor.id), hand.id
                    break
        for actor in self._actors.values():
            if actor.id in seen:
                actor.see(seen.pop(actor.id), faces.get(actor.id), now_s)
            else:
                actor.miss(now_s)
        for hand in seen.values():
            self._actors[hand.id] = Actor(
                hand, faces.get(hand.id), self._view, self._settings, now_s
            )

    def _present(self, actor: Actor | None) -> Actor | None:
        return actor if actor and self._actors.get(actor.id) is actor else None

    def _cast(self, now_s: float) -> None:
        actors = [a for a in self._actors.values() if a.visiting and now_s - a.seen_s <= KEPT_S]
        primary = choose_primary(self._primary, actors, now_s)
        if primary and primary is not self._primary:
            primary.take_pointer()
        self._primary = primary
        self._second = primary and choose_second(primary, self._second, actors)

    def _continue_drag(self, now_s: float) -> None:
        if (actor := self._dragging) is None:
            return
        if actor is not self._primary or not actor.pinch.held:
            released = actor is self._primary and actor.pinch.released
            self._end_drag(actor, "pinch_up" if released else "pinch_cancel")
        elif actor.seen_s == now_s:
            self._emit("pinch_move", actor, actor.position)

    def _end_drag(self, actor: Actor, kind: EventKind) -> None:
        self._emit(kind, actor, actor.position)
        self._dragging = None

    def _continue_zoom(self, now_s: float) -> None:
        if (zoom := self._zoom) is None:
            return
        if not all(self._present(a) and a.pinch.held for a in (zoom.first, zoom.second)):
            self._emit_zoom("zoom_end", zoom)
            self._zoom = None
        elif zoom.first.seen_s == zoom.second.seen_s == now_s:
            zoom.update()
            self._emit_zoom("zoom_move", zoom)

    def _act(self, primary: Actor, pinched_before: set[Actor], now_s: float) -> None:
        second = self._second
        seen = second and primary.seen_s == second.seen_s == now_s
        if seen and second and primary.pinch.held and second.pinch.held:
            if self._dragging:
                self._end_drag(primary, "pinch_cancel")
            self._zoom = Zoom(primary, second)
            self._emit_zoom("zoom_start", self._zoom)
        elif primary.pinch.held and primary not in pinched_before:
            self._dragging = primary
            self._emit("pinch_down", primary, primary.position)
        elif primary.swiped and not primary.pinch.held:
            self._emit("swipe", primary, primary.position, direction=primary.swiped)
        elif primary.clicked:
            self._emit("dwell", primary, primary.position)

    def _emit_zoom(self, kind: EventKind, zoom: Zoom) -> None:
        middle = zoom.first.zone.on_screen(zoom.middle)
        self._emit(kind, zoom.first, middle, scale=zoom.scale, rotation=zoom.rotation)

    def _emit(
        self, kind: EventKind, actor: Actor | Hand, position: ScreenPoint, **details: Any
    ) -> None:
        self._last_event += 1
        self._events.append(Event(self._last_event, kind, actor.id, position, **details))

    def _state(self) -> Gestures:
        roles = filter(None, (self._primary, self._second))
        cursors = tuple(actor.cursor(actor is self._primary) for actor in roles)
        zone = self._primary.zone.box if self._primary else self._settings.zone
        if zoom := self._zoom:
            return Gestures(cursors, True, zoom.scale, zoom.rotation, self._last_event, zone)
        return Gestures(cursors, last_event=self._last_event, zone=zone)
