"""Detection and flow as a tracker sees them when they run on other servers."""

from collections.abc import Sequence

import numpy as np

from handloop.detection.forest.priors import LeafPriors
from handloop.detection.forest.survey import Query, Survey
from handloop.detection.forest.trees import Forest
from handloop.detection.neural.networks import Reader
from handloop.detection.neural.proposal_net import Proposals
from handloop.imaging.arrays import Boxes, Floats, Image
from handloop.imaging.frame import Frame
from handloop.serving.flow_wire import pack_pair
from handloop.serving.survey_wire import (
    boxes_from_messages,
    map_from_message,
    proposals_from_message,
    sightings_from_messages,
)
from handloop.serving.upstream import Upstream
from handloop.sessions.encoding import priors_to_message
from handloop_client.wire_images import image_to_message, pack_image
from handloop_protos.geometry import box_to_message, points_from_message, points_to_message
from handloop_protos.v1 import types_pb2
from handloop_protos.v1.detection_pb2 import Sighting, SurveyRequest, Verdict
from handloop_protos.v1.flow_pb2 import FlowRequest
from handloop_types import FlowField


class RemoteForest:
    """It keeps its own copy of the priors, lesson by lesson, and gives that to each new stream."""

    def __init__(self, upstream: Upstream, forest: Forest) -> None:
        self.priors = LeafPriors(len(forest.probabilities))
        self._upstream, self._forest = upstream, forest
        self._verdict: Verdict | None = None
        self._replacements = 0
        self._blind = False

    @staticmethod
    def greeting(profile: str, forest: Forest) -> SurveyRequest:
        blank = types_pb2.LeafPriors(forest=forest.fingerprint, totals=[0, 0])
        return SurveyRequest(profile=profile, priors=blank)

    def survey(self, frame: Frame, query: Query) -> Survey:
        if not (query.search or len(query.expected)):
            return Survey([], blind=self._blind)
        response = self._upstream.ask(lambda fresh: self._request(frame, query, fresh))
        verdict, self._verdict, self._blind = self._verdict, None, response is None
        if response is None:
            return Survey([], blind=True)
        if verdict and response.HasField("lesson"):
            on_hand = np.frombuffer(response.lesson.on_hand, np.bool_)
            leaves = np.frombuffer(response.lesson.leaves, "<i4")
            trees = len(self._forest.roots)
            self.priors.learn(leaves.reshape(trees, len(on_hand)), on_hand, verdict.elapsed_s)
        sightings, votes = response.sightings, map_from_message(response.votes)
        faces = boxes_from_messages(response.faces)
        return Survey(sightings_from_messages(sightings), votes, faces=faces)

    def learn(self, hands: Sequence[Floats], undecided: Boxes, elapsed_s: float) -> None:
        """The verdict travels with the next question."""
        self._verdict = Verdict(
            hands=filter(None, map(points_to_message, hands)),
            undecided=map(box_to_message, undecided),
            elapsed_s=elapsed_s,
        )

    def _request(self, frame: Frame, query: Query, fresh: bool) -> SurveyRequest:
        priors = None
        if fresh or self._replacements != self.priors.replacements:
            self._replacements = self.priors.replacements
            priors = priors_to_message(self.priors.seconds, self.priors.totals, self._forest)
        return SurveyRequest(
            image=image_to_message(frame.image),
            priors=priors,
            verdict=self._verdict,
            expected=[Sighting(box=box_to_message(box)) for box in query.expected],
            search=query.search,
            use_priors=query.use_priors,
        )


class RemoteNetworks:
    """The service searches. Hands are read here, which saves a call for each reading."""

    def __init__(self, upstream: Upstream, own: Reader) -> None:
        self._upstream, self._own = upstream, own

    def propose(self, view: Image) -> Proposals | None:
        pack_image(view, (request := SurveyRequest()).view)
        response = self._upstream.ask(lambda _: request)
        return None if response is None else proposals_from_message(response)

    def read(self, crops: Sequence[Image]) -> Floats:
        return self._own.read(crops)


class RemoteFlow:
    """The service is sent only the pixels round the regions."""

    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream

    def estimate(self, before: Frame, after: Frame, regions: Boxes) -> FlowField | None:
        request = FlowRequest(regions=map(box_to_message, regions))
        pack_pair(before.image, after.image, regions, request.partial)
        if (response := self._upstream.ask(lambda _: request)) is None:
            return None
        return FlowField(
            points_from_message(response.points), points_from_message(response.vectors)
        )
