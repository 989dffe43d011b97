from handloop_protos.v1 import types_pb2 as _types_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TrackRequest(_message.Message):
    __slots__ = ("open", "frame")
    OPEN_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    open: OpenSession
    frame: Frame
    def __init__(self, open: _Optional[_Union[OpenSession, _Mapping]] = ..., frame: _Optional[_Union[Frame, _Mapping]] = ...) -> None: ...

class OpenSession(_message.Message):
    __slots__ = ("session_id", "mirror", "seed")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    MIRROR_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    mirror: bool
    seed: int
    def __init__(self, session_id: _Optional[str] = ..., mirror: bool = ..., seed: _Optional[int] = ...) -> None: ...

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
    __slots__ = ("resumed", "profile")
    RESUMED_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    resumed: bool
    profile: str
    def __init__(self, resumed: bool = ..., profile: _Optional[str] = ...) -> None: ...

class FrameError(_message.Message):
    __slots__ = ("message",)
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    message: str
    def __init__(self, message: _Optional[str] = ...) -> None: ...
