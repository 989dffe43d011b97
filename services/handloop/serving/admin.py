"""Listing, inspecting, resetting and deleting a caller's own sessions."""

import grpc

from handloop.detection.forest.trees import Forest
from handloop.serving.auth import Tokens
from handloop.serving.refusal import Refusal
from handloop.serving.registry import SessionRegistry
from handloop.sessions.encoding import decode, open_record
from handloop.sessions.store import SessionKey, Stored
from handloop_protos.limits import check_session_id
from handloop_protos.v1 import tracking_pb2 as pb


class SessionAdmin:
    def __init__(self, registry: SessionRegistry, tokens: Tokens, forest: Forest) -> None:
        self._registry, self._tokens, self._forest = registry, tokens, forest

    def ListSessions(
        self, request: pb.ListSessionsRequest, context: grpc.ServicerContext
    ) -> pb.ListSessionsResponse:
        tenant = self._tokens.caller(context)
        names = self._registry.local_names(tenant).union(self._registry.store.names(tenant))
        return pb.ListSessionsResponse(session_ids=sorted(names))

    def GetSession(
        self, request: pb.GetSessionRequest, context: grpc.ServicerContext
    ) -> pb.GetSessionResponse:
        key = self._key(request.session_id, context)
        lease = self._registry.local(key)
        stored = Stored(lease.session.record(), False) if lease else self._registry.store.load(key)
        if stored.record is None:
            raise _not_found(key)
        state = open_record(stored.record)
        response = pb.GetSessionResponse(saved_s=state.saved_s, progress=state.progress)
        if not stored.reset:
            seconds = decode(stored.record, self._forest)[0].learning.seconds
            response.hand_ids.extend(sorted(hand.id for hand in state.hands))
            response.colour_trust = state.colour_trust
            response.learned_leaves = int(seconds.any(axis=0).sum())
        return response

    def ResetSession(
        self, request: pb.ResetSessionRequest, context: grpc.ServicerContext
    ) -> pb.ResetSessionResponse:
        key = self._key(request.session_id, context)
        stored = self._registry.store.reset(key)
        self._registry.forget_copy(key)
        if lease := self._registry.local(key):
            with lease.syncing:
                lease.session.forget()
        elif not stored:
            raise _not_found(key)
        return pb.ResetSessionResponse()

    def DeleteSession(
        self, request: pb.DeleteSessionRequest, context: grpc.ServicerContext
    ) -> pb.DeleteSessionResponse:
        key = self._key(request.session_id, context)
        stored = self._registry.store.delete(key)
        self._registry.forget_copy(key)
        if lease := self._registry.local(key):
            lease.end(Refusal(grpc.StatusCode.ABORTED, "the session was deleted"))
            self._registry.discard(lease)
        elif not stored:
            raise _not_found(key)
        return pb.DeleteSessionResponse()

    def _key(self, name: str, context: grpc.ServicerContext) -> SessionKey:
        check_session_id(name)
        return SessionKey(self._tokens.caller(context), name)


def _not_found(key: SessionKey) -> Refusal:
    return Refusal(grpc.StatusCode.NOT_FOUND, f"there is no session {key.name}")
