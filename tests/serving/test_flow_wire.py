"""The flow service, when it is sent only the pixels round its regions."""

import cv2
import grpc
import numpy as np
import pytest

from handloop.flow.estimator import FlowEstimator
from handloop.imaging.frame import Frame
from handloop.serving.flow_wire import pack_pair
from handloop_protos.geometry import box_to_message, points_from_message
from handloop_protos.v1.flow_pb2 import FlowRequest
from handloop_protos.v1.flow_pb2_grpc import FlowServiceStub

RANDOM = np.random.default_rng(0)
BEFORE = cv2.resize(RANDOM.integers(0, 256, (80, 107, 3), np.uint8), (320, 240))


def request_for(after, regions):
    request = FlowRequest(regions=map(box_to_message, regions))
    pack_pair(BEFORE, after, np.array(regions, np.float32), request.partial)
    return request


def answers(server, requests):
    with grpc.insecure_channel(str(server.address)) as channel:
        return list(FlowServiceStub(channel).Flow(iter(requests), timeout=120))


def test_the_parts_give_exactly_what_the_whole_frames_give(server):
    estimator, requests, expected = FlowEstimator(), [], []
    for _ in range(60):  # some regions cross the frame's edge, and some lie beyond it
        corners = RANDOM.uniform(-90, [380, 300], (RANDOM.integers(1, 3), 2))
        regions = np.hstack([corners, corners + RANDOM.uniform(20, 140, corners.shape)])
        after = np.roll(BEFORE, RANDOM.choice([-29, -3, 29], 2), (0, 1))
        requests.append(request_for(after, regions.astype(np.float32)))
        expected.append(estimator.estimate(Frame(BEFORE), Frame(after), regions.astype(np.float32)))
    assert sum(len(field.points) for field in expected) > 100
    for response, field in zip(answers(server, requests), expected, strict=True):
        np.testing.assert_array_equal(points_from_message(response.points), field.points)
        np.testing.assert_array_equal(points_from_message(response.vectors), field.vectors)


def test_one_hand_takes_a_third_of_one_frames_bytes():
    assert request_for(BEFORE, [[100, 100, 150, 150]]).ByteSize() < BEFORE.size / 3


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"width": 100}, "reaches to"), ({"height": 2**31}, "limit"), ({"width": 0}, "empty")],
)
def test_parts_that_do_not_fit_their_pictures_are_refused(server, changes, cause):
    request = request_for(BEFORE, [[100, 100, 150, 150]])
    for name, value in changes.items():
        setattr(request.partial, name, value)
    with pytest.raises(grpc.RpcError, match=cause) as refusal:
        answers(server, [request])
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT
