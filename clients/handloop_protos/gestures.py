"""Gesture events, state and settings to messages and back."""

from typing import Any, get_args

from handloop_protos.v1 import tracking_pb2, types_pb2
from handloop_types import (
    Cursor,
    Direction,
    Event,
    EventKind,
    Gestures,
    GestureSettings,
    ScreenPoint,
)

_KIND_CODES: dict[EventKind, Any] = {
    kind: types_pb2.EventKind.Value(f"EVENT_KIND_{kind.upper()}") for kind in get_args(EventKind)
}
_DIRECTION_CODES: dict[Direction, Any] = {
    way: types_pb2.Direction.Value(f"DIRECTION_{way.upper()}") for way in get_args(Direction)
}
_KINDS = {code: kind for kind, code in _KIND_CODES.items()}
_DIRECTIONS = {code: way for way, code in _DIRECTION_CODES.items()}


def event_to_message(event: Event) -> types_pb2.Event:
    return types_pb2.Event(
        number=event.number,
        kind=_KIND_CODES[event.kind],
        hand_id=event.hand_id,
        position=_point(event.position),
        direction=_DIRECTION_CODES[event.direction] if event.direction else None,
        scale=event.scale,
        rotation=event.rotation,
        pose=event.pose,
    )


def event_from_message(message: types_pb2.Event) -> Event | None:
    """None for a kind from a later release."""
    if message.kind not in _KINDS:
        return None
    return Event(
        number=message.number,
        kind=_KINDS[message.kind],
        hand_id=message.hand_id,
        position=(message.position.x, message.position.y),
        direction=_DIRECTIONS.get(message.direction),
        scale=message.scale,
        rotation=message.rotation,
        pose=message.pose or None,
    )


def gestures_to_message(state: Gestures) -> types_pb2.Gestures:
    return types_pb2.Gestures(
        cursors=map(_cursor_to_message, state.cursors),
        zooming=state.zooming,
        scale=state.scale,
        rotation=state.rotation,
        last_event=state.last_event,
        zone=state.zone,
    )


def gestures_from_message(message: types_pb2.Gestures) -> Gestures:
    cursors = tuple(map(_cursor_from_message, message.cursors))
    zone: Any = tuple(message.zone) or None
    return Gestures(
        cursors, message.zooming, message.scale, message.rotation, message.last_event, zone
    )


def gesture_settings_to_message(settings: GestureSettings) -> tracking_pb2.GestureSettings:
    return tracking_pb2.GestureSettings(**vars(settings))


def gesture_settings_from_message(message: tracking_pb2.GestureSettings) -> GestureSettings:
    given: dict[str, Any] = {field.name: value for field, value in message.ListFields()}
    if message.zone:
        given["zone"] = tuple(message.zone)
    return GestureSettings(**given)


def _cursor_to_message(cursor: Cursor) -> types_pb2.Cursor:
    return types_pb2.Cursor(
        hand_id=cursor.hand_id,
        position=_point(cursor.position),
        pinching=cursor.pinching,
        dwell=cursor.dwell,
        edges=[_DIRECTION_CODES[edge] for edge in cursor.edges],
    )


def _cursor_from_message(message: types_pb2.Cursor) -> Cursor:
    position = message.position.x, message.position.y
    edges = tuple(_DIRECTIONS[edge] for edge in message.edges)
    return Cursor(message.hand_id, position, message.pinching, message.dwell, edges)


def _point(position: ScreenPoint) -> types_pb2.ScreenPoint:
    return types_pb2.ScreenPoint(x=position[0], y=position[1])
