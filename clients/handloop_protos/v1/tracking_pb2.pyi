from handloop_protos.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TrackRequest(_message.Message):
    __slots__ = ("open", "frame")
    OPEN_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    open: OpenSession
    frame: Frame
    def __init__(self, open: _Optional[_Union[OpenSession, _Mapping]] = ..., frame: _Optional[_Union[Frame, _Mapping]] = ...) -> None: ...

class OpenSession(_message.Message):
    __slots__ = ("session_id", "mirror", "seed", "live", "outputs", "seen", "gestures", "wait_s", "selection", "fov_deg")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    MIRROR_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    LIVE_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    GESTURES_FIELD_NUMBER: _ClassVar[int]
    WAIT_S_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    FOV_DEG_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    mirror: bool
    seed: int
    live: bool
    outputs: Outputs
    seen: Progress
    gestures: GestureSettings
    wait_s: float
    selection: Selection
    fov_deg: float
    def __init__(self, session_id: _Optional[str] = ..., mirror: _Optional[bool] = ..., seed: _Optional[int] = ..., live: _Optional[bool] = ..., outputs: _Optional[_Union[Outputs, _Mapping]] = ..., seen: _Optional[_Union[Progress, _Mapping]] = ..., gestures: _Optional[_Union[GestureSettings, _Mapping]] = ..., wait_s: _Optional[float] = ..., selection: _Optional[_Union[Selection, _Mapping]] = ..., fov_deg: _Optional[float] = ...) -> None: ...

class Selection(_message.Message):
    __slots__ = ("max_hands", "min_score", "region", "ignore")
    MAX_HANDS_FIELD_NUMBER: _ClassVar[int]
    MIN_SCORE_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    max_hands: int
    min_score: float
    region: _types_pb2.Box
    ignore: _containers.RepeatedCompositeFieldContainer[_types_pb2.Box]
    def __init__(self, max_hands: _Optional[int] = ..., min_score: _Optional[float] = ..., region: _Optional[_Union[_types_pb2.Box, _Mapping]] = ..., ignore: _Optional[_Iterable[_Union[_types_pb2.Box, _Mapping]]] = ...) -> None: ...

class GestureSettings(_message.Message):
    __slots__ = ("zone", "dwell_s", "swipe_length")
    ZONE_FIELD_NUMBER: _ClassVar[int]
    DWELL_S_FIELD_NUMBER: _ClassVar[int]
    SWIPE_LENGTH_FIELD_NUMBER: _ClassVar[int]
    zone: _containers.RepeatedScalarFieldContainer[float]
    dwell_s: float
    swipe_length: float
    def __init__(self, zone: _Optional[_Iterable[float]] = ..., dwell_s: _Optional[float] = ..., swipe_length: _Optional[float] = ...) -> None: ...

class Outputs(_message.Message):
    __slots__ = ("landmarks", "contour", "context")
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    CONTOUR_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    landmarks: bool
    contour: bool
    context: bool
    def __init__(self, landmarks: _Optional[bool] = ..., contour: _Optional[bool] = ..., context: _Optional[bool] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("hand_id", "event", "frames")
    HAND_ID_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    hand_id: int
    event: int
    frames: int
    def __init__(self, hand_id: _Optional[int] = ..., event: _Optional[int] = ..., frames: _Optional[int] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ("image", "time_s")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    image: _types_pb2.Image
    time_s: float
    def __init__(self, image: _Optional[_Union[_types_pb2.Image, _Mapping]] = ..., time_s: _Optional[float] = ...) -> None: ...

class TrackResponse(_message.Message):
    __slots__ = ("opened", "result", "error")
    OPENED_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    opened: SessionOpened
    result: _types_pb2.FrameResult
    error: FrameError
    def __init__(self, opened: _Optional[_Union[SessionOpened, _Mapping]] = ..., result: _Optional[_Union[_types_pb2.FrameResult, _Mapping]] = ..., error: _Optional[_Union[FrameError, _Mapping]] = ...) -> None: ...

class SessionOpened(_message.Message):
    __slots__ = ("resumed", "profile", "models", "progress")
    RESUMED_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    resumed: bool
    profile: str
    models: str
    progress: Progress
    def __init__(self, resumed: _Optional[bool] = ..., profile: _Optional[str] = ..., models: _Optional[str] = ..., progress: _Optional[_Union[Progress, _Mapping]] = ...) -> None: ...

class FrameError(_message.Message):
    __slots__ = ("message", "dropped")
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    DROPPED_FIELD_NUMBER: _ClassVar[int]
    message: str
    dropped: int
    def __init__(self, message: _Optional[str] = ..., dropped: _Optional[int] = ...) -> None: ...

class WatchRequest(_message.Message):
    __slots__ = ("session_id", "confirm")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    CONFIRM_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    confirm: bool
    def __init__(self, session_id: _Optional[str] = ..., confirm: _Optional[bool] = ...) -> None: ...

class WatchResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: _types_pb2.FrameResult
    def __init__(self, result: _Optional[_Union[_types_pb2.FrameResult, _Mapping]] = ...) -> None: ...

class ListSessionsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListSessionsResponse(_message.Message):
    __slots__ = ("session_ids",)
    SESSION_IDS_FIELD_NUMBER: _ClassVar[int]
    session_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, session_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class GetSessionRequest(_message.Message):
    __slots__ = ("session_id",)
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    def __init__(self, session_id: _Optional[str] = ...) -> None: ...

class GetSessionResponse(_message.Message):
    __slots__ = ("saved_s", "progress", "hand_ids", "colour_trust", "learned_leaves")
    SAVED_S_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    HAND_IDS_FIELD_NUMBER: _ClassVar[int]
    COLOUR_TRUST_FIELD_NUMBER: _ClassVar[int]
    LEARNED_LEAVES_FIELD_NUMBER: _ClassVar[int]
    saved_s: float
    progress: Progress
    hand_ids: _containers.RepeatedScalarFieldContainer[int]
    colour_trust: float
    learned_leaves: int
    def __init__(self, saved_s: _Optional[float] = ..., progress: _Optional[_Union[Progress, _Mapping]] = ..., hand_ids: _Optional[_Iterable[int]] = ..., colour_trust: _Optional[float] = ..., learned_leaves: _Optional[int] = ...) -> None: ...

class ResetSessionRequest(_message.Message):
    __slots__ = ("session_id",)
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    def __init__(self, session_id: _Optional[str] = ...) -> None: ...

class ResetSessionResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DeleteSessionRequest(_message.Message):
    __slots__ = ("session_id",)
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    def __init__(self, session_id: _Optional[str] = ...) -> None: ...

class DeleteSessionResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
