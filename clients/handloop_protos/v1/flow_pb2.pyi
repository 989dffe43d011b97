from handloop_protos.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FlowRequest(_message.Message):
    __slots__ = ("before", "after", "regions", "unscaled", "partial")
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    REGIONS_FIELD_NUMBER: _ClassVar[int]
    UNSCALED_FIELD_NUMBER: _ClassVar[int]
    PARTIAL_FIELD_NUMBER: _ClassVar[int]
    before: _types_pb2.Image
    after: _types_pb2.Image
    regions: _containers.RepeatedCompositeFieldContainer[_types_pb2.Box]
    unscaled: bool
    partial: PartialPair
    def __init__(self, before: _Optional[_Union[_types_pb2.Image, _Mapping]] = ..., after: _Optional[_Union[_types_pb2.Image, _Mapping]] = ..., regions: _Optional[_Iterable[_Union[_types_pb2.Box, _Mapping]]] = ..., unscaled: _Optional[bool] = ..., partial: _Optional[_Union[PartialPair, _Mapping]] = ...) -> None: ...

class PartialPair(_message.Message):
    __slots__ = ("width", "height", "before", "after")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    before: ImagePart
    after: ImagePart
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., before: _Optional[_Union[ImagePart, _Mapping]] = ..., after: _Optional[_Union[ImagePart, _Mapping]] = ...) -> None: ...

class ImagePart(_message.Message):
    __slots__ = ("left", "top", "image")
    LEFT_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    left: int
    top: int
    image: _types_pb2.Image
    def __init__(self, left: _Optional[int] = ..., top: _Optional[int] = ..., image: _Optional[_Union[_types_pb2.Image, _Mapping]] = ...) -> None: ...

class FlowResponse(_message.Message):
    __slots__ = ("points", "vectors")
    POINTS_FIELD_NUMBER: _ClassVar[int]
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    points: _types_pb2.Points
    vectors: _types_pb2.Points
    def __init__(self, points: _Optional[_Union[_types_pb2.Points, _Mapping]] = ..., vectors: _Optional[_Union[_types_pb2.Points, _Mapping]] = ...) -> None: ...
