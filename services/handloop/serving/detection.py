"""The detection service."""

from collections.abc import Iterator
from functools import partial
from queue import Empty, LifoQueue

import grpc
import numpy as np

from handloop.detection.detector import Detector
from handloop.detection.forest.finder import ForestFinder
from handloop.detection.forest.survey import Query
from handloop.detection.forest.trees import Forest
from handloop.detection.neural.networks import Searcher
from handloop.detection.neural.views import VIEW_SIZES
from handloop.imaging.cores import usable_cores
from handloop.imaging.frame import WORKING_PIXELS, Frame, as_bgr
from handloop.models.store import models_fingerprint
from handloop.serving.metrics import Metrics
from handloop.serving.refusal import Refusal
from handloop.serving.settings import ServerSettings
from handloop.serving.streams import Streams
from handloop.serving.survey_wire import (
    boxes_from_messages,
    map_to_message,
    proposals_to_message,
    sighting_to_message,
)
from handloop.sessions.encoding import priors_from_message
from handloop_client.wire_images import image_from_message
from handloop_protos.geometry import box_to_message, points_from_message
from handloop_protos.limits import MAX_BOXES
from handloop_protos.results import detection_to_message
from handloop_protos.v1 import detection_pb2 as pb
from handloop_protos.v1.detection_pb2_grpc import DetectionServiceServicer
from handloop_types import BadInputError
from handloop_types.selection import USUAL_FOV_DEG

_WAIT_FOR_DETECTOR_S = 10.0


class DetectionService(DetectionServiceServicer):
    def __init__(self, settings: ServerSettings, streams: Streams, metrics: Metrics) -> None:
        self._settings, self._streams = settings, streams
        self._forest, self._latency = Forest.load(settings.models), metrics.latency
        # A place for each core, filled when first needed.
        self._detectors: LifoQueue[Detector | None] = LifoQueue()
        for _ in range(usable_cores()):
            self._detectors.put(None)

    def warm_up(self) -> None:
        """Compile the proposal net for every size now, since a tracker's deadline is short."""
        if self._settings.profile != "classic":
            nets = Searcher(self._settings.models)
            for width, height in VIEW_SIZES:
                nets.propose(np.zeros((height, width, 3), np.uint8))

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
                fov_deg = request.fov_deg if request.HasField("fov_deg") else USUAL_FOV_DEG
                found = detector.detect(image_from_message(request.image), least, fov_deg=fov_deg)
        finally:
            self._detectors.put(detector)
        return pb.DetectResponse(detections=map(detection_to_message, found))

    def Survey(
        self, request_iterator: Iterator[pb.SurveyRequest], context: grpc.ServicerContext
    ) -> Iterator[pb.SurveyResponse]:
        models = self._settings.models
        if self._settings.profile == "classic":
            ask = partial(self._ask_forest, ForestFinder(models))
        else:
            ask = partial(self._ask_networks, Searcher(models))
        fingerprint = models_fingerprint(models)

        def respond(request: pb.SurveyRequest) -> pb.SurveyResponse:
            response = ask(request)
            if request.profile:
                response.models = fingerprint
            return response

        return self._streams.answer("Survey", "detection", request_iterator, context, respond)

    def _ask_forest(self, finder: ForestFinder, request: pb.SurveyRequest) -> pb.SurveyResponse:
        self._check_profile(request, request.HasField("view"))
        if request.HasField("priors"):
            finder.priors.replace(*priors_from_message(request.priors, self._forest))
        lesson = _learn(finder, request.verdict) if request.HasField("verdict") else None
        if not request.HasField("image"):
            return pb.SurveyResponse(lesson=lesson)
        image = image_from_message(request.image)
        if image.shape[0] * image.shape[1] > 2 * WORKING_PIXELS:
            raise BadInputError("the image must be shrunk to the area of 320x240")
        expected = boxes_from_messages([one.box for one in request.expected])
        survey = finder.survey(
            Frame(image, 1.0), Query(expected, request.search, request.use_priors)
        )
        sightings = map(sighting_to_message, survey.sightings)
        return pb.SurveyResponse(
            sightings=sightings,
            votes=map_to_message(survey.votes),
            faces=map(box_to_message, survey.faces),
            lesson=lesson,
        )

    def _ask_networks(self, nets: Searcher, request: pb.SurveyRequest) -> pb.SurveyResponse:
        self._check_profile(request, request.HasField("image"))
        if not request.HasField("view"):
            return pb.SurveyResponse()
        view = as_bgr(image_from_message(request.view))
        if view.shape[1::-1] not in VIEW_SIZES:
            raise BadInputError(f"a view must have one of the sizes {VIEW_SIZES}")
        return proposals_to_message(nets.propose(view))

    def _check_profile(self, request: pb.SurveyRequest, for_the_other: bool) -> None:
        if for_the_other or request.profile not in ("", self._settings.profile):
            raise BadInputError(f"this service runs the {self._settings.profile} profile")


def _learn(finder: ForestFinder, verdict: pb.Verdict) -> pb.Lesson | None:
    hands = [points_from_message(outline) for outline in verdict.hands if outline.xy]
    if len(hands) > MAX_BOXES or not 0 <= verdict.elapsed_s <= 60:
        raise BadInputError(f"a verdict may have {MAX_BOXES} hands, and be for 0 to 60 seconds")
    lesson = finder.learn(hands, boxes_from_messages(verdict.undecided), verdict.elapsed_s)
    if lesson is None:
        return None
    return pb.Lesson(leaves=lesson[0].astype("<i4").tobytes(), on_hand=lesson[1].tobytes())
