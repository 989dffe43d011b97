from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PixelFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PIXEL_FORMAT_UNSPECIFIED: _ClassVar[PixelFormat]
    PIXEL_FORMAT_BGR: _ClassVar[PixelFormat]
    PIXEL_FORMAT_BGRA: _ClassVar[PixelFormat]
    PIXEL_FORMAT_GREY: _ClassVar[PixelFormat]

class Side(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SIDE_UNSPECIFIED: _ClassVar[Side]
    SIDE_LEFT: _ClassVar[Side]
    SIDE_RIGHT: _ClassVar[Side]

class Direction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DIRECTION_UNSPECIFIED: _ClassVar[Direction]
    DIRECTION_LEFT: _ClassVar[Direction]
    DIRECTION_RIGHT: _ClassVar[Direction]
    DIRECTION_UP: _ClassVar[Direction]
    DIRECTION_DOWN: _ClassVar[Direction]

class EventKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EVENT_KIND_UNSPECIFIED: _ClassVar[EventKind]
    EVENT_KIND_PINCH_DOWN: _ClassVar[EventKind]
    EVENT_KIND_PINCH_MOVE: _ClassVar[EventKind]
    EVENT_KIND_PINCH_UP: _ClassVar[EventKind]
    EVENT_KIND_PINCH_CANCEL: _ClassVar[EventKind]
    EVENT_KIND_ZOOM_START: _ClassVar[EventKind]
    EVENT_KIND_ZOOM_MOVE: _ClassVar[EventKind]
    EVENT_KIND_ZOOM_END: _ClassVar[EventKind]
    EVENT_KIND_DWELL: _ClassVar[EventKind]
    EVENT_KIND_SWIPE: _ClassVar[EventKind]
    EVENT_KIND_POSE_START: _ClassVar[EventKind]
    EVENT_KIND_POSE_END: _ClassVar[EventKind]
PIXEL_FORMAT_UNSPECIFIED: PixelFormat
PIXEL_FORMAT_BGR: PixelFormat
PIXEL_FORMAT_BGRA: PixelFormat
PIXEL_FORMAT_GREY: PixelFormat
SIDE_UNSPECIFIED: Side
SIDE_LEFT: Side
SIDE_RIGHT: Side
DIRECTION_UNSPECIFIED: Direction
DIRECTION_LEFT: Direction
DIRECTION_RIGHT: Direction
DIRECTION_UP: Direction
DIRECTION_DOWN: Direction
EVENT_KIND_UNSPECIFIED: EventKind
EVENT_KIND_PINCH_DOWN: EventKind
EVENT_KIND_PINCH_MOVE: EventKind
EVENT_KIND_PINCH_UP: EventKind
EVENT_KIND_PINCH_CANCEL: EventKind
EVENT_KIND_ZOOM_START: EventKind
EVENT_KIND_ZOOM_MOVE: EventKind
EVENT_KIND_ZOOM_END: EventKind
EVENT_KIND_DWELL: EventKind
EVENT_KIND_SWIPE: EventKind
EVENT_KIND_POSE_START: EventKind
EVENT_KIND_POSE_END: EventKind

class Image(_message.Message):
    __slots__ = ("raw", "jpeg", "png")
    RAW_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    PNG_FIELD_NUMBER: _ClassVar[int]
    raw: RawImage
    jpeg: bytes
    png: bytes
    def __init__(self, raw: _Optional[_Union[RawImage, _Mapping]] = ..., jpeg: _Optional[bytes] = ..., png: _Optional[bytes] = ...) -> None: ...

class RawImage(_message.Message):
    __slots__ = ("width", "height", "format", "pixels")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    PIXELS_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    format: PixelFormat
    pixels: bytes
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., format: _Optional[_Union[PixelFormat, str]] = ..., pixels: _Optional[bytes] = ...) -> None: ...

class Box(_message.Message):
    __slots__ = ("x0", "y0", "x1", "y1")
    X0_FIELD_NUMBER: _ClassVar[int]
    Y0_FIELD_NUMBER: _ClassVar[int]
    X1_FIELD_NUMBER: _ClassVar[int]
    Y1_FIELD_NUMBER: _ClassVar[int]
    x0: float
    y0: float
    x1: float
    y1: float
    def __init__(self, x0: _Optional[float] = ..., y0: _Optional[float] = ..., x1: _Optional[float] = ..., y1: _Optional[float] = ...) -> None: ...

class Points(_message.Message):
    __slots__ = ("xy",)
    XY_FIELD_NUMBER: _ClassVar[int]
    xy: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, xy: _Optional[_Iterable[float]] = ...) -> None: ...

class Velocity(_message.Message):
    __slots__ = ("x", "y")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ...) -> None: ...

class Mask(_message.Message):
    __slots__ = ("box", "columns", "values")
    BOX_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    box: Box
    columns: int
    values: bytes
    def __init__(self, box: _Optional[_Union[Box, _Mapping]] = ..., columns: _Optional[int] = ..., values: _Optional[bytes] = ...) -> None: ...

class Hand(_message.Message):
    __slots__ = ("id", "box", "score", "landmarks", "side", "velocity", "contour", "arm", "observed", "context", "details")
    ID_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    CONTOUR_FIELD_NUMBER: _ClassVar[int]
    ARM_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    id: int
    box: Box
    score: float
    landmarks: Points
    side: Side
    velocity: Velocity
    contour: Points
    arm: float
    observed: bool
    context: Mask
    details: HandDetails
    def __init__(self, id: _Optional[int] = ..., box: _Optional[_Union[Box, _Mapping]] = ..., score: _Optional[float] = ..., landmarks: _Optional[_Union[Points, _Mapping]] = ..., side: _Optional[_Union[Side, str]] = ..., velocity: _Optional[_Union[Velocity, _Mapping]] = ..., contour: _Optional[_Union[Points, _Mapping]] = ..., arm: _Optional[float] = ..., observed: _Optional[bool] = ..., context: _Optional[_Union[Mask, _Mapping]] = ..., details: _Optional[_Union[HandDetails, _Mapping]] = ...) -> None: ...

class HandDetails(_message.Message):
    __slots__ = ("depths", "world_landmarks", "distance_m", "side_score", "pose", "pose_score", "fingers", "pinch")
    DEPTHS_FIELD_NUMBER: _ClassVar[int]
    WORLD_LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_M_FIELD_NUMBER: _ClassVar[int]
    SIDE_SCORE_FIELD_NUMBER: _ClassVar[int]
    POSE_FIELD_NUMBER: _ClassVar[int]
    POSE_SCORE_FIELD_NUMBER: _ClassVar[int]
    FINGERS_FIELD_NUMBER: _ClassVar[int]
    PINCH_FIELD_NUMBER: _ClassVar[int]
    depths: _containers.RepeatedScalarFieldContainer[float]
    world_landmarks: _containers.RepeatedScalarFieldContainer[float]
    distance_m: float
    side_score: float
    pose: str
    pose_score: float
    fingers: _containers.RepeatedScalarFieldContainer[bool]
    pinch: float
    def __init__(self, depths: _Optional[_Iterable[float]] = ..., world_landmarks: _Optional[_Iterable[float]] = ..., distance_m: _Optional[float] = ..., side_score: _Optional[float] = ..., pose: _Optional[str] = ..., pose_score: _Optional[float] = ..., fingers: _Optional[_Iterable[bool]] = ..., pinch: _Optional[float] = ...) -> None: ...

class FrameResult(_message.Message):
    __slots__ = ("frame", "time_s", "width", "height", "hands", "events", "gestures", "degraded", "dropped")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    GESTURES_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    DROPPED_FIELD_NUMBER: _ClassVar[int]
    frame: int
    time_s: float
    width: int
    height: int
    hands: _containers.RepeatedCompositeFieldContainer[Hand]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    gestures: Gestures
    degraded: _containers.RepeatedScalarFieldContainer[str]
    dropped: int
    def __init__(self, frame: _Optional[int] = ..., time_s: _Optional[float] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., hands: _Optional[_Iterable[_Union[Hand, _Mapping]]] = ..., events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., gestures: _Optional[_Union[Gestures, _Mapping]] = ..., degraded: _Optional[_Iterable[str]] = ..., dropped: _Optional[int] = ...) -> None: ...

class ScreenPoint(_message.Message):
    __slots__ = ("x", "y")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("number", "kind", "hand_id", "position", "direction", "scale", "rotation", "pose")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    HAND_ID_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    ROTATION_FIELD_NUMBER: _ClassVar[int]
    POSE_FIELD_NUMBER: _ClassVar[int]
    number: int
    kind: EventKind
    hand_id: int
    position: ScreenPoint
    direction: Direction
    scale: float
    rotation: float
    pose: str
    def __init__(self, number: _Optional[int] = ..., kind: _Optional[_Union[EventKind, str]] = ..., hand_id: _Optional[int] = ..., position: _Optional[_Union[ScreenPoint, _Mapping]] = ..., direction: _Optional[_Union[Direction, str]] = ..., scale: _Optional[float] = ..., rotation: _Optional[float] = ..., pose: _Optional[str] = ...) -> None: ...

class Cursor(_message.Message):
    __slots__ = ("hand_id", "position", "pinching", "dwell", "edges")
    HAND_ID_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    PINCHING_FIELD_NUMBER: _ClassVar[int]
    DWELL_FIELD_NUMBER: _ClassVar[int]
    EDGES_FIELD_NUMBER: _ClassVar[int]
    hand_id: int
    position: ScreenPoint
    pinching: bool
    dwell: float
    edges: _containers.RepeatedScalarFieldContainer[Direction]
    def __init__(self, hand_id: _Optional[int] = ..., position: _Optional[_Union[ScreenPoint, _Mapping]] = ..., pinching: _Optional[bool] = ..., dwell: _Optional[float] = ..., edges: _Optional[_Iterable[_Union[Direction, str]]] = ...) -> None: ...

class Gestures(_message.Message):
    __slots__ = ("cursors", "zooming", "scale", "rotation", "last_event", "zone")
    CURSORS_FIELD_NUMBER: _ClassVar[int]
    ZOOMING_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    ROTATION_FIELD_NUMBER: _ClassVar[int]
    LAST_EVENT_FIELD_NUMBER: _ClassVar[int]
    ZONE_FIELD_NUMBER: _ClassVar[int]
    cursors: _containers.RepeatedCompositeFieldContainer[Cursor]
    zooming: bool
    scale: float
    rotation: float
    last_event: int
    zone: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, cursors: _Optional[_Iterable[_Union[Cursor, _Mapping]]] = ..., zooming: _Optional[bool] = ..., scale: _Optional[float] = ..., rotation: _Optional[float] = ..., last_event: _Optional[int] = ..., zone: _Optional[_Iterable[float]] = ...) -> None: ...

class LeafPriors(_message.Message):
    __slots__ = ("forest", "seconds", "totals")
    FOREST_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    forest: str
    seconds: bytes
    totals: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, forest: _Optional[str] = ..., seconds: _Optional[bytes] = ..., totals: _Optional[_Iterable[float]] = ...) -> None: ...
