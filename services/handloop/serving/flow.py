"""The flow service."""

from collections.abc import Iterator

import grpc

from handloop.flow.estimator import FlowEstimator
from handloop.imaging.frame import Frame
from handloop.serving.flow_wire import MAX_UNSCALED_PIXELS, pair_from_message
from handloop.serving.streams import Streams
from handloop.serving.survey_wire import boxes_from_messages
from handloop_client.wire_images import image_from_message
from handloop_protos.geometry import points_to_message
from handloop_protos.v1.flow_pb2 import FlowRequest, FlowResponse
from handloop_protos.v1.flow_pb2_grpc import FlowServiceServicer
from handloop_protos.v1.types_pb2 import Image
from handloop_types import FlowField
from handloop_types.images import check_pixels


class FlowService(FlowServiceServicer):
    def __init__(self, streams: Streams) -> None:
        self._streams = streams

    def Flow(
        self, request_iterator: Iterator[FlowRequest], context: grpc.ServicerContext
    ) -> Iterator[FlowResponse]:
        return self._streams.answer("Flow", "flow", request_iterator, context, _Pairs().respond)


class _Pairs:
    """One stream's last picture and corner thresholds."""

    def __init__(self) -> None:
        self._estimator = FlowEstimator()
        self._last: Frame | None = None

    def respond(self, request: FlowRequest) -> FlowResponse:
        if request.HasField("partial"):
            first, second = (Frame(image, 1.0) for image in pair_from_message(request.partial))
            regions = boxes_from_messages(request.regions)
            return _response(self._estimator.estimate(first, second, regions))
        if request.HasField("before"):
            self._last = _frame(request.before, request.unscaled)
        if not request.HasField("after"):
            return FlowResponse()
        before, self._last = self._last, _frame(request.after, request.unscaled)
        if before is None:
            return FlowResponse()
        boxes = boxes_from_messages(request.regions) if request.regions else None
        measure = self._estimator.estimate if request.unscaled else self._estimator.between
        return _response(measure(before, self._last, boxes))


def _response(field: FlowField) -> FlowResponse:
    return FlowResponse(
        points=points_to_message(field.points), vectors=points_to_message(field.vectors)
    )


def _frame(message: Image, unscaled: bool) -> Frame:
    image = image_from_message(message)
    if unscaled:
        check_pixels(image.shape[1], image.shape[0], MAX_UNSCALED_PIXELS)
    return Frame(image, 1.0 if unscaled else None)
