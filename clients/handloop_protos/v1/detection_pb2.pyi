from handloop_protos.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DetectRequest(_message.Message):
    __slots__ = ("image", "min_score", "fov_deg")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    MIN_SCORE_FIELD_NUMBER: _ClassVar[int]
    FOV_DEG_FIELD_NUMBER: _ClassVar[int]
    image: _types_pb2.Image
    min_score: float
    fov_deg: float
    def __init__(self, image: _Optional[_Union[_types_pb2.Image, _Mapping]] = ..., min_score: _Optional[float] = ..., fov_deg: _Optional[float] = ...) -> None: ...

class DetectResponse(_message.Message):
    __slots__ = ("detections",)
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    detections: _containers.RepeatedCompositeFieldContainer[Detection]
    def __init__(self, detections: _Optional[_Iterable[_Union[Detection, _Mapping]]] = ...) -> None: ...

class Detection(_message.Message):
    __slots__ = ("box", "score", "landmarks", "side", "details")
    BOX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    box: _types_pb2.Box
    score: float
    landmarks: _types_pb2.Points
    side: _types_pb2.Side
    details: _types_pb2.HandDetails
    def __init__(self, box: _Optional[_Union[_types_pb2.Box, _Mapping]] = ..., score: _Optional[float] = ..., landmarks: _Optional[_Union[_types_pb2.Points, _Mapping]] = ..., side: _Optional[_Union[_types_pb2.Side, str]] = ..., details: _Optional[_Union[_types_pb2.HandDetails, _Mapping]] = ...) -> None: ...

class SurveyRequest(_message.Message):
    __slots__ = ("image", "profile", "priors", "verdict", "expected", "search", "use_priors", "view")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    PRIORS_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    USE_PRIORS_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    image: _types_pb2.Image
    profile: str
    priors: _types_pb2.LeafPriors
    verdict: Verdict
    expected: _containers.RepeatedCompositeFieldContainer[Sighting]
    search: bool
    use_priors: bool
    view: _types_pb2.Image
    def __init__(self, image: _Optional[_Union[_types_pb2.Image, _Mapping]] = ..., profile: _Optional[str] = ..., priors: _Optional[_Union[_types_pb2.LeafPriors, _Mapping]] = ..., verdict: _Optional[_Union[Verdict, _Mapping]] = ..., expected: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ..., search: _Optional[bool] = ..., use_priors: _Optional[bool] = ..., view: _Optional[_Union[_types_pb2.Image, _Mapping]] = ...) -> None: ...

class SurveyResponse(_message.Message):
    __slots__ = ("sightings", "votes", "lesson", "faces", "models")
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    VOTES_FIELD_NUMBER: _ClassVar[int]
    LESSON_FIELD_NUMBER: _ClassVar[int]
    FACES_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    sightings: _containers.RepeatedCompositeFieldContainer[Sighting]
    votes: CoarseMap
    lesson: Lesson
    faces: _containers.RepeatedCompositeFieldContainer[_types_pb2.Box]
    models: str
    def __init__(self, sightings: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ..., votes: _Optional[_Union[CoarseMap, _Mapping]] = ..., lesson: _Optional[_Union[Lesson, _Mapping]] = ..., faces: _Optional[_Iterable[_Union[_types_pb2.Box, _Mapping]]] = ..., models: _Optional[str] = ...) -> None: ...

class Sighting(_message.Message):
    __slots__ = ("box", "score", "angle", "rightness")
    BOX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    ANGLE_FIELD_NUMBER: _ClassVar[int]
    RIGHTNESS_FIELD_NUMBER: _ClassVar[int]
    box: _types_pb2.Box
    score: float
    angle: float
    rightness: float
    def __init__(self, box: _Optional[_Union[_types_pb2.Box, _Mapping]] = ..., score: _Optional[float] = ..., angle: _Optional[float] = ..., rightness: _Optional[float] = ...) -> None: ...

class CoarseMap(_message.Message):
    __slots__ = ("columns", "values")
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    columns: int
    values: bytes
    def __init__(self, columns: _Optional[int] = ..., values: _Optional[bytes] = ...) -> None: ...

class Verdict(_message.Message):
    __slots__ = ("hands", "undecided", "elapsed_s")
    HANDS_FIELD_NUMBER: _ClassVar[int]
    UNDECIDED_FIELD_NUMBER: _ClassVar[int]
    ELAPSED_S_FIELD_NUMBER: _ClassVar[int]
    hands: _containers.RepeatedCompositeFieldContainer[_types_pb2.Points]
    undecided: _containers.RepeatedCompositeFieldContainer[_types_pb2.Box]
    elapsed_s: float
    def __init__(self, hands: _Optional[_Iterable[_Union[_types_pb2.Points, _Mapping]]] = ..., undecided: _Optional[_Iterable[_Union[_types_pb2.Box, _Mapping]]] = ..., elapsed_s: _Optional[float] = ...) -> None: ...

class Lesson(_message.Message):
    __slots__ = ("leaves", "on_hand")
    LEAVES_FIELD_NUMBER: _ClassVar[int]
    ON_HAND_FIELD_NUMBER: _ClassVar[int]
    leaves: bytes
    on_hand: bytes
    def __init__(self, leaves: _Optional[bytes] = ..., on_hand: _Optional[bytes] = ...) -> None: ...
