"""What every call passes through: its token and share are checked, and its failure named."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc
from grpc_health.v1 import health

from handloop.serving.auth import Tokens
from handloop.serving.metrics import Metrics
from handloop.serving.refusal import status_of
from handloop.serving.shares import Shares
from handloop.serving.streams import when_done

_log = logging.getLogger(__name__)


class Gate(grpc.ServerInterceptor):
    """Sees every call first.

    Attributes:
        poller: gRPC's polling thread, once a call has come. gRPC itself does not name it.
    """

    def __init__(self, tokens: Tokens, threads: int, metrics: Metrics) -> None:
        self._tokens, self._metrics = tokens, metrics
        self._shares = Shares(threads, tokens.tenant_count, "calls at once")
        self._calls, self._lock = Counter[str](), threading.Lock()
        self.poller: threading.Thread | None = None

    def intercept_service(
        self, continuation: Callable[[Any], Any], handler_call_details: grpc.HandlerCallDetails
    ) -> Any:
        self.poller = threading.current_thread()
        handler = continuation(handler_call_details)
        # Probes have no token, and health gives nothing away.
        if handler is None or handler_call_details.method.startswith(f"/{health.SERVICE_NAME}/"):
            return handler
        kind = "_".join(
            "stream" if streaming else "unary"
            for streaming in (handler.request_streaming, handler.response_streaming)
        )
        method = getattr(handler, kind)

        def single(request: Any, context: grpc.ServicerContext) -> Any:
            with self._statuses(context):
                self._admit(context)
                return method(request, context)

        def streamed(request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
            with self._statuses(context):
                self._admit(context)
                yield from method(request, context)

        return getattr(grpc, f"{kind}_rpc_method_handler")(
            streamed if handler.response_streaming else single,
            handler.request_deserializer,
            handler.response_serializer,
        )

    def _admit(self, context: grpc.ServicerContext) -> None:
        """Each call holds one of the server's threads."""
        tenant = self._tokens.caller(context)
        with self._lock:
            self._shares.check_room(tenant, self._calls)
            self._calls[tenant] += 1

        def leave() -> None:
            with self._lock:
                self._calls[tenant] -= 1

        when_done(context, leave)

    @contextmanager
    def _statuses(self, context: grpc.ServicerContext) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError:  # the client has gone
            return
        except Exception as error:
            code, message = status_of(error), str(error)
            if code is None:
                _log.exception("A call failed")
                code, message = grpc.StatusCode.INTERNAL, "the server failed; see its log"
            self._metrics.refusals.labels(code.name).inc()
            context.abort(code, message)
