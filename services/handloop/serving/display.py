"""The display service."""

from collections.abc import Iterator

import grpc

from handloop.display.cache import WarpCache
from handloop.display.profile import Profile, parse_profile, shipped_profiles
from handloop.serving.streams import Streams
from handloop_client.wire_images import image_from_message, image_to_message
from handloop_protos.display import warp_page
from handloop_protos.v1 import display_pb2 as pb
from handloop_protos.v1.display_pb2_grpc import DisplayServiceServicer


class DisplayService(DisplayServiceServicer):
    def __init__(self, streams: Streams) -> None:
        self._streams, self._cache = streams, WarpCache()

    def ListProfiles(
        self, request: pb.ListProfilesRequest, context: grpc.ServicerContext
    ) -> pb.ListProfilesResponse:
        return pb.ListProfilesResponse(profiles=shipped_profiles())

    def GetWarp(
        self, request: pb.GetWarpRequest, context: grpc.ServicerContext
    ) -> pb.GetWarpResponse:
        return warp_page(self._cache.table(parse_profile(request.profile)), request.first_row)

    def Render(
        self, request_iterator: Iterator[pb.RenderRequest], context: grpc.ServicerContext
    ) -> Iterator[pb.RenderResponse]:
        profile: Profile | None = None

        def respond(request: pb.RenderRequest) -> pb.RenderResponse:
            nonlocal profile
            if request.profile or profile is None:
                profile = parse_profile(request.profile)
                self._cache.table(profile)  # impossible geometry shows only now
            if not request.HasField("content"):
                return pb.RenderResponse()
            panel = self._cache.render(profile, image_from_message(request.content))
            return pb.RenderResponse(panel=image_to_message(panel))

        return self._streams.answer("Render", "display", request_iterator, context, respond)
