"""Detection and flow as a tracker sees them when they run on other servers."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from handloop.detection.finder import Query, Survey
from handloop.detection.forest.priors import LeafPriors
from handloop.detection.forest.trees import Forest
from handloop.imaging.arrays import Boxes, Floats
from handloop.imaging.frame import Frame
from handloop.serving.survey_wire import (
    map_from_message,
    map_to_message,
    sighting_to_message,
    sightings_from_messages,
)
from handloop.serving.upstream import Upstream
from handloop.sessions.encoding import priors_to_message
from handloop_client.wire_images import image_to_message
from handloop_protos.geometry import box_to_message, points_from_message, points_to_message
from handloop_protos.v1 import types_pb2
from handloop_protos.v1.detection_pb2 import SurveyRequest, Verdict
from handloop_protos.v1.flow_pb2 import FlowRequest
from handloop_types import FlowField


class RemoteSurveyor:
    """It keeps its own copy of the priors, lesson by lesson, and gives that to each new stream."""

    def __init__(self, upstream: Upstream, forest: Forest) -> None:
        self.priors = LeafPriors(len(forest.probabilities))
        self.image: types_pb2.Image | None = None
        """The next frame as its client sent it, which is passed on as it is."""
        self._upstream, self._forest = upstream, forest
        self._verdict: Verdict | None = None
        self._replacements = 0
        self._blind = False

    @staticmethod
    def greeting(profile: str, forest: Forest) -> SurveyRequest:
        blank = types_pb2.LeafPriors(forest=forest.fingerprint, totals=[0, 0])
        return SurveyRequest(profile=profile, priors=blank)

    def survey(self, frame: Frame, query: Query) -> Survey:
        if not (query.search or query.expected):
            return Survey([], blind=self._blind)
        response = self._upstream.ask(lambda fresh: self._request(query, fresh))
        verdict, self._verdict, self._blind = self._verdict, None, response is None
        if response is None:
            return Survey([], blind=True)
        if verdict and response.HasField("lesson"):
            on_hand = np.frombuffer(response.lesson.on_hand, np.bool_)
            leaves = np.frombuffer(response.lesson.leaves, "<i4")
            trees = len(self._forest.roots)
            self.priors.learn(leaves.reshape(trees, len(on_hand)), on_hand, verdict.elapsed_s)
        return Survey(sightings_from_messages(response.sightings), map_from_message(response.votes))

    def learn(self, hands: Sequence[Floats], undecided: Boxes, elapsed_s: float) -> None:
        """The verdict travels with the next question."""
        self._verdict = Verdict(
            hands=filter(None, map(points_to_message, hands)),
            undecided=map(box_to_message, undecided),
            elapsed_s=elapsed_s,
        )

    def _request(self, query: Query, fresh: bool) -> SurveyRequest:
        priors = None
        if fresh or self._replacements != self.priors.replacements:
            self._replacements = self.priors.replacements
            priors = priors_to_message(self.priors.seconds, self.priors.totals, self._forest)
        return SurveyRequest(
            image=self.image,
            priors=priors,
            verdict=self._verdict,
            expected=map(sighting_to_message, query.expected),
            carried=map(sighting_to_message, query.carried),
            search=query.search,
            motion=map_to_message(query.motion if query.search else None),
            use_priors=query.use_priors,
        )


class RemoteFlow:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._sent: Frame | None = None

    def estimate(self, before: Frame, after: Frame, regions: Boxes) -> FlowField | None:
        def request(fresh: bool) -> FlowRequest:
            known, self._sent = before is self._sent and not fresh, after
            return FlowRequest(
                before=None if known else image_to_message(before.image),
                after=image_to_message(after.image),
                regions=map(box_to_message, regions),
                unscaled=True,
            )

        if (response := self._upstream.ask(request)) is None:
            return None
        return FlowField(
            points_from_message(response.points), points_from_message(response.vectors)
        )
