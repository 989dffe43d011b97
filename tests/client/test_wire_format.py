import dataclasses

import numpy as np
import pytest

from handloop_client.wire_images import image_from_message, image_to_message
from handloop_protos.results import result_from_message, result_to_message
from handloop_protos.v1 import types_pb2
from handloop_types import Cursor, Event, FrameResult, Gestures, Hand


def test_every_field_of_a_hand_crosses_the_wire_unchanged(full_hand):
    for field in dataclasses.fields(Hand):
        assert getattr(full_hand, field.name) is not field.default, f"set {field.name} in full_hand"
    bare = Hand(1, (0.0, 0.0, 1.0, 1.0), 1.0)
    events = Event(4, "swipe", 7, (0.1, 0.9), "up"), Event(5, "zoom_move", 7, (0, 1), None, 2, -1)
    events += (Event(6, "pose_end", 7, (0.5, 0.5), pose="fist"),)
    gestures = Gestures(
        (Cursor(7, (0.3, 0.2), True, 0.4, ("left", "down")),), True, 2, -1, 5, (0.1, 0.2, 0.6, 0.7)
    )
    sent = FrameResult(
        3, 1.7e9 + 0.001, 640, 480, (full_hand, bare), events, gestures, ("flow",), 2
    )
    wire = result_to_message(sent).SerializeToString()
    received = result_from_message(types_pb2.FrameResult.FromString(wire))
    np.testing.assert_equal(dataclasses.asdict(received), dataclasses.asdict(sent))
    assert received.hands[0].landmarks.dtype == np.float32


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_strided_view_is_sent_without_loss(channels):
    image = np.random.default_rng(0).integers(0, 256, (9, 14, channels), np.uint8)[::2, ::-1]
    assert np.array_equal(image_from_message(image_to_message(image)), image)


def test_jpeg_keeps_the_order_of_the_channels():
    blue = np.full((16, 16, 3), (250, 10, 10), np.uint8)
    message = image_to_message(blue, jpeg_quality=90)
    assert message.WhichOneof("content") == "jpeg"
    assert np.abs(image_from_message(message).astype(int) - blue).max() < 5


@pytest.mark.parametrize("shape", [(32, 48), (32, 48, 1), (32, 48, 3), (32, 48, 4)])
def test_jpeg_takes_a_strided_view_of_any_kind_of_picture(shape):
    image = np.zeros(shape, np.uint8)
    image[:, :16] = 200
    back = image_from_message(image_to_message(image[::2, ::-1], jpeg_quality=90))
    assert back.shape == (16, 48, 3) and back.flags.writeable
    assert back[:, 32:].min() > 195 and back[:, :32].max() < 5
