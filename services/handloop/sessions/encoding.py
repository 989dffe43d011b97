"""A tracker's memory as a versioned record, and back."""

import time
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from handloop.detection.forest.trees import Forest
from handloop.imaging.arrays import Doubles, Floats
from handloop.imaging.boxes import FARTHEST, as_boxes
from handloop.imaging.colour import BINS
from handloop.tracking.memory import KnownHand, Learning, Memory, Progress
from handloop_protos.geometry import box_from_message, box_to_message
from handloop_protos.v1 import tracking_pb2
from handloop_protos.v1.storage_pb2 import SessionRecord, SessionState, StoredHand
from handloop_protos.v1.types_pb2 import LeafPriors
from handloop_types import BadInputError, HandloopError

FORMAT = 1
HANDS_KEPT_S = 15.0  # after longer, a hand in the same place is most likely somebody else's
SET_ASIDE = 2  # other forests' priors, kept in case their models come back
# Priors are written every second, so each is cut to a byte, which is good to about 2%.
_LEVELS_S = (0.01 * (2 ** (np.arange(256) / 16) - 1)).astype(np.float32)


class CorruptRecordError(HandloopError):
    """The bytes are not a session."""


class LaterFormatError(HandloopError):
    """A later release wrote the session."""


def encode(memory: Memory, forest: Forest, set_aside: Sequence[LeafPriors] = ()) -> bytes:
    learning = memory.learning
    hands = [
        StoredHand(id=hand.id, box=box_to_message(hand.box), rightness=hand.rightness)
        for hand in memory.hands
    ]
    state = SessionState(
        saved_s=time.time(),
        progress=tracking_pb2.Progress(**vars(memory.progress)),
        slow_colours=learning.slow.astype("<f4").tobytes(),
        fast_colours=learning.fast.astype("<f4").tobytes(),
        colour_trust=learning.trust,
        priors=[priors_to_message(learning.seconds, learning.totals, forest), *set_aside],
        width=memory.size[0],
        height=memory.size[1],
        hands=hands,
    ).SerializeToString()
    return SessionRecord(format=FORMAT, state=state, checksum=zlib.crc32(state)).SerializeToString()


def open_record(data: bytes) -> SessionState:
    try:
        record = SessionRecord.FromString(data)
        if not record.format or zlib.crc32(record.state) != record.checksum:
            raise DecodeError
        if record.format > FORMAT:
            raise LaterFormatError(
                f"the session is stored in format {record.format}; upgrade handloop, or delete it"
            )
        return SessionState.FromString(record.state)
    except DecodeError as error:
        raise CorruptRecordError("the stored session is damaged") from error


def decode(data: bytes, forest: Forest) -> tuple[Memory, list[LeafPriors]]:
    """The memory, and the priors that are for other forests."""
    state = open_record(data)
    own = [priors for priors in state.priors if priors.forest == forest.fingerprint]
    others = [priors for priors in state.priors if priors.forest != forest.fingerprint]
    blank = LeafPriors(forest=forest.fingerprint, totals=[0, 0])
    try:
        _check_ranges(state)
        learning = Learning(
            _counts(state.slow_colours).reshape(2, BINS * BINS),
            _counts(state.fast_colours).reshape(2, BINS),
            state.colour_trust,
            *priors_from_message([*own, blank][0], forest),
        )
    except ValueError as error:
        raise CorruptRecordError("the stored session is damaged") from error
    hands = [
        KnownHand(hand.id, as_boxes(box_from_message(hand.box))[0], hand.rightness)
        for hand in state.hands
        if time.time() - state.saved_s < HANDS_KEPT_S
    ]
    memory = Memory(progress_of(state.progress), learning, (state.width, state.height), hands)
    return memory, others[:SET_ASIDE]


def progress_of(message: tracking_pb2.Progress) -> Progress:
    return Progress(message.hand_id, message.event, message.frames)


def priors_to_message(seconds: Floats, totals: Doubles, forest: Forest) -> LeafPriors:
    levels = np.rint(16 * np.log2(1 + 100 * seconds)).clip(0, 255).astype(np.uint8)
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    packed = packer.compress(levels.tobytes()) + packer.flush()
    return LeafPriors(forest=forest.fingerprint, seconds=packed, totals=totals.tolist())


def priors_from_message(message: LeafPriors, forest: Forest) -> tuple[Floats, Doubles]:
    if message.forest != forest.fingerprint:
        raise BadInputError("the priors are for another forest; give every service the same models")
    count = 2 * len(forest.probabilities)
    try:
        levels = zlib.decompressobj().decompress(message.seconds, count + 1) or bytes(count)
        seconds = _LEVELS_S.take(np.frombuffer(levels, np.uint8)).reshape(2, count // 2)
        return seconds, _checked(np.array(message.totals)).reshape(2)
    except (ValueError, zlib.error) as error:
        raise BadInputError("the priors do not fit their forest") from error


def _check_ranges(state: SessionState) -> None:
    shares = [state.colour_trust, *(hand.rightness for hand in state.hands)]
    boxes = [box_from_message(hand.box) for hand in state.hands]
    if not all(0 <= share <= 1 for share in shares) or not all(
        -FARTHEST < x0 < x1 < FARTHEST and -FARTHEST < y0 < y1 < FARTHEST
        for x0, y0, x1, y1 in boxes
    ):
        raise ValueError("a value is out of range")


def _counts(data: bytes) -> Floats:
    return _checked(np.frombuffer(data, "<f4"))


def _checked(values: NDArray[Any]) -> NDArray[Any]:
    if not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError("a count is negative or not finite")
    return values
