"""The detection service."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from queue import Empty, LifoQueue

import grpc
import numpy as np

from handloop.detection.detector import Detector, make_finder
from handloop.detection.finder import Finder, Query
from handloop.detection.forest.trees import Forest
from handloop.imaging.cores import usable_cores
from handloop.imaging.frame import Frame
from handloop.serving.metrics import Metrics
from handloop.serving.refusal import Refusal
from handloop.serving.settings import ServerSettings
from handloop.serving.streams import Streams
from handloop.serving.survey_wire import (
    boxes_from_messages,
    map_from_message,
    map_to_message,
    sighting_to_message,
    sightings_from_messages,
)
from handloop.sessions.encoding import priors_from_message
from handloop_client.wire_images import image_from_message
from handloop_protos.geometry import points_from_message
from handloop_protos.limits import MAX_BOXES
from handloop_protos.results import detection_to_message
from handloop_protos.v1 import detection_pb2 as pb
from handloop_protos.v1.detection_pb2_grpc import DetectionServiceServicer
from handloop_types import BadInputError

_WAIT_FOR_DETECTOR_S = 10.0
_STILL = np.zeros((1, 1), np.float32)


class DetectionService(DetectionServiceServicer):
    def __init__(self, settings: ServerSettings, streams: Streams, metrics: Metrics) -> None:
        self._settings, self._streams = settings, streams
        self._forest, self._latency = Forest.load(settings.models), metrics.latency
        # A place for each core, filled when first needed.
        self._detectors: LifoQueue[Detector | None] = LifoQueue()
        for _ in range(usable_cores()):
            self._detectors.put(None)

    def Detect(self, request: pb.DetectRequest, context: grpc.ServicerContext) -> pb.DetectResponse:
        self._streams.warm.wait()
        try:
            detector = self._detectors.get(timeout=_WAIT_FOR_DETECTOR_S)
        except Empty:
            raise Refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, "too many photos at once") from None
        try:
            with self._latency.labels("photos").time():
                detector = detector or Detector(
                    self._settings.profile, models=self._settings.models
                )
                least = request.min_score if request.HasField("min_score") else None
                found = detector.detect(image_from_message(request.image), least)
        finally:
            self._detectors.put(detector)
        return pb.DetectResponse(detections=map(detection_to_message, found))

    def Survey(
        self, request_iterator: Iterator[pb.SurveyRequest], context: grpc.ServicerContext
    ) -> Iterator[pb.SurveyResponse]:
        respond = partial(self._survey, make_finder(self._settings.profile, self._settings.models))
        return self._streams.answer("Survey", "detection", request_iterator, context, respond)

    def _survey(self, finder: Finder, request: pb.SurveyRequest) -> pb.SurveyResponse:
        if request.profile not in ("", self._settings.profile):
            raise BadInputError(f"this service runs the {self._settings.profile} profile")
        if request.HasField("priors"):
            finder.priors.replace(*priors_from_message(request.priors, self._forest))
        lesson = _learn(finder, request.verdict) if request.HasField("verdict") else None
        if not request.HasField("image"):
            return pb.SurveyResponse(lesson=lesson)
        motion = map_from_message(request.motion)
        query = Query(
            sightings_from_messages(request.expected),
            sightings_from_messages(request.carried),
            request.search,
            _STILL if motion is None else motion,
            request.use_priors,
        )
        survey = finder.survey(Frame(image_from_message(request.image), relight=True), query)
        sightings = map(sighting_to_message, survey.sightings)
        return pb.SurveyResponse(
            sightings=sightings, votes=map_to_message(survey.votes), lesson=lesson
        )


def _learn(finder: Finder, verdict: pb.Verdict) -> pb.Lesson | None:
    hands = [points_from_message(outline) for outline in verdict.hands if outline.xy]
    if len(hands) > MAX_BOXES or not 0 <= verdict.elapsed_s <= 60:
        raise BadInputError(f"a verdict may have {MAX_BOXES} hands, and be for 0 to 60 seconds")
    lesson = finder.learn(hands, boxes_from_messages(verdict.undecided), verdict.elapsed_s)
    if lesson is None:
        return None
    return pb.Lesson(leaves=lesson[0].astype("<i4").tobytes(), on_hand=lesson[1].tobytes())
