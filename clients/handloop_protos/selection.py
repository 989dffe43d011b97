"""A session's choice of hands to a message and back."""

from handloop_protos.geometry import box_from_message, box_to_message
from handloop_protos.v1 import tracking_pb2
from handloop_types.selection import Selection


def selection_to_message(selection: Selection) -> tracking_pb2.Selection:
    return tracking_pb2.Selection(
        max_hands=selection.max_hands,
        min_score=selection.min_score,
        region=selection.region and box_to_message(selection.region),
        ignore=map(box_to_message, selection.ignore),
    )


def selection_from_message(message: tracking_pb2.Selection) -> Selection:
    return Selection(
        message.max_hands if message.HasField("max_hands") else None,
        message.min_score,
        box_from_message(message.region) if message.HasField("region") else None,
        map(box_from_message, message.ignore),
    )
