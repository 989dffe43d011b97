from handloop_protos.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListProfilesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListProfilesResponse(_message.Message):
    __slots__ = ("profiles",)
    class ProfilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    profiles: _containers.ScalarMap[str, str]
    def __init__(self, profiles: _Optional[_Mapping[str, str]] = ...) -> None: ...

class GetWarpRequest(_message.Message):
    __slots__ = ("profile", "first_row")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    FIRST_ROW_FIELD_NUMBER: _ClassVar[int]
    profile: str
    first_row: int
    def __init__(self, profile: _Optional[str] = ..., first_row: _Optional[int] = ...) -> None: ...

class GetWarpResponse(_message.Message):
    __slots__ = ("width", "height", "aspect", "rows", "places", "gains", "footprints")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    ASPECT_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    GAINS_FIELD_NUMBER: _ClassVar[int]
    FOOTPRINTS_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    aspect: float
    rows: int
    places: bytes
    gains: bytes
    footprints: bytes
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., aspect: _Optional[float] = ..., rows: _Optional[int] = ..., places: _Optional[bytes] = ..., gains: _Optional[bytes] = ..., footprints: _Optional[bytes] = ...) -> None: ...

class RenderRequest(_message.Message):
    __slots__ = ("profile", "content")
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    profile: str
    content: _types_pb2.Image
    def __init__(self, profile: _Optional[str] = ..., content: _Optional[_Union[_types_pb2.Image, _Mapping]] = ...) -> None: ...

class RenderResponse(_message.Message):
    __slots__ = ("panel",)
    PANEL_FIELD_NUMBER: _ClassVar[int]
    panel: _types_pb2.Image
    def __init__(self, panel: _Optional[_Union[_types_pb2.Image, _Mapping]] = ...) -> None: ...
