from handloop_protos.v1 import tracking_pb2 as _tracking_pb2
from handloop_protos.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SessionRecord(_message.Message):
    __slots__ = ("format", "state", "checksum")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    CHECKSUM_FIELD_NUMBER: _ClassVar[int]
    format: int
    state: bytes
    checksum: int
    def __init__(self, format: _Optional[int] = ..., state: _Optional[bytes] = ..., checksum: _Optional[int] = ...) -> None: ...

class SessionState(_message.Message):
    __slots__ = ("saved_s", "progress", "slow_colours", "fast_colours", "colour_trust", "priors", "width", "height", "hands")
    SAVED_S_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    SLOW_COLOURS_FIELD_NUMBER: _ClassVar[int]
    FAST_COLOURS_FIELD_NUMBER: _ClassVar[int]
    COLOUR_TRUST_FIELD_NUMBER: _ClassVar[int]
    PRIORS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    saved_s: float
    progress: _tracking_pb2.Progress
    slow_colours: bytes
    fast_colours: bytes
    colour_trust: float
    priors: _containers.RepeatedCompositeFieldContainer[_types_pb2.LeafPriors]
    width: int
    height: int
    hands: _containers.RepeatedCompositeFieldContainer[StoredHand]
    def __init__(self, saved_s: _Optional[float] = ..., progress: _Optional[_Union[_tracking_pb2.Progress, _Mapping]] = ..., slow_colours: _Optional[bytes] = ..., fast_colours: _Optional[bytes] = ..., colour_trust: _Optional[float] = ..., priors: _Optional[_Iterable[_Union[_types_pb2.LeafPriors, _Mapping]]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., hands: _Optional[_Iterable[_Union[StoredHand, _Mapping]]] = ...) -> None: ...

class StoredHand(_message.Message):
    __slots__ = ("id", "box", "rightness")
    ID_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    RIGHTNESS_FIELD_NUMBER: _ClassVar[int]
    id: int
    box: _types_pb2.Box
    rightness: float
    def __init__(self, id: _Optional[int] = ..., box: _Optional[_Union[_types_pb2.Box, _Mapping]] = ..., rightness: _Optional[float] = ...) -> None: ...
